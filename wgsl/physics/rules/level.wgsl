// Climbs and dives fade.
fn steer(p: Params, me: Bird) -> vec3f {
    return -p.weight * me.heading * UP;
}
