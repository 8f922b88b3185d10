// Every bird begins as a cluster of its own.
#import measure/clusters/forest

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = enter_bird(group, thread);
    if row == NOBODY {
        return;
    }
    atomicStore(&labels[row], row - first_slot());
    if row == first_slot() {
        atomicStore(&reductions[replica].clusters, 0u);
    }
}
