// Every bird begins as a cluster of its own.
#import measure/clusters/forest

fn visit_bird(row: u32) {
    atomicStore(&labels[row], row - first_slot());
    if row == first_slot() {
        atomicStore(&reductions[replica].clusters, 0u);
    }
}
