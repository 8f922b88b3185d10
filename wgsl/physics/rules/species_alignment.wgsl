// The neighbours' headings, with one weight for the bird's own group and another for the others.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.heading * select(p.others, p.own, other.group == me.group);
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return total / (p.share * world.birds);
}
