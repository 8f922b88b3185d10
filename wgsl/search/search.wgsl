// The k nearest, a thread a bird. A bird that must look far, or meets a tie, is queued for search_coarse.wgsl.
// Every bird also leaves its marks for the passes that follow.
#import lib/bird_pass
#import search/grid/blocks
#import search/grid/regions
#import search/grid/walk
#import search/neighbourhood/alone
#import write/moved_motion

alias Tally = atomic<u32>;
alias Mark = atomic<u32>;
@bind var<storage, read_write> marks: Marks;

const MEET_ONCE = false;
const SPARSE_RANGE = 0.3;  // region widths; a region seldom holds more than 9 k such birds
const SMALL_GROUP = 32u;   // birds that are listed however close they fly

fn visit_bird(slot: u32) {
    look_from(slot);
    let grid = flock.grid;
    let guess = first_radius(grid, slot);
    mark_block(grid);
    if has_regions() {
        join_region(slot, guess);
    }
    let outcome = search_alone(grid, guess, widest_radius(grid));
    if outcome == FOUND {
        store_nearest(slot);
    } else {
        store_moved_motion(coarse_row(atomicAdd(&marks.queues.coarse, 1u)), vec4u(slot, outcome, vec2u()));
    }
    report_cut_loops();
}

fn mark_block(grid: Grid) {
    let blocks = block_grid(grid);
    let index = first_entry() + entry_of(blocks, cell_of(blocks, sight.position));
    set_marks(index / 32u, 1u << (index % 32u));
}

fn join_region(slot: u32, range: f32) {
    let regions = region_grid();
    let region = cell_of(regions, sight.position);
    let word = first_word_of(regions, region);
    var listed = range > SPARSE_RANGE * flock.region_width;
    if !listed && atomicLoad(&marks.words[word + ARRIVALS]) < SMALL_GROUP {
        listed = atomicAdd(&marks.words[word + ARRIVALS], 1u) < SMALL_GROUP;
    }
    if listed {
        let next = atomicExchange(&marks.words[word + HEAD], slot + 1u);
        store_moved_motion(slot, vec4u(bitcast<vec3u>(sight.position), next));
    } else {
        set_marks(word + CROWD, crowd_bits(regions, region, sight.position));
    }
}

fn set_marks(word: u32, bits: u32) {
    if (atomicLoad(&marks.words[word]) & bits) != bits {  // most birds find them set already
        atomicOr(&marks.words[word], bits);
    }
}
