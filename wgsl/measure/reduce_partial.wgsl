// The first half of a reduction: a partial result for each workgroup.
#import measure/reduce

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    let birds = plan.birds;  // read before the loop: see combined_in_group
    var own = mat4x4f();
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        own = combined(own, terms(id));
    }
    let total = combined_in_group(own, thread, birds);
    if thread == 0u {
        partials[replica * plan.groups + group.x] = total;
    }
}
