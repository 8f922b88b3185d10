// The mean heading of a bird and its neighbours.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.heading;
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return (me.heading + p.weight * total) / (1.0 + p.weight * me.neighbours);
}
