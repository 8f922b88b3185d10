// Let a dispatch run only if some replica has a bird whose nearest is not known.
// See gpu/measure/nearest_search.py.
#import measure/snapshot

@bind var<storage, read_write> gate: Gate;

@compute @workgroup_size(GROUP)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&gate.groups, 0u);
    }
    storageBarrier();
    for (var index = thread; index < arrayLength(&reductions); index += GROUP) {
        if reductions[index].unsure > 0.0 {
            atomicStore(&gate.groups, gate.when_open);
        }
    }
}
