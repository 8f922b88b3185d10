// Finds the bird nearest to a line of sight. A first run settles the least distance, and a second whose it is.
#import viewer/request

@bind var<storage, read_write> nearest: Nearest;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    let offset = shown_position(slot) - request.start;
    let along = dot(offset, request.ray);
    let share = distance(offset, along * request.ray) / (request.reach + request.spread * abs(along));
    if along > 0.0 && share < 1.0 {
        let bits = bitcast<u32>(share);  // which order as it does
        if bits <= atomicMin(&nearest.distance, bits) {
            atomicMin(&nearest.bird, load_places(slot).w);
        }
    }
}
