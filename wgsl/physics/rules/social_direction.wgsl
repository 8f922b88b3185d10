// Away from any bird that is too close; with none, towards the neighbours and along their headings.
struct Sums { away: vec3f, close: f32, along: vec3f }

fn pair(p: Params, me: Bird, other: Neighbour) -> Sums {
    let close = f32(other.distance < p.repulsion);
    return Sums(-close * other.direction, close, other.direction + other.heading);
}

fn steer(p: Params, me: Bird, total: Sums) -> vec3f {
    return unit_or(select(total.along + me.heading, total.away, total.close > 0.0), me.heading);
}
