// Each bird's number of neighbours, by id.
#import lib/bird_pass
#import neighbourhood

@bind var<storage, read_write> neighbour_counts: array<u32>;

var<private> met: u32;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    meet_neighbours(flock.grid, slot);
    neighbour_counts[first_slot() + load_places(slot).w] = met;
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    met += 1u;
}
