// The second pass of the prefix sum: each cell's first slot. It leaves the counts at zero for the next step.
#import search/grid/tally
#import write/starts

@bind var<storage, read> section_totals: array<u32>;

const SQUAD = 8u;  // threads; summing by thread, then by squad, takes only two barriers

// x: birds in the thread's or squad's own cells; y: its share of those before the block.
var<workgroup> thread_totals: array<vec2u, GROUP>;
var<workgroup> squad_totals: array<vec2u, GROUP / SQUAD>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let block = group_index(group);
    if block >= sizes.scan_blocks {
        return;
    }
    let section = block / SCAN_SECTION;
    var earlier = 0u;
    for (var other = thread; other < section; other += GROUP) {
        earlier += section_totals[other];
    }
    for (var other = section * SCAN_SECTION + thread; other < block; other += GROUP) {
        earlier += block_totals[other];
    }

    let first = (block * GROUP + thread) * ROWS_A_THREAD;
    let rows = array(counts[first], counts[first + 1u], counts[first + 2u], counts[first + 3u]);
    thread_totals[thread] = vec2u(sum_of(rows[0] + rows[1] + rows[2] + rows[3]), earlier);
    workgroupBarrier();
    if thread < GROUP / SQUAD {  // leaves each thread's x as the birds before it in its squad
        var total = vec2u();
        for (var member = thread * SQUAD; member < (thread + 1u) * SQUAD; member++) {
            let own = thread_totals[member];
            thread_totals[member].x = total.x;
            total += own;
        }
        squad_totals[thread] = total;
    }
    workgroupBarrier();

    var start = thread_totals[thread].x;
    for (var squad = 0u; squad < GROUP / SQUAD; squad++) {
        let total = squad_totals[squad];
        start += total.y + select(0u, total.x, squad < thread / SQUAD);
    }
    start = finish_row(first, rows[0], start);
    start = finish_row(first + 1u, rows[1], start);
    start = finish_row(first + 2u, rows[2], start);
    finish_row(first + 3u, rows[3], start);
}

const_assert ROWS_A_THREAD == 4u;

// Returns the start of the next row.
fn finish_row(index: u32, row: vec4u, start: u32) -> u32 {
    store_starts(index, start + vec4u(0u, row.x, row.x + row.y, row.x + row.y + row.z));
    counts[index] = vec4u();
    return start + sum_of(row);
}
