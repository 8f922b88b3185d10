// A weak pull towards a point that traces a trefoil round the roost. physics/rules/roost_attraction.py gives the reasons.
fn steer(p: Params, me: Bird) -> vec3f {
    let phase = cos_sin(2.0 * PI * f32(world.step % p.period_steps) / f32(p.period_steps));
    let c = phase.x;
    let s = phase.y;
    let lure = 0.5 * p.wander * vec3f(c * c - s * s + c, 2.0 * s * c - s, 0.0);
    let offset = offset_to(me, local(p.roost + lure));
    let level = capped(vec3f(offset.xy, 0.0) / p.radius, 1.0);
    let rise = offset.z + p.swell * cos_sin(p.wavenumber * (offset.x + offset.y)).y;
    return p.weight * (level + UP * clamp(rise / p.height, -1.0, 1.0));
}
