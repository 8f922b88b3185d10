// Finds the chosen bird, and links it to the very neighbours that it steers by.
#import neighbourhood
#import viewer/request

@bind var<storage, read_write> targets: CameraTargets;
@bind var<storage, read_write> links: Links;

var<private> here: vec3f;
var<private> own_velocity: vec3f;
var<private> met: u32;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY || load_places(slot).w != request.bird {
        return;
    }
    here = shown_position(slot);
    own_velocity = velocity_of(slot);
    links.segments[0] = Link(here, here);  // drawn as a ring
    meet_neighbours(flock.grid, slot);
    links.count = min(met + 1u, MAX_LINKS);
    targets.bird = Flier(position_of(load_places(slot)), 1u, own_velocity, met);
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    met += 1u;
    if met < MAX_LINKS {
        let there = here + offset + request.lead * (velocity_of(slot) - own_velocity);
        links.segments[met] = Link(here, there);
    }
}
