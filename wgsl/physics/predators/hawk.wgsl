// Pure pursuit of the nearest bird.
fn steer(p: Params, me: Bird) -> vec3f {
    return unit(-offset_to(me, world.predator.position)) * (p.weight * me.alarm);
}

fn hunt(p: Params, rank: u32, quarry_position: vec3f, quarry_velocity: vec3f) -> Predator {
    var hawk = world.predator;
    let wanted = p.speed * unit(separation(hawk.position, quarry_position));
    hawk.velocity += p.relaxation * (wanted - hawk.velocity);
    hawk.position += hawk.velocity * world.dt;
    return hawk;
}
