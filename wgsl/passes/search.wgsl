// The k nearest, a thread a bird. A bird that must look far, or meets a tie, is queued for loners.wgsl.
// Every bird also leaves its marks for the passes that follow.
#import lib/bird_pass
#import grid/blocks
#import grid/regions
#import grid/walk
#import neighbourhood/alone
#import write/moved_motion

alias Tally = atomic<u32>;
alias Mark = atomic<u32>;
@bind var<storage, read_write> marks: Marks;

const MEET_ONCE = false;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    look_from(slot);
    let grid = flock.grid;
    let guess = first_radius(grid, slot);
    mark_block(grid);
    if has_regions() {
        join_region(slot, is_loner(guess));
    }
    if found_alone(grid, guess, widest_radius(grid)) {
        store_nearest(slot);
    } else {
        store_moved_motion(loner_row(atomicAdd(&marks.loners, 1u)), vec4u(slot));
    }
    report_cut_loops();
}

fn mark_block(grid: Grid) {
    let blocks = block_grid(grid);
    let index = first_entry() + entry_of(blocks, cell_of(blocks, sight.position));
    set_marks(index / 32u, 1u << (index % 32u));
}

fn join_region(slot: u32, as_loner: bool) {
    let regions = region_grid();
    let region = cell_of(regions, sight.position);
    let word = list_word(regions, region);
    if as_loner {
        store_moved_motion(slot, vec4u(bitcast<vec3u>(sight.position), atomicExchange(&marks.words[word], slot + 1u)));
    } else {
        set_marks(word + 1u, crowd_bits(regions, region, sight.position));
    }
}

fn set_marks(word: u32, bits: u32) {
    if (atomicLoad(&marks.words[word]) & bits) != bits {  // most birds find them set already
        atomicOr(&marks.words[word], bits);
    }
}
