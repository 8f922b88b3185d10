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
