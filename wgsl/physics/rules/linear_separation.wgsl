// Away from each close neighbour, harder the closer it is.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.direction * max(p.radius - other.distance, 0.0);
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return -p.weight / max(p.radius, TINY) * total;
}
