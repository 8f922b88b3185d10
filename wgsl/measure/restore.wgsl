// Put the snapshot's birds into a flock's tables, unsorted, as an upload does.
#import lib/flock
#import read/snapshot_places
#import read/snapshot_flights
#import lib/write/birds

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    replica = group.z;
    let id = group_index(group) * GROUP + thread;
    if id >= sizes.birds {
        return;
    }
    let slot = first_slot() + id;
    let copied = load_snapshot_places(slot);
    let range = abs(copied.w) * pow(f32(max(KEPT, 1u)), 1.0 / f32(DIM));
    store_bird(slot, vec4u(bitcast<vec3u>(copied.xyz), id), load_snapshot_flights(slot), vec4f(vec3f(), range));
}
