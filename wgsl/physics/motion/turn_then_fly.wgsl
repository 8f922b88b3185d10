// The steering sum is the next heading; this step is already flown along it.
fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let heading = unit_or(steering, me.heading);
    return Move(heading * (p.speed * world.dt), heading, p.speed, spin_to(me, heading));
}
