// A preferred direction.
fn steer(p: Params, me: Bird) -> vec3f {
    return p.weight * unit(flattened(p.direction));
}
