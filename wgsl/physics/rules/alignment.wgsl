// The neighbours' mean heading. A bird with none keeps its own.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.heading;
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return p.weight * select(me.heading, total / max(me.neighbours, 1.0), me.neighbours > 0.0);
}
