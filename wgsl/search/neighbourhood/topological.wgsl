// The k nearest, as the search passes listed them.
// The importer supplies fn meet(slot: u32, place: vec4u, offset: vec3f).
#import lib/flock
#import read/places
#import read/lists

fn meet_neighbours(grid: Grid, slot: u32) {
    let position = position_of(load_places(slot));
    for (var first = 0u; first < KEPT; first += 4u) {
        var others = load_lists(first / 4u * sizes.total + slot);
        for (var rank = first; rank < min(first + 4u, KEPT); rank++) {
            if others.x != NOBODY {
                let place = load_places(others.x);
                meet(others.x, place, separation(position, position_of(place)));
            }
            others = others.yzwx;
        }
    }
}

fn neighbour_range(farthest: f32) -> f32 {
    return farthest;
}
