// The entry point of a pass with a thread a bird. The importer supplies fn visit_bird(slot: u32).
#import uniforms/load
#import lib/flock

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_replica(group.z, load_uniforms(group.z));
    let index = unsliced(group_index(group)) * GROUP + thread;
    if index < sizes.birds {
        visit_bird(first_slot() + index);
    }
}
