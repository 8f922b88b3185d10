// The force of a Morse potential: a repelling core in an attracting well.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    let pull = p.attraction * p.well_decay * exp(-other.distance * p.well_decay);
    let push = p.repulsion * p.core_decay * exp(-other.distance * p.core_decay);
    return other.direction * (pull - push);
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return total;
}
