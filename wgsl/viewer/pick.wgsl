// Finds the bird nearest to a line of sight. A first run settles the least distance, and a second whose it is.
#import viewer/request

@bind var<storage, read_write> nearest: Nearest;

fn visit_bird(slot: u32) {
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
