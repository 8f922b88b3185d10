// Away from each neighbour inside the radius, equally for all.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return select(vec3f(), other.direction, other.distance < p.radius);
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return -p.weight * total;
}
