// In place of begin_step.wgsl, when the birds must be sorted without taking a step.
#import search/grid/plan

@compute @workgroup_size(MAX_PROBES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_replica(group.z, flocks[group.z].uniforms);
    plan_sort(thread);
    if thread == 0u {
        publish_uniforms(replica, flock);
    }
}
