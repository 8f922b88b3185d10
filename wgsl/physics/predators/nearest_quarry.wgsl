// The quarry is the nearest of the birds that step/quarry.wgsl has found.
#import physics/predators/quarry_search

const_assert MAX_PROBES == GROUP;

// Every thread calls this, and thread 0 gets the slot.
fn seek_quarry(rank: u32, thread: u32) -> u32 {
    world.predator = hunter(rank);
    var own = NO_QUARRY;
    for (var group = thread; group < sizes.quarry_groups; group += GROUP) {
        own = nearer_quarry(own, quarries[first_quarry(rank) + group]);
    }
    return nearest_in_group(own, thread).z;
}
