// A random vector of fixed length, drawn at each step.
fn steer(p: Params, me: Bird) -> vec3f {
    return p.strength * random_direction(me.key, world.step, NOISE_STREAM, DIM);
}
