// Couzin's three shells. The columns: repulsion, orientation, attraction, and a count of the innermost.
fn pair(p: Params, me: Bird, other: Neighbour) -> mat4x3f {
    let inner = f32(other.distance < p.repulsion);
    let outer = f32(other.distance >= p.orientation);
    return mat4x3f(other.direction * inner, other.heading * (1.0 - outer), other.direction * outer, vec3f(inner, 0.0, 0.0));
}

fn steer(p: Params, me: Bird, total: mat4x3f) -> vec3f {
    return unit_or(select(unit(total[1]) + unit(total[2]), -total[0], total[3].x > 0.0), me.heading);
}
