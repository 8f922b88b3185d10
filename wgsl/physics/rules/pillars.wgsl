// Upright cylinders in a ring about the middle of the box. They push, and a bird that reaches one bounces off.
const CLEARANCE = 2e-3;

// `spoke` runs from the box's middle to a pillar, in half boxes.
fn away_from(spoke: vec2f, position: vec3f) -> vec3f {
    let axis = local(vec3f(0.5 * world.box.xy * (1.0 + spoke), 0.0));
    return vec3f(separation(axis, position).xy, 0.0);
}

fn next_spoke(p: Params, spoke: vec2f) -> vec2f {
    return p.turn_cosine * spoke + p.turn_sine * vec2f(-spoke.y, spoke.x);
}

fn steer(p: Params, me: Bird) -> vec3f {
    var push = vec3f();
    var spoke = vec2f(p.ring, 0.0);
    for (var index = 0u; index < p.count; index++) {
        let away = away_from(spoke, me.position);
        push += unit(away) * saturate(1.0 - (length(away) - p.radius) / p.margin);
        spoke = next_spoke(p, spoke);
    }
    return p.weight * push;
}

fn confine(p: Params, pose: Pose) -> Pose {
    var kept = pose;
    var spoke = vec2f(p.ring, 0.0);
    for (var index = 0u; index < p.count; index++) {
        let away = away_from(spoke, kept.position);
        let depth = p.radius + CLEARANCE - length(away);
        if depth > 0.0 {
            let outward = unit_or(away, vec3f(1.0, 0.0, 0.0));
            kept.position += outward * depth;
            kept.heading -= outward * (2.0 * min(dot(kept.heading, outward), 0.0));
        }
        spoke = next_spoke(p, spoke);
    }
    return kept;
}
