// What the passes over a snapshot share.
#import lib/vectors
#import read/snapshot_places
#import read/snapshot_flights
#import reductions
#import measure_header

alias Counter = atomic<u32>;

@bind var<uniform> plan: Plan;

var<private> replica: u32;
var<private> box: vec3f;
var<private> reference: vec3f;
var<private> mean_offset: vec3f;
var<private> mean_heading: vec3f;
var<private> mean_flight: vec4f;  // velocity and speed
var<private> axes: mat3x3f;

// Whatever a pass does not use, and whatever is not yet known, the compiler drops.
fn enter_snapshot(index: u32) {
    replica = index;
    let record = &reductions[index];
    box = record.box;
    reference = record.reference;
    mean_offset = record.mean_offset;
    mean_heading = record.mean_heading;
    mean_flight = vec4f(record.mean_velocity, record.mean_speed);
    axes = mat3x3f(record.axis_0, record.axis_1, record.axis_2);
}

fn row_of(id: u32) -> u32 {
    return replica * plan.birds + id;
}

fn stride() -> u32 {
    return plan.groups * GROUP;
}

fn position_of(id: u32) -> vec3f {
    return load_snapshot_places(row_of(id)).xyz;
}

fn flight_of(id: u32) -> vec4f {
    return load_snapshot_flights(row_of(id));
}

fn separation(start: vec3f, end: vec3f) -> vec3f {
    let offset = end - start;
    if PERIODIC {
        return offset - box * round(offset / box);
    }
    return offset;
}

// From the centroid, with the flock mended across any face that cuts it.
fn offset_of(id: u32) -> vec3f {
    return separation(reference, position_of(id)) - mean_offset;
}

// The fluctuations of heading, velocity and speed, as columns. A bird at rest has no heading.
fn fluctuations(flight: vec4f) -> mat3x3f {
    return mat3x3f(
        (flight.xyz - mean_heading) * f32(flight.w > 0.0),
        flight.xyz * flight.w - mean_flight.xyz,
        vec3f(flight.w - mean_flight.w, 0.0, 0.0),
    );
}
