// The desired direction, turned by a normally distributed angle.
fn revise(p: Params, me: Bird, steering: vec3f) -> vec3f {
    let direction = unit_or(steering, me.heading);
    let side = sideways(direction, random_uniform(me.key, world.step, NOISE_STREAM), DIM);
    return tilted(direction, side, p.strength * random_normal(me.key, world.step, ANGLE_STREAM));
}
