// Towards the neighbours' centroid, once it is further off than the dead band: that is, at the flock's edge.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.offset;
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    let offset = length(total) / max(me.neighbours * me.range, TINY);
    return unit(total) * (p.weight * max(offset - p.dead_band, 0.0) / (1.0 - p.dead_band));
}
