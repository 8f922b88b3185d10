// What the search passes share. Each guesses a radius and verifies it: if k birds are seen inside, they
// are the k nearest.
#import search/grid/ball
#import search/grid/guess
#import search/neighbourhood/sight
#import write/lists

const LIST_ROWS = (KEPT + 3u) / 4u;
const GROWTH = 1.5;  // of a radius that held too few

fn candidate(slot: u32, place: vec4u) {
    offer(seen_square(slot, separation(sight.position, position_of(place))), slot, place.w);
}

fn store_nearest(slot: u32) {
    for (var row = 0u; row < LIST_ROWS; row++) {
        store_lists(row * sizes.total + slot, nearest_row(row));
    }
}
