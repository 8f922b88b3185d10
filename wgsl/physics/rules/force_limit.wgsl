// The steering sum, shortened to fmax.
fn revise(p: Params, me: Bird, steering: vec3f) -> vec3f {
    return capped(steering, p.max_force);
}
