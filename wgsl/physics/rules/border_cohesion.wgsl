// A bird whose neighbours lie mostly to one side is at the border, and steers in.
const USUAL_RANGE = 2.0;

fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return other.direction;
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    let urge = pow(max(me.range, TINY) / USUAL_RANGE, p.urgency);
    let pull = unit(total) * (p.weight * max(one_sidedness(me, total) - p.dead_band, 0.0) * urge);
    return scaled_along(pull, me.heading, p.ahead) + (p.upward - 1.0) * pull * UP;
}
