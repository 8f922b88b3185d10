// Under the metric rule: list the ids in each cell, for scatter.wgsl to put them in order.
#import lib/bird_pass
#import search/grid/starts
#import search/grid/ticket
#import read/moved_places
#import read/moved_motion

@bind var<storage, read_write> cell_list: array<u32>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    let grid = flock.grid;
    let place = load_moved_places(slot);
    let start = start_of(entry_of(grid, cell_of(grid, position_of(place))));
    cell_list[start + rank_on(load_moved_motion(2u * slot + 1u).w)] = place.w;
}
