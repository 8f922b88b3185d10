// Under the metric rule: list the ids in each cell, for scatter.wgsl to put them in order.
#import lib/bird_pass
#import search/grid/starts
#import search/grid/ticket
#import read/moved_places
#import read/moved_motion

@bind var<storage, read_write> cell_list: array<u32>;

fn visit_bird(slot: u32) {
    let grid = flock.grid;
    let place = load_moved_places(slot);
    let start = start_of(entry_of(grid, cell_of(grid, position_of(place))));
    cell_list[start + rank_on(load_moved_motion(2u * slot + 1u).w)] = place.w;
}
