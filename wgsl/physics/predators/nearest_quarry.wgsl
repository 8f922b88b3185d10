// The quarry is the nearest bird. step/quarry.wgsl leaves, for each predator, the nearest that each of its workgroups
// has met, ties going to the lower id. A bird is the bits of its squared distance, its id and its slot.
#import physics/predators/pack

@bind var<storage, read_write> quarries: array<vec4u>;

const NO_QUARRY = vec4u(NOBODY);
const SQUAD = 8u;  // threads

var<workgroup> thread_quarries: array<vec4u, GROUP>;

fn first_quarry(rank: u32) -> u32 {
    return (replica * PREDATORS + rank) * sizes.quarry_groups;
}

// Where the predator hunts from. One that was off sets out from its station.
fn hunter(rank: u32) -> Predator {
    var predator = flock.predators[rank];
    if predator.mode == OFF && mode_of(rank) == HUNT {
        predator.position = station(rank);
        predator.velocity = vec3f();
    }
    return predator;
}

fn nearer_quarry(a: vec4u, b: vec4u) -> vec4u {
    return select(a, b, b.x < a.x || (b.x == a.x && b.y < a.y));
}

// Every thread calls this, and only thread 0 gets the answer.
fn nearest_in_group(own: vec4u, thread: u32) -> vec4u {
    var nearest = own;
    for (var threads = GROUP; threads > 1u; threads /= SQUAD) {
        thread_quarries[thread] = nearest;
        workgroupBarrier();
        for (var other = thread; thread < threads / SQUAD && other < threads; other += threads / SQUAD) {
            nearest = nearer_quarry(nearest, thread_quarries[other]);
        }
        workgroupBarrier();
    }
    return nearest;
}

const_assert GROUP == SQUAD * SQUAD;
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
