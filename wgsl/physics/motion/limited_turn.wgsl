// The steering sum is a desired direction, turned to at constant speed and no faster than a set rate.
const IN_LINE = 1e-6;

fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let desired = unit_or(steering, me.heading);
    let cosine = dot(me.heading, desired);
    let across = desired - me.heading * cosine;
    let sine = length(across);
    let side = select(unit(across), sideways(me.heading, 0.0, DIM), sine < IN_LINE);
    let angle = min(angle_of(sine, cosine), radians(p.turn_rate) * world.dt);
    let heading = unit(tilted(me.heading, side, angle));
    return Move(heading * (p.speed * world.dt), heading, p.speed, spin_to(me, heading));
}
