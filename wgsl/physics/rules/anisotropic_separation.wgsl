// Away from neighbours inside a zone that is long ahead and behind, and smaller at the border.
// The columns: the direction, the push in the inner zone, and the push in the border's.
fn pair(p: Params, me: Bird, other: Neighbour) -> mat3x3f {
    let along = dot(other.offset, me.heading);
    let above = other.offset.z;
    let square = other.distance * other.distance + p.ahead_excess * along * along + p.upward_excess * above * above;
    let pushes = max(1.0 - sqrt(max(square, 0.0)) * vec2f(p.inner_scale, p.border_scale), vec2f());
    return mat3x3f(other.direction, other.direction * pushes.x, other.direction * pushes.y);
}

fn steer(p: Params, me: Bird, total: mat3x3f) -> vec3f {
    let border = saturate((one_sidedness(me, total[0]) - p.border_begins) / p.border_span);
    return scaled_along(-p.weight * mix(total[1], total[2], border), me.heading, p.push_ahead);
}
