// The steering sum is an acceleration, beside propulsion and friction.
fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let thrust = me.velocity * (p.propulsion - p.friction * me.speed * me.speed);
    return at_velocity(me, me.velocity + world.dt * (thrust + steering));
}
