// The steering sum is an acceleration: semi-implicit Euler, with the speed held between two limits.
const ALARM_BOOST = 1.35;

fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let velocity = me.velocity + steering * world.dt;
    let speed = clamp(length(velocity), p.min_speed, p.max_speed * select(1.0, ALARM_BOOST, me.alarm > 0.0));
    let heading = unit_or(velocity, me.heading);
    return Move(heading * (speed * world.dt), heading, speed, spin_to(me, heading));
}
