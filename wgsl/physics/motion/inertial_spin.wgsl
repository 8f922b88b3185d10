// The steering sum is a wanted acceleration: an inertial spin turns the bird, and its speed is under marginal control.
fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
    let speed = clamp(me.speed, p.slowest, p.fastest);
    let wanted = cross(me.heading, steering) / speed;
    let spin = capped(me.spin + p.relaxation * (wanted - me.spin), p.max_turn_rate);
    let square = speed * speed / (p.speed * p.speed);
    let excess = square - 1.0;
    let wall = p.speed_control * excess * excess;
    let push = p.thrust * dot(steering, me.heading) - 8.0 * wall * speed * excess;
    let next_speed = speed + world.dt * push / (1.0 + 48.0 * world.dt * wall * square);
    return along_arc(me, clamp(next_speed, p.slowest, p.fastest), spin);
}
