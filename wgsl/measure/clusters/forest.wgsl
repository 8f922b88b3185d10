// The union-find forest that the passes over clusters share.
// Each bird points to one of lower id in its cluster, or to itself. Pointers only ever fall, so threads may
// change them in any order, and the root that a cluster ends with is its lowest id.
#import lib/bird_pass
#import reductions

@bind var<storage, read_write> labels: array<atomic<u32>>;

fn parent_of(id: u32) -> u32 {
    return atomicLoad(&labels[first_slot() + id]);
}

// Shortens the path as it goes.
fn root_of(start: u32) -> u32 {
    var id = start;
    var parent = parent_of(id);
    loop {
        let above = parent_of(parent);
        if above == parent {
            break;
        }
        atomicMin(&labels[first_slot() + id], above);
        id = parent;
        parent = above;
    }
    return parent;
}
