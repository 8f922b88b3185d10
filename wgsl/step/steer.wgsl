// Steer and move each bird from the old state, and count it into the next grid.
#import lib/bird_pass
#import confinement
#import search/grid/bin
#import physics/predators/bubble
#import step/finite
#import neighbourhood
#import lib/read/flights
#import lib/read/spins
#import steering

var<private> bird: Bird;
var<private> twin_direction: vec3f;
var<private> met: u32;
var<private> farthest: f32;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    enter_world(flock.step - 1u);
    let place = load_places(slot);
    let flight = load_flights(slot);
    bird.key = bird_key(world.seed, place.w);
    bird.position = position_of(place) - flock.shift;
    bird.heading = flight.xyz;
    bird.speed = flight.w;
    bird.velocity = flight.xyz * flight.w;
    let spin = spin_and_roll(slot, bird.heading);
    bird.spin = spin.xyz;
    bird.roll = spin.w;
    world.predator = nearest_predator(bird.position);
    bird.alarm = alarm_at(bird.position);

    twin_direction = random_direction(bird.key, world.step, TWIN_STREAM, DIM);
    meet_neighbours(flock.previous_grid, slot);
    bird.neighbours = f32(met);
    bird.range = neighbour_range(farthest);

    let moved = steered_move(bird);
    let clear = wrapped(outside_bubble(wrapped(bird.position + moved.displacement), moved.heading));
    let pose = escaped(confined(Pose(clear, moved.heading)), bird.key);
    note_approach(pose.position);
    let looked = select(flock.params.neighbours.reach, farthest, met == flock.params.neighbours.k);
    let rolled = moved.spin + pose.heading * (next_roll - dot(moved.spin, pose.heading));
    var position = pose.position;
    var next_flight = vec4f(pose.heading, moved.speed);
    var next_spin = select(moved.spin, rolled, ROLLS);
    note_unless_finite(dot(position + pose.heading + next_spin, vec3f(1.0)) + moved.speed, FAULT_NOT_FINITE);
    if spoilt != 0u {  // the bird stays as it was, since a search from NaN might never end
        report_spoilt();
        position = bird.position;
        next_flight = flight;
        next_spin = vec3f();
    }
    bin_bird(slot, place.w, position, next_flight, next_spin, looked);
}

// A roll is stored as spin about the heading, which turns no bird, and so takes no memory of its own.
fn spin_and_roll(slot: u32, heading: vec3f) -> vec4f {
    let stored = load_spins(slot).xyz;
    let roll = dot(stored, heading);
    // In 2D only z turns a bird; the rounding left in x and y would tip it out of the plane.
    let spin = select(stored - heading * roll, vec3f(0.0, 0.0, stored.z), DIM == 2u);
    return select(vec4f(stored, 0.0), vec4f(spin, roll), ROLLS);
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    let flight = load_flights(slot);
    let spin = spin_and_roll(slot, flight.xyz);  // compilers drop the load if no rule looks
    var other: Neighbour;
    other.offset = offset;
    other.distance = length(offset);
    other.direction = select(unit(offset), twin_direction, other.distance < TINY);
    other.heading = flight.xyz;
    other.speed = flight.w;
    other.velocity = flight.xyz * flight.w;
    other.spin = spin.xyz;
    other.roll = spin.w;
    add_pair(bird, other);
    met += 1u;
    farthest = max(farthest, other.distance);
}
