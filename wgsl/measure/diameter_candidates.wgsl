// List the birds that could be one end of a longer pair than the first that was found.
#import measure/snapshot

@bind var<storage, read_write> candidates: array<u32>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    let record = &reductions[replica];
    let to_beat = record.first_diameter * 1.000002 + POINT;
    let radius = record.radius;
    let low = record.low;
    let high = record.high;
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        let r = offset_of(id) * axes;
        let far_corner = length(max(r - low, high - r));
        if min(length(r) + radius, far_corner) > to_beat {
            candidates[row_of(atomicAdd(&record.candidate_count, 1u))] = id;
        }
    }
}
