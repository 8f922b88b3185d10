// In place of steer.wgsl, for all pairs: a workgroup loads the flock a tile at a time, and shares each tile.
#import uniforms/load
#import step/bird_step

var<workgroup> tile_places: array<vec4u, GROUP>;
var<workgroup> tile_flights: array<vec4f, GROUP>;
var<private> in_tile: u32;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let birds = sizes.birds;  // before any loop, as Direct3D's compiler needs
    let index = unsliced(group_index(group)) * GROUP + thread;
    enter_replica(group.z, load_uniforms(group.z));
    let slot = first_slot() + min(index, birds - 1u);  // spare threads still load their part of each tile
    begin_bird(slot);
    look_from(slot);
    for (var first = 0u; first < birds; first += GROUP) {
        let loaded = first_slot() + min(first + thread, birds - 1u);
        tile_places[thread] = load_places(loaded);
        tile_flights[thread] = load_flights(loaded);
        workgroupBarrier();
        for (var other = 0u; other < min(GROUP, birds - first); other++) {
            in_tile = other;
            meet_if_seen(first_slot() + first + other, tile_places[other]);
        }
        workgroupBarrier();
    }
    report_cut_loops();
    if index < birds {
        move_bird(slot);
    }
}

fn neighbour_flight(slot: u32) -> vec4f {
    return tile_flights[in_tile];
}
