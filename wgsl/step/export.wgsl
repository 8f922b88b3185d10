// Copy the birds into the moved tables in id order, for the host or a measurement to read.
#import lib/bird_pass
#import read/places
#import lib/read/flights
#import lib/read/spins
#import write/moved_places
#import write/moved_motion

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    let place = load_places(slot);
    let row = first_slot() + place.w;
    store_moved_places(row, place);
    store_moved_motion(2u * row, bitcast<vec4u>(load_flights(slot)));
    store_moved_motion(2u * row + 1u, bitcast<vec4u>(load_spins(slot)));
    for (var extra = 0u; extra < FIELD_ROWS; extra++) {
        store_moved_motion(extra_row(extra, row), bitcast<vec4u>(load_motion(extra_row(extra, slot))));
    }
}
