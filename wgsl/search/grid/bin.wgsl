// The first half of the counting sort: count a bird into its cell and set it aside.
#import search/grid/cells
#import search/grid/ticket
#import write/moved_places
#import write/moved_motion

@bind var<storage, read_write> counts: array<atomic<u32>>;

fn bin_bird(slot: u32, id: u32, position: vec3f, flight: vec4f, spin: vec3f, range: f32) {
    let grid = flock.grid;
    var rank = 0u;
    if !ALL_PAIRS {
        rank = atomicAdd(&counts[first_entry() + entry_of(grid, cell_of(grid, position))], 1u);
    }
    if rank > RANK_MASK {
        atomicOr(&flocks[replica].faults, FAULT_CROWDED_CELL);
    }
    store_moved_places(slot, vec4u(bitcast<vec3u>(position), id));
    store_moved_motion(2u * slot, bitcast<vec4u>(flight));
    store_moved_motion(2u * slot + 1u, vec4u(bitcast<vec3u>(spin), ticket_for(range, rank)));
}
