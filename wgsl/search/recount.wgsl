// In place of steer.wgsl, when the birds must be sorted without taking a step.
#import lib/bird_pass
#import search/grid/bin
#import read/places
#import lib/read/flights
#import lib/read/spins

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    let place = load_places(slot);
    let spin = load_spins(slot);
    bin_bird(slot, place.w, position_of(place), load_flights(slot), spin.xyz, spin.w);
    for (var extra = 0u; extra < FIELD_ROWS; extra++) {
        store_moved_motion(extra_row(extra, slot), bitcast<vec4u>(load_motion(extra_row(extra, slot))));
    }
}
