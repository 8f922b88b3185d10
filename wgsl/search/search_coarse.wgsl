// The k nearest of the birds that search.wgsl gave up on, a thread a bird, from the regions' lists.
// A bird with a tie or near a crowd is queued for search_fallback.wgsl, as is every bird of a flock without regions.
#import uniforms/load
#import search/grid/region_walk
#import search/neighbourhood/alone
#import write/moved_places

alias Tally = atomic<u32>;
alias Mark = u32;
@bind var<storage, read_write> marks: Marks;

const WIDEST = 3.0;  // region widths

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let group_count = groups.x * groups.y;
    let queued = atomicLoad(&marks.queues.coarse);
    // A short queue is spread over all the workgroups.
    for (var index = thread * group_count + group_index(group); index < queued; index += GROUP * group_count) {
        let entry = load_moved_motion(coarse_row(index));
        let slot = entry.x;
        enter_replica(slot / sizes.birds, load_uniforms(slot / sizes.birds));
        if entry.y == TOO_FAR && found_in_regions(slot) {
            store_nearest(slot);
        } else {
            let place = atomicAdd(&marks.queues.fallback, 1u);
            store_moved_places(place, vec4u(slot));
            atomicMax(&marks.queues.groups, min(place + 1u, 65535u));
        }
    }
    report_cut_loops();
}

fn found_in_regions(slot: u32) -> bool {
    look_from(slot);
    begin_region_walks();
    let reach = flock.params.neighbours.reach;
    return has_regions()
        && search_alone(region_grid(), first_radius(flock.grid, slot), WIDEST * flock.region_width) == FOUND
        && crowd_square > min(kth_square(), reach * reach);
}
