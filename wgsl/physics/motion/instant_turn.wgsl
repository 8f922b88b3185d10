// The steering sum is the next heading; this step is flown along the old one.
fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let heading = unit_or(steering, me.heading);
    return Move(me.heading * (p.speed * world.dt), heading, p.speed, spin_to(me, heading));
}
