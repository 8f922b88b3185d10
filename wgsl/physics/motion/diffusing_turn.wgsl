// The heading turns towards the steering sum, and diffuses.
fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let spin = cross(me.heading, steering);
    let wobble = p.wobble * random_turn(me.key, world.step, TURN_STREAM, DIM);
    let heading = unit(rotated(me.heading, spin * world.dt + wobble));
    return Move(me.heading * (p.speed * world.dt), heading, p.speed, spin);
}
