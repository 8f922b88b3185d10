// Picks a bird, passes through the flock at it, draws off and picks another.
// physics/predators/falcon.py explains the constants.
#import physics/predators/stoop

const STOOP = 1u;  // among the choices of `tactic`
const LAUNCH_DISTANCE = 120.0;
const PERCH_HEIGHT = 20.0;
const COMMIT_DISTANCE = 20.0;
const SIDESTEP = 2.0;

fn steer(p: Params, me: Bird) -> vec3f {
    let away = -offset_to(me, world.predator.position);
    let course = unit(world.predator.velocity);
    let off_line = unit(away - course * dot(away, course));
    return unit(unit(away) + SIDESTEP * off_line) * (p.weight * me.alarm * me.alarm);
}

fn hunt(p: Params, rank: u32, quarry_position: vec3f, quarry_velocity: vec3f) -> Predator {
    var falcon = world.predator;
    if falcon.mode != HUNT {
        falcon = launched(p, rank, quarry_position);
    }
    let offset = separation(falcon.position, quarry_position);
    if p.tactic == STOOP {
        falcon = steered_stoop(falcon, offset, quarry_velocity);
    } else {
        falcon = steered_pass(p, falcon, offset, quarry_velocity);
    }
    falcon.position += falcon.velocity * world.dt;
    return falcon;
}

fn launched(p: Params, rank: u32, quarry_position: vec3f) -> Predator {
    var falcon = world.predator;
    let stoops = p.tactic == STOOP;
    let bearing = random_direction(bird_key(world.seed, rank), world.step, LAUNCH_STREAM, 2u);
    let range = select(LAUNCH_DISTANCE, STANDOFF, stoops);
    let away = flattened(range * bearing + select(PERCH_HEIGHT, p.stoop_height, stoops) * UP);
    falcon.position = wrapped(quarry_position + away);
    falcon.velocity = -p.speed * select(unit(away), bearing, stoops);
    falcon.resting = rank * p.stagger_steps;
    falcon.stooping = 0u;
    return falcon;
}

fn steered_pass(p: Params, before: Predator, offset: vec3f, quarry_velocity: vec3f) -> Predator {
    var falcon = before;
    if falcon.resting == 0u && length(offset) < COMMIT_DISTANCE {
        falcon.resting = p.rest_steps + p.pass_steps;
        falcon.attacks += 1u;
    }

    var course = unit(falcon.velocity);
    if falcon.resting == 0u {
        course = unit(offset + quarry_velocity * (length(offset) / max(2.0 * p.speed, 1.0)));
    } else {
        falcon.resting -= 1u;
        if falcon.resting < p.rest_steps {
            let climb = clamp((offset.z + PERCH_HEIGHT) / (2.0 * PERCH_HEIGHT), -0.5, 0.5);
            course = unit(flattened(vec3f(course.xy, climb)));
        }
    }
    falcon.velocity += capped(p.speed * course - falcon.velocity, p.max_acceleration * world.dt);
    return falcon;
}
