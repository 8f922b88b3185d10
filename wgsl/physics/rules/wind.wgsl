// The same acceleration for every bird.
fn steer(p: Params, me: Bird) -> vec3f {
    return p.force;
}
