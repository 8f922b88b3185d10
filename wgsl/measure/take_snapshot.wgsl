// Copy the birds into the snapshot's tables in id order, and count their neighbours.
#import lib/bird_pass
#import neighbourhood
#import lib/read/flights
#import write/snapshot_places
#import write/snapshot_flights

@bind var<storage, read_write> neighbour_counts: array<u32>;

var<private> met: u32;
var<private> least_square: f32;

fn visit_bird(slot: u32) {
    least_square = FAR;
    meet_neighbours(flock.grid, slot);
    let place = load_places(slot);
    let row = first_slot() + place.w;
    // Beside the position goes the distance to the nearest bird; negated, if it is only a guess.
    let gap = select(clamp(flock.params.neighbours.reach, 0.1, 1e3), sqrt(least_square), met > 0u);
    let sure = met > 0u && (!VIEW_CONE || flock.params.neighbours.cone_cosine < -1.0);
    store_snapshot_places(row, vec4f(position_of(place), select(-gap, gap, sure)));
    store_snapshot_flights(row, load_flights(slot));
    neighbour_counts[row] = met;
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    met += 1u;
    least_square = min(least_square, dot(offset, offset));
}
