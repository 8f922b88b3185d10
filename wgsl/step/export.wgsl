// Copy the birds into the moved tables in id order, for the host or a measurement to read.
#import lib/bird_pass
#import read/places
#import lib/read/flights
#import lib/read/spins
#import write/moved_places
#import write/moved_motion

fn visit_bird(slot: u32) {
    let place = load_places(slot);
    let row = first_slot() + place.w;
    store_moved_places(row, place);
    store_moved_motion(2u * row, bitcast<vec4u>(load_flights(slot)));
    store_moved_motion(2u * row + 1u, bitcast<vec4u>(load_spins(slot)));
    for (var extra = 0u; extra < FIELD_ROWS; extra++) {
        store_moved_motion(extra_row(extra, row), bitcast<vec4u>(load_motion(extra_row(extra, slot))));
    }
}
