// Match the others' velocities, the less the farther off they are.
fn pair(p: Params, me: Bird, other: Neighbour) -> vec3f {
    return (other.velocity - me.velocity) * pow(1.0 + other.distance * other.distance, -p.exponent);
}

fn steer(p: Params, me: Bird, total: vec3f) -> vec3f {
    return total * (p.weight / world.birds);
}
