// Swarmalators: birds of like phase attract each other more, and near birds pull each other's phases.
const CONTACT = 1e-3;
const LINEAR = 0u;

struct Sums { drift: vec3f, lead: f32 }

fn pair(p: Params, me: Bird, other: Neighbour) -> Sums {
    let lead = cos_sin(other.phase - me.phase);
    let nearness = 1.0 / max(other.distance, CONTACT);
    let pull = select(1.0, other.distance, p.attraction == LINEAR) * (1.0 + p.affinity * lead.x);
    return Sums(other.direction * (pull - nearness), lead.y * nearness);
}

fn steer(p: Params, me: Bird, total: Sums) -> vec3f {
    return total.drift / world.birds;
}

fn phase(p: Params, me: Bird, total: Sums) -> f32 {
    let next = me.phase + world.dt * (p.frequency + p.synchrony * total.lead / world.birds);
    return next - 2.0 * PI * round(next / (2.0 * PI));
}
