// Finds the chosen bird, and links it to the very neighbours that it steers by.
#import neighbourhood
#import render/links
#import viewer/request
#import viewer/sighting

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
    links.segments[0] = Link(vec4f(here, 0.0), vec4f(here, 0.0));  // drawn as a ring
    meet_neighbours(flock.grid, slot);
    links.count = min(met + 1u, arrayLength(&links.segments));
    targets.bird = Flier(vec4f(position_of(load_places(slot)), 1.0), vec4f(own_velocity, f32(met)));
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    met += 1u;
    if met < arrayLength(&links.segments) {
        let there = here + offset + request.lead * (velocity_of(slot) - own_velocity);
        links.segments[met] = Link(vec4f(here, 0.0), vec4f(there, 0.0));
    }
}
