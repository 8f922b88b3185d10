// Start a replica's reductions from its `Flock` record.
#import lib/flock
#import read/snapshot_places
#import reductions

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    replica = group.z;
    let record = &reductions[replica];
    if thread < SPEED_BINS {
        atomicStore(&record.speeds[thread], 0u);
    }
    if thread != 0u {
        return;
    }
    record.origin = flocks[replica].uniforms.origin;
    record.box = flocks[replica].uniforms.params.space.box;
    record.closest = bitcast<f32>(atomicLoad(&flocks[replica].closest));
    atomicStore(&record.faults, atomicLoad(&flocks[replica].faults));
    record.spoilt_step = atomicLoad(&flocks[replica].spoilt_step);
    atomicStore(&record.cut, 0u);

    // The median of three birds is inside the flock even if one of them has strayed.
    let a = load_snapshot_places(first_slot()).xyz;
    let b = load_snapshot_places(first_slot() + sizes.birds / 2u).xyz;
    let c = load_snapshot_places(first_slot() + sizes.birds - 1u).xyz;
    record.reference = max(min(a, b), min(max(a, b), c));
}
