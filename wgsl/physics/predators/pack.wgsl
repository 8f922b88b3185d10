// A replica's predators. Twin of physics/predators/pack.py.
// PREDATORS is the largest count among replicas, so that with one predator every loop here compiles to nothing.
#import physics/contract

fn mode_of(rank: u32) -> u32 {
    return select(OFF, flock.params.predator.mode, rank < flock.params.predator.count);
}

// Where a predator is placed: the first at `position`, the others on a ring round it.
fn station(rank: u32) -> vec3f {
    let p = flock.params.predator;
    let bearing = 2.0 * PI * (f32(rank) - 1.0) / f32(MAX_PREDATORS - 1u);
    return wrapped(local(p.position) + p.alarm_radius * f32(min(rank, 1u)) * vec3f(cos_sin(bearing), 0.0));
}

fn nearest_predator(position: vec3f) -> Predator {
    var nearest = flock.predators[0];
    for (var rank = 1u; rank < PREDATORS; rank++) {
        let other = flock.predators[rank];
        let nearer = length(separation(position, other.position)) < length(separation(position, nearest.position));
        if other.mode != OFF && nearer {
            nearest = other;
        }
    }
    return nearest;
}
