// The steering sum sets the velocity.
fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    return at_velocity(me, p.mobility * steering);
}
