// Noticing NaN and infinity, which gpu/step/faults.py raises at the next read.
#import physics/contract

var<private> updated: Bird;  // this thread's bird, with the next step's fields
var<private> spoilt: u32;  // this thread's bits of Flock.faults

// A sum is finite only if its terms are. A compiler may assume that every value is, so the exponent is tested
// with a mask that it cannot know.
fn note_unless_finite(sum: f32, faults: u32) {
    let exponent = sizes.two * 0x3FC00000u;
    spoilt |= select(0u, faults, spoilt == 0u && (bitcast<u32>(sum) & exponent) == exponent);
}

// What a user's piece has given.
fn checked_vec3f(value: vec3f, faults: u32) -> vec3f {
    note_unless_finite(dot(flattened(value), vec3f(1.0)), faults);
    return value;
}

fn checked_pose(value: Pose, faults: u32) -> Pose {
    note_unless_finite(dot(value.position + value.heading, vec3f(1.0)), faults);
    return value;
}

// It is also kept in the plane in 2D, with a heading of length 1.
fn checked_move(value: Move, faults: u32) -> Move {
    note_unless_finite(dot(value.displacement + value.heading + value.spin, vec3f(1.0)) + value.speed, faults);
    return Move(flattened(value.displacement), unit_or(flattened(value.heading), updated.heading), value.speed, value.spin);
}

fn checked_f32(value: f32, faults: u32) -> f32 {
    note_unless_finite(value, faults);
    return value;
}

// Only the first step to go wrong is kept, as its complement so that 0 is none.
fn report_spoilt() {
    if atomicMax(&flocks[replica].spoilt_step, ~world.step) <= ~world.step {
        atomicOr(&flocks[replica].faults, spoilt);
    }
}
