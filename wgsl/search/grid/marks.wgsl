// What the search passes hand on to one another, besides the rows that they put in the moved tables.
// The importer binds `marks`, and makes Tally and Mark atomic if its threads may change the same one.
#import lib/sizes

struct Marks {
    groups: Tally,  // these three words are the dispatch of search_fallback.wgsl
    groups_yz: array<u32, 2>,
    fallback: Tally,  // birds queued for that pass
    coarse: Tally,    // birds queued for search_coarse.wgsl
    @align(16) words: array<Mark>,  // a bit for each block, then three words for each region
}

const MARKS_A_SCAN_BLOCK = SCAN_BLOCK / 32u + 3u * SCAN_BLOCK / CELLS_A_REGION;

fn first_region_word() -> u32 {
    return sizes.scan_blocks * (SCAN_BLOCK / 32u);
}

// The coarse search's queue is the second half of moved_motion, and the fallback's is moved_places.
fn coarse_row(index: u32) -> u32 {
    return sizes.total + index;
}
