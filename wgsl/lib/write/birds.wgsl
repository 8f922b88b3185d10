// Putting a bird in its slot of the sorted tables.
#import lib/flock
#import write/motion
#import write/places

fn store_bird(slot: u32, place: vec4u, flight: vec4f, spin: vec4f) {
    store_places(slot, place);
    store_motion(slot, flight);
    store_motion(sizes.total + slot, spin);
    if (place.w & (sizes.probe_stride - 1u)) == 0u {
        flocks[replica].probe_slots[place.w >> firstTrailingBit(sizes.probe_stride)] = slot;
    }
}
