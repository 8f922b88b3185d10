// A spring towards the neighbours' centroid.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.offset;
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return total * (p.weight / max(me.neighbours, 1.0));
}
