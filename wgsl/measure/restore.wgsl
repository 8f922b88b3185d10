// Put the held birds into a flock's tables, unsorted, as an upload does.
#import lib/flock
#import read/held_places
#import read/held_flights
#import lib/write/birds

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    replica = group.z;
    let id = group_index(group) * GROUP + thread;
    if id >= sizes.birds {
        return;
    }
    let slot = first_slot() + id;
    let held = load_held_places(slot);
    let range = abs(held.w) * pow(f32(max(KEPT, 1u)), 1.0 / f32(DIM));
    store_bird(slot, vec4u(bitcast<vec3u>(held.xyz), id), load_held_flights(slot), vec4f(vec3f(), range));
}
