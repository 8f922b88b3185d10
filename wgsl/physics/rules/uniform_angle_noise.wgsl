// A direction drawn evenly from those within strength / 2 of the steering.
fn revise(p: Params, me: Bird, steering: vec3f) -> vec3f {
    let share = random_uniform(me.key, world.step, NOISE_STREAM);
    var angle = p.strength * (share - 0.5);
    if DIM == 3u {  // a cap's area goes as sin²(angle / 2)
        let sine = min(sqrt(share) * cos_sin(min(p.strength, 2.0 * PI) / 4.0).y, 1.0);
        angle = 2.0 * angle_of(sine, sqrt((1.0 - sine) * (1.0 + sine)));
    }
    let direction = unit_or(steering, me.heading);
    return tilted(direction, sideways(direction, random_uniform(me.key, world.step, NOISE_STREAM + 1u), DIM), angle);
}
