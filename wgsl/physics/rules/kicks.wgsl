// A random change of velocity, of variance strength² dt along each axis.
fn revise(p: Params, me: Bird, steering: vec3f) -> vec3f {
    let direction = random_direction(me.key, world.step, NOISE_STREAM, DIM);
    return steering + p.strength * sqrt(f32(DIM) / world.dt) * direction;
}
