// What every pass that changes a flock starts from: its sizes, and counters that are atomic.
#import lib/dispatch
#import lib/read/sizes

alias Counter = atomic<u32>;

const NOBODY = 0xFFFFFFFFu;
const FAR = 1e30;  // WGSL may assume that there is no infinity

// A pass that is cut into slices has every so many of its workgroups in each.
fn unsliced(group: u32) -> u32 {
    return group * sizes.slices + sizes.slice;
}

// After each bird's flight and spin, `motion` and `moved_motion` have its FIELD_ROWS, and `motion` then its traits.
fn extra_row(row: u32, slot: u32) -> u32 {
    return (2u + row) * sizes.total + slot;
}
