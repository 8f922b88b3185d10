// The second half of the counting sort: move each bird to its slot in cell order.
#import lib/bird_pass
#import cell_order
#import search/grid/starts
#import search/grid/ticket
#import read/moved_places
#import read/moved_motion
#import lib/write/birds

fn visit_bird(slot: u32) {
    let grid = flock.grid;
    let place = load_moved_places(slot);
    let spin = load_moved_motion(2u * slot + 1u);
    let entry = entry_of(grid, cell_of(grid, position_of(place)));
    let sorted = slot_in_cell(entry, place.w, rank_on(spin.w));
    let flight = bitcast<vec4f>(load_moved_motion(2u * slot));
    store_bird(sorted, place, flight, vec4f(bitcast<vec3f>(spin.xyz), range_on(spin.w)));
    for (var extra = 0u; extra < FIELD_ROWS; extra++) {
        store_motion(extra_row(extra, sorted), bitcast<vec4f>(load_moved_motion(extra_row(extra, slot))));
    }
}
