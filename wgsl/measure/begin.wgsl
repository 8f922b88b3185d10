// Start a replica's survey from its `Flock` record.
#import lib/flock
#import read/held_places
#import survey

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    replica = group.z;
    let survey = &surveys[replica];
    if thread < SPEED_BINS {
        atomicStore(&survey.speeds[thread], 0u);
    }
    if thread != 0u {
        return;
    }
    survey.origin = flocks[replica].uniforms.origin;
    survey.box = flocks[replica].uniforms.params.space.box;
    survey.closest = bitcast<f32>(atomicLoad(&flocks[replica].closest));
    atomicStore(&survey.faults, atomicLoad(&flocks[replica].faults));
    survey.spoilt_step = atomicLoad(&flocks[replica].spoilt_step);
    atomicStore(&survey.cut, 0u);

    // The median of three birds is inside the flock even if one of them has strayed.
    let a = load_held_places(first_slot()).xyz;
    let b = load_held_places(first_slot() + sizes.birds / 2u).xyz;
    let c = load_held_places(first_slot() + sizes.birds - 1u).xyz;
    survey.reference = max(min(a, b), min(max(a, b), c));
}
