// Each bird's distance to its one listed neighbour, by id.
#import lib/bird_pass
#import neighbourhood
#import reductions

@bind var<storage, read_write> gaps: array<f32>;

var<private> gap: f32;

fn visit_bird(slot: u32) {
    meet_neighbours(flock.grid, slot);
    gaps[first_slot() + load_places(slot).w] = gap;
    if slot == first_slot() && atomicExchange(&flocks[replica].faults, 0u) != 0u {
        atomicOr(&reductions[replica].cut, CUT_GAPS);
    }
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    gap = length(offset);
}
