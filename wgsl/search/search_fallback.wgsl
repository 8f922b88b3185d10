// The k nearest of the birds that search_coarse.wgsl gave up on, a workgroup a bird. The threads share out the
// occupied blocks of the ball, or all the birds where that is less work. Ties go to the lower id.
#import uniforms/load
#import search/grid/blocks
#import search/grid/marks
#import search/grid/walk
#import search/neighbourhood/nearest
#import read/moved_places
#import top_k_by_id

alias Tally = u32;
alias Mark = u32;
@bind var<storage, read> marks: Marks;

const MEET_ONCE = true;
const TEAM = 32u;
const ROWS_A_BLOCK = select(4u, 16u, DIM == 3u);
const BIRDS_A_STRIP = 8.0;  // testing a strip of blocks costs about as much as testing this many birds

// A strip is up to 32 blocks along x. Each entry: its first block, and a bit for each occupied one.
var<workgroup> strips: array<vec4i, TEAM>;
var<workgroup> finalists: array<u32, TEAM * KEPT>;
var<workgroup> listed: atomic<u32>;
var<workgroup> broadcast: u32;

@compute @workgroup_size(TEAM)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    take_listed(thread);  // some drivers leave workgroup memory as they found it
    for (var index = unsliced(group.x); index < marks.queues.fallback; index += groups.x * sizes.slices) {
        find_nearest(load_moved_places(index).x, thread);
    }
    report_cut_loops();
}

fn find_nearest(slot: u32, thread: u32) {
    enter_replica(slot / sizes.birds, load_uniforms(slot / sizes.birds));
    look_from(slot);
    let grid = flock.grid;
    let reach = flock.params.neighbours.reach;
    let k = flock.params.neighbours.k;
    var radius = first_radius(grid, slot);
    var found = 0u;
    loop {
        let blocks = ball_around(block_grid(grid), sight.position, radius);
        let extent = vec3u(blocks.high - blocks.low) / vec3u(32u, 1u, 1u) + 1u;  // in strips
        let past_the_grid = any((abs(sight.position) + radius) * grid.scale > vec3f(0.5 * LAST_CELL));
        let test_all = past_the_grid || f32(extent.x) * f32(extent.y) * f32(extent.z) * BIRDS_A_STRIP > f32(sizes.birds);
        radius = select(radius, reach, test_all);
        clear_nearest(k, radius * radius);
        if test_all {
            for (var index = thread; index < sizes.birds; index += TEAM) {
                candidate(first_slot() + index, load_places(first_slot() + index));
            }
        }
        walk_blocks(grid, radius, blocks, select(extent, vec3u(), test_all), thread);
        list_finalists();
        found = take_listed(thread);
        if from_first_thread(u32(found >= k || radius >= reach), thread) != 0u {
            break;
        }
        radius = min(GROWTH * radius, reach);
    }
    if thread == 0u {
        clear_nearest(k, radius * radius);
        for (var index = 0u; index < found; index++) {
            candidate(finalists[index], load_places(finalists[index]));
        }
        store_nearest(slot);
    }
    workgroupBarrier();
}

fn walk_blocks(grid: Grid, radius: f32, blocks: Ball, extent: vec3u, thread: u32) {
    let ball = ball_around(grid, sight.position, radius);
    let strip_count = from_first_thread(extent.x * extent.y * extent.z, thread);
    for (var first = 0u; first < strip_count; first += TEAM) {
        let index = first + thread;
        if index < strip_count {
            let row = vec2u(index / extent.x % extent.y, index / extent.x / extent.y);
            list_strip(block_grid(grid), blocks, blocks.low.yz + vec2i(row), i32(index % extent.x));
        }
        let tasks = take_listed(thread) * ROWS_A_BLOCK;
        for (var task = thread; task < tasks; task += TEAM) {
            let within = i32(task % ROWS_A_BLOCK);
            walk_strip_row(grid, ball, strips[task / ROWS_A_BLOCK], vec2i(within % 4, within / 4));
        }
        workgroupBarrier();
    }
}

fn list_strip(blocks: Grid, ball: Ball, row: vec2i, strip: i32) {
    let span = span_in_row(blocks, ball, row);
    let first = span.x + 32 * strip;
    let inside = vec2i(wrapped_cell(row.x, blocks.count.y), wrapped_cell(row.y, blocks.count.z));
    var bits = 0u;
    for (var x = first; x <= min(span.y, first + 31); x++) {
        let index = first_entry() + entry_of(blocks, vec3i(wrapped_cell(x, blocks.count.x), inside));
        bits |= ((marks.words[index / 32u] >> (index % 32u)) & 1u) << u32(x - first);
    }
    if bits != 0u {
        strips[atomicAdd(&listed, 1u)] = vec4i(first, row, bitcast<i32>(bits));
    }
}

// One row of cells through the strip's occupied blocks.
fn walk_strip_row(grid: Grid, ball: Ball, strip: vec4i, within: vec2i) {
    let row = strip.yz * BLOCK.yz + within;
    let span = span_in_row(grid, ball, row);
    var bits = select(0u, bitcast<u32>(strip.w), span.x <= span.y);
    for (; bits != 0u; bits &= bits - 1u) {
        let first = (strip.x + i32(firstTrailingBit(bits))) * BLOCK.x;
        var part = vec2i(first, first + BLOCK.x - 1);
        if !PERIODIC {  // in a box, the block and the span may be different images
            part = vec2i(max(part.x, span.x), min(part.y, span.y));
        }
        walk_row(grid, row, vec2i(part.x, max(part.y, part.x - 1)));
    }
}

fn list_finalists() {
    for (var row = 0u; row < LIST_ROWS; row++) {
        let slots = nearest_row(row);
        for (var column = 0u; column < 4u; column++) {
            if slots[column] != NOBODY {
                finalists[atomicAdd(&listed, 1u)] = slots[column];
            }
        }
    }
}

// How many entries the team has listed since this was last called.
fn take_listed(thread: u32) -> u32 {
    workgroupBarrier();
    if thread == 0u {
        broadcast = atomicExchange(&listed, 0u);
    }
    return workgroupUniformLoad(&broadcast);
}

// Every thread has the same value, but a loop that holds a barrier may depend only on what a compiler can
// prove uniform. Direct3D's refuses it otherwise.
fn from_first_thread(value: u32, thread: u32) -> u32 {
    if thread == 0u {
        broadcast = value;
    }
    return workgroupUniformLoad(&broadcast);
}
