// Each bird eases from one random departure from its course to the next, in its own time.
fn steer(p: Params, me: Bird) -> vec3f {
    let head_start = (random_bits(me.key, 0u, PHASE_STREAM) >> 24u) * p.steps / 256u;
    let step = world.step % p.steps + head_start;
    let leg = world.step / p.steps + step / p.steps;
    let change = random_direction(me.key, leg + 1u, NOISE_STREAM, 3u) - random_direction(me.key, leg, NOISE_STREAM, 3u);
    let share = (f32(step % p.steps) + 0.5) / f32(p.steps);
    let push = change * (p.strength * 4.0 * share * (1.0 - share));
    let left = left_of(me.heading);
    return me.heading * (p.ahead * push.x) + left * push.y + cross(me.heading, left) * (p.upward * push.z);
}
