// What the search passes hand on to one another, besides the rows that they put in the moved tables.
// The importer binds `marks`, and makes Tally and Mark atomic if its threads may change the same one.
#import lib/sizes
#import search_queues

struct Marks {
    queues: SearchQueues,
    @align(16) words: array<Mark>,  // a bit for each block, then three words for each region
}

fn first_region_word() -> u32 {
    return sizes.scan_blocks * (SCAN_BLOCK / 32u);
}

// The coarse search's queue is the second half of moved_motion, and the fallback's is moved_places.
fn coarse_row(index: u32) -> u32 {
    return sizes.total + index;
}
