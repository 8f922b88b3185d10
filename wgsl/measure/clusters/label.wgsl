// Point every bird at its root, and count the roots.
#import measure/clusters/forest

fn visit_bird(row: u32) {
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
