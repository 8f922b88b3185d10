// The falcon's stoop. physics/predators/stoop.py explains the constants.
#import physics/contract

const STANDOFF = 80.0;
const HIGH_ENOUGH = 0.9;
const STEEPEST_CLIMB = 0.5;
const EASING = 20.0;
const LOCKED_ON = 0.8660254;
const STRIKE_RANGE = 20.0;
const BLIND_RANGE = 3.0;
const HEAD_ON = 0.1;
const TURN_GAIN = 4.0;
const SPEED_CHANGE = 9.81;
const LOWEST = 2.0;
const LEAST_ROOM = 4.0;
const AHEAD = vec3f(1.0, 0.0, 0.0);

// Proportional navigation: `gain` times the angular velocity of the line of sight, rad/s.
fn navigation_turn(gain: f32, offset: vec3f, relative_velocity: vec3f) -> vec3f {
    return gain * cross(offset, relative_velocity) / max(dot(offset, offset), BLIND_RANGE * BLIND_RANGE);
}

// The falcon with its phase and its velocity updated. `offset` leads to its quarry.
fn steered_stoop(before: Predator, offset: vec3f, quarry_velocity: vec3f) -> Predator {
    let p = flock.params.predator;
    let speed = length(before.velocity);
    let course = unit_or(before.velocity, AHEAD);
    let relative_velocity = quarry_velocity - before.velocity;
    var falcon = with_next_phase(before, offset, relative_velocity);

    var turn = navigation_turn(p.navigation_gain, offset, relative_velocity);
    if falcon.stooping == 0u {
        turn = turn_to(course, flattened(climbing_course(course, offset)));
    } else if dot(course, unit(offset)) < LOCKED_ON && length(offset) > STRIKE_RANGE {
        turn = turn_to(course, offset);
    }
    let hardest = p.max_acceleration / max(speed, 1.0);
    if nears_water(falcon, course, offset) {
        turn = hardest * unit_or(cross(course, UP), AHEAD);
    }
    turn = capped(turn - course * dot(turn, course), hardest);

    let change = SPEED_CHANGE * world.dt;
    falcon.velocity = (speed + clamp(wanted_speed(falcon) - speed, -change, change)) * rotated(course, turn * world.dt);
    return falcon;
}

fn wanted_speed(falcon: Predator) -> f32 {
    return select(flock.params.predator.stoop_speed, flock.params.predator.speed, falcon.stooping == 0u);
}

fn with_next_phase(before: Predator, offset: vec3f, relative_velocity: vec3f) -> Predator {
    let p = flock.params.predator;
    var falcon = before;
    falcon.resting = max(falcon.resting, 1u) - 1u;
    let open_sky = DIM == 3u && !PERIODIC && !WALLED;
    if falcon.stooping != 0u {
        let passed = length(offset) < STRIKE_RANGE && dot(offset, relative_velocity) > 0.0;
        if passed || falcon.resting == 0u {
            falcon.stooping = 0u;
            falcon.resting = p.rest_steps;
            falcon.attacks += 1u;
        }
    } else if falcon.resting == 0u && (-offset.z >= HIGH_ENOUGH * p.stoop_height || !open_sky) {
        falcon.stooping = 1u;
        falcon.resting = p.stoop_steps;
    }
    return falcon;
}

// Round the quarry, the way that it is going already; but out of a dive, straight on and up.
fn climbing_course(course: vec3f, offset: vec3f) -> vec3f {
    let inward = unit(vec3f(offset.xy, 0.0));
    let around = cross(UP, inward) * select(-1.0, 1.0, cross(inward, course).z >= -HEAD_ON);
    let circling = unit(around + inward * (length(offset.xy) - STANDOFF) / EASING);
    let climb = clamp((offset.z + flock.params.predator.stoop_height) / EASING, -STEEPEST_CLIMB, STEEPEST_CLIMB);
    let diving = course.z < min(climb, 0.0) - 0.1;
    return select(circling, unit(vec3f(course.xy, 0.0)), diving) + climb * UP;
}

fn turn_to(course: vec3f, wanted: vec3f) -> vec3f {
    let axis = cross(course, unit(wanted));
    return TURN_GAIN * select(axis, unit_or(axis, UP), dot(course, wanted) < 0.0);
}

// Whether only its hardest pull-out, begun within two steps, would keep it dry.
fn nears_water(falcon: Predator, course: vec3f, offset: vec3f) -> bool {
    let fastest = max(length(falcon.velocity), wanted_speed(falcon));
    let room = max(falcon.position.z + world.origin.z - LOWEST, LEAST_ROOM - offset.z);
    let radius = fastest * fastest / flock.params.predator.max_acceleration;
    return course.z < 0.0 && room < radius * (1.0 - length(course.xy)) - 2.0 * fastest * world.dt * course.z;
}
