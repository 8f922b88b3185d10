// Swimming along a heading that only diffuses, pushed by the steering sum and by Brownian motion.
fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let drift = p.speed * me.heading + p.mobility * steering;
    let displacement = drift * world.dt + p.jolt * random_normals(me.key, world.step, JOLT_STREAM, DIM);
    let heading = unit(rotated(me.heading, p.wobble * random_turn(me.key, world.step, TURN_STREAM, DIM)));
    return Move(displacement, heading, p.speed, vec3f());
}

fn travel(p: Params, me: Bird, steering: vec3f, moved: Move) -> vec3f {
    return me.travel + moved.displacement;
}
