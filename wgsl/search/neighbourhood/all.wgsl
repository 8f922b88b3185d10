// Every other bird, in id order. The importer supplies fn meet(slot: u32, place: vec4u, offset: vec3f).
#import search/neighbourhood/sight

fn meet_neighbours(grid: Grid, slot: u32) {
    look_from(slot);
    for (var id = 0u; id < sizes.birds; id++) {
        meet_if_seen(first_slot() + id, load_places(first_slot() + id));
    }
    report_cut_loops();
}

fn meet_if_seen(slot: u32, place: vec4u) {
    let offset = separation(sight.position, position_of(place));
    let reach = flock.params.neighbours.reach;
    // With no cone, a model that ignores distance then loads no positions at all.
    if select(slot != sight.slot, seen_square(slot, offset) <= reach * reach, VIEW_CONE) {
        meet(slot, place, offset);
    }
}

fn neighbour_range(farthest: f32) -> f32 {
    return farthest;
}
