// A random unit vector, held for 1/60 s.
fn steer(p: Params, me: Bird) -> vec3f {
    return p.amplitude * random_direction(me.key, world.step / p.hold, NOISE_STREAM, DIM);
}
