// The steering sum is a desired direction, approached at a limited and lagging turn rate.
const SPEED_BAND = 0.3;
const IN_LINE = 1e-6;

fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let spin = me.spin + p.spin_relaxation * (wanted_spin(p, me.heading, unit(steering)) - me.spin);
    let wanted_speed = p.speed * (1.0 + SPEED_BAND * me.alarm);
    let relaxed = me.speed + p.speed_relaxation * (wanted_speed - me.speed);
    let speed = clamp(relaxed, p.speed * (1.0 - SPEED_BAND), p.speed * (1.0 + SPEED_BAND));
    return along_arc(me, speed, spin);
}

fn wanted_spin(p: Params, heading: vec3f, desired: vec3f) -> vec3f {
    var axis = cross(heading, desired);
    let sine = length(axis);
    let cosine = dot(heading, desired);
    if sine < IN_LINE && cosine < 0.0 {  // straight behind: turn left, or pitch over if nearly vertical
        let pivot = select(vec3f(1.0, 0.0, 0.0), UP, abs(heading.z) < 0.9);
        axis = pivot - heading * dot(pivot, heading);
    }
    return unit(axis) * min(p.max_turn_rate, p.gain * angle_of(sine, cosine));
}
