// The second half of a reduction, a workgroup a replica.
#import measure/reduce

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    let groups = plan.groups;  // read before the loop: see combined_in_group
    var own = mat4x4f();
    for (var part = thread; part < plan.groups; part += GROUP) {
        own = combined(own, partials[replica * plan.groups + part]);
    }
    let total = combined_in_group(own, thread, groups);
    if thread == 0u {
        store_total(total);
    }
}
