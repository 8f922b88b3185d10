// Each bird's number of neighbours, by id.
#import lib/bird_pass
#import neighbourhood

@bind var<storage, read_write> neighbour_counts: array<u32>;

var<private> met: u32;

fn visit_bird(slot: u32) {
    meet_neighbours(flock.grid, slot);
    neighbour_counts[first_slot() + load_places(slot).w] = met;
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    met += 1u;
}
