// The longest pair among the candidates. A workgroup takes a bird at a time, and its threads share the others.
#import measure/snapshot

@bind var<storage, read> candidates: array<u32>;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    enter_snapshot(group.z);
    let listed = atomicLoad(&reductions[replica].candidate_count);
    var longest = 0.0;
    for (var one = group.x + group.y * groups.x; one < listed; one += groups.x * groups.y) {
        let end = offset_of(candidates[row_of(one)]);
        for (var other = one + 1u + thread; other < listed; other += GROUP) {
            longest = max(longest, distance(end, offset_of(candidates[row_of(other)])));
        }
    }
    if longest > 0.0 {
        atomicMax(&reductions[replica].diameter, bitcast<u32>(longest));
    }
    var turns = 0u;  // as in report_cut_loops
    for (var turn = 1u; turn <= plan.two; turn += turn) {
        turns += turn;
    }
    if turns != 3u {
        atomicOr(&reductions[replica].cut, CUT_DIAMETER);
    }
}
