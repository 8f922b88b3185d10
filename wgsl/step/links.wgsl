// The ids of each bird's neighbours in one replica, written where count_neighbours.wgsl left room for them.
#import lib/bird_pass
#import neighbourhood

struct Request {
    replica: u32,
    offsets: array<u32>,  // by id
}

@bind var<storage, read> request: Request;
@bind var<storage, read_write> others: array<u32>;

var<private> cursor: u32;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(vec3u(group.xy, request.replica), thread);
    if slot == NOBODY {
        return;
    }
    cursor = request.offsets[load_places(slot).w];
    meet_neighbours(flock.grid, slot);
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    others[cursor] = place.w;
    cursor += 1u;
}
