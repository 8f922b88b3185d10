// Couzin's shells with raw sums. The columns: repulsion, the outer two together, and a count of the innermost.
fn pair(p: Params, me: Bird, other: Neighbour) -> mat3x3f {
    let inner = f32(other.distance < p.repulsion);
    let seen = f32(dot(me.heading, other.direction) >= p.cone_cosine);
    let social = select(other.heading, other.direction, other.distance >= p.orientation);
    return mat3x3f(other.direction * inner, social * seen, vec3f(inner, 0.0, 0.0));
}

fn steer(p: Params, me: Bird, total: mat3x3f) -> vec3f {
    return unit_or(select(total[1], -total[0], total[2].x > 0.0), me.heading);
}
