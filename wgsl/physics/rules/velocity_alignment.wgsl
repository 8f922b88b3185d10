// Relax towards the neighbours' mean velocity.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.velocity - me.velocity;
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return total * (p.weight / max(me.neighbours, 1.0));
}
