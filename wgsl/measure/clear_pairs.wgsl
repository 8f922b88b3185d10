// Empty the bins of C(r) for another draw.
#import measure/snapshot

@compute @workgroup_size(BINS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) bin: u32) {
    let record = &reductions[group.z];
    atomicStore(&record.pairs[bin], 0u);
    atomicStore(&record.sums_low[bin], 0u);
    atomicStore(&record.sums_high[bin], 0u);
    atomicStore(&record.squares_low[bin], 0u);
    atomicStore(&record.squares_high[bin], 0u);
}
