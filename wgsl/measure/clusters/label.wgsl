// Point every bird at its root, and count the roots.
#import measure/clusters/forest

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = enter_bird(group, thread);
    if row == NOBODY {
        return;
    }
    let id = row - first_slot();
    let root = root_of(id);
    atomicMin(&labels[row], root);
    if root == id {
        atomicAdd(&reductions[replica].clusters, 1u);
    }
    if id == 0u && atomicLoad(&flocks[replica].faults) != 0u {
        atomicOr(&reductions[replica].cut, CUT_CLUSTERS);
    }
}
