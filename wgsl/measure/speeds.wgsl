// The speed histogram. Twin of `speed_histogram`.
#import measure/snapshot

var<workgroup> counts: array<atomic<u32>, GROUP>;

const_assert SPEED_BINS <= GROUP;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    atomicStore(&counts[thread], 0u);
    workgroupBarrier();
    let scale = f32(SPEED_BINS) / max(max(2.0 * mean_flight.w, reductions[replica].fastest), TINY);
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        atomicAdd(&counts[min(u32(flight_of(id).w * scale), SPEED_BINS - 1u)], 1u);
    }
    workgroupBarrier();
    if thread < SPEED_BINS {
        atomicAdd(&reductions[replica].speeds[thread], atomicLoad(&counts[thread]));
    }
}
