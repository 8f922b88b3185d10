// What every predator does to a bird: alarm it, and keep it out of its bubble.
#import confinement
#import physics/predators/pack

fn alarm_at(position: vec3f) -> f32 {
    if world.predator.mode == OFF {
        return 0.0;
    }
    let radius = max(flock.params.predator.alarm_radius, TINY);
    return max(1.0 - length(separation(position, world.predator.position)) / radius, 0.0);
}

// A bird in a bubble is counted, and goes straight out from its centre until it is in none.
fn outside_bubble(position: vec3f, heading: vec3f) -> vec3f {
    if world.predator.mode == OFF {
        return position;
    }
    let bubble = flock.params.predator.bubble;
    let away = separation(nearest_predator(position).position, position);
    let gap = length(away);
    if gap >= bubble {
        return position;
    }
    atomicAdd(&flocks[replica].bubble_pushes, 1u);
    let outward = unit_or(away, heading);
    let surface = bubble + BUBBLE_MARGIN;
    var pushed = position + (surface - gap) * outward;
    // A straight line leaves each of the other bubbles at most once.
    for (var turn = PREDATORS; turn < PREDATORS * PREDATORS; turn++) {
        let other = flock.predators[turn % PREDATORS];
        let offset = separation(other.position, wrapped(pushed));
        let along = dot(offset, outward);
        let square = dot(offset, offset);
        if other.mode != OFF && square < bubble * bubble {
            pushed += (sqrt(along * along + surface * surface - square) - along) * outward;
        }
    }
    return pushed;
}

// A bird that a wall or a pillar has put back in a bubble tries places at random, ever farther off, until
// one is clear of both.
fn escaped(pose: Pose, key: u32) -> Pose {
    let bubble = flock.params.predator.bubble;
    if !CONFINING || world.predator.mode == OFF || predator_gap(pose.position) >= bubble {
        return pose;
    }
    atomicAdd(&flocks[replica].bubble_pushes, 1u);
    var reach = FIRST_ESCAPE * bubble;
    for (var attempt = 0u; attempt < ESCAPE_TRIES; attempt++) {
        let away = reach * random_direction(key + attempt, world.step, ESCAPE_STREAM, DIM);
        let tried = confined(Pose(wrapped(pose.position + away), pose.heading));
        if predator_gap(tried.position) >= bubble + BUBBLE_MARGIN {
            return tried;
        }
        reach *= ESCAPE_GROWTH;
    }
    return pose;
}

fn predator_gap(position: vec3f) -> f32 {
    return length(separation(nearest_predator(position).position, position));
}

fn note_approach(position: vec3f) {
    if world.predator.mode == OFF {
        return;
    }
    let approach = bitcast<u32>(predator_gap(position));
    if approach < atomicLoad(&flocks[replica].closest) {  // few birds get as far as the contended write
        atomicMin(&flocks[replica].closest, approach);
    }
}
