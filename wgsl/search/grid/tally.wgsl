// What the two passes of the prefix sum share. They are separate dispatches because a single pass that
// waits on other workgroups hangs or miscounts on some mobile and Apple GPUs.
#import lib/sizes

@bind var<storage, read_write> counts: array<vec4u>;
@bind var<storage, read_write> block_totals: array<u32>;

const ROWS_A_THREAD = SCAN_BLOCK / GROUP / 4u;

fn sum_of(row: vec4u) -> u32 {
    return row.x + row.y + row.z + row.w;
}
