// A short banked turn that birds copy. physics/rules/copied_roll.py explains it.
const AT_REST = 1e-3;

// Of a roll that is news: its side, 1, and how long ago it was noticed. And a sharp turn's side.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec4f {
    let noticed = p.cycle - abs(other.roll) + world.dt - p.reaction_time;
    let news = (abs(other.roll) > AT_REST) & (noticed >= 0.0) & (noticed < p.cue_time);
    let sharp = select(0.0, sign(other.spin.z), abs(other.spin.z) > p.cue_rate);
    return vec4f(select(vec3f(), vec3f(sign(other.roll), 1.0, min(noticed, world.dt)), news), sharp);
}

fn steer(p: Params, me: Bird, total: vec4f) -> vec3f {
    let bank = cos_sin(PI * saturate((p.cycle - abs(me.roll) + 0.5 * world.dt) / p.time)).y;
    return left_of(me.heading) * select(0.0, p.rate * sign(me.roll) * bank * bank * me.speed, abs(me.roll) > AT_REST);
}

fn roll(p: Params, me: Bird, total: vec4f) -> f32 {
    let escape = dot(-offset_to(me, world.predator.position), left_of(me.heading));
    var side = select(0.0, sign(total.w), abs(total.w) >= f32(p.quorum));
    side = select(side, select(1.0, -1.0, escape < 0.0), me.alarm > p.startle);
    side = select(side, sign(total.x), total.y > 0.0);
    let begun = side * (p.cycle - total.z / max(total.y, 1.0));
    return select(begun, sign(me.roll) * max(abs(me.roll) - world.dt, 0.0), abs(me.roll) > AT_REST);
}
