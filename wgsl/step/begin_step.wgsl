// The start of a step, a workgroup a replica: the clock, the predators, the origin and the next grid.
#import confinement
#import search/grid/plan
#import physics/predators/pack
#import hunting
#import lib/read/flights

const RECENTRE_BEYOND = 2.0 * ORIGIN_STEP;

var<workgroup> probe_headings: array<vec3f, MAX_PROBES>;

@compute @workgroup_size(MAX_PROBES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_replica(group.z, flocks[group.z].uniforms);
    probe_headings[thread] = load_flights(flocks[replica].probe_slots[min(thread, sizes.probes - 1u)]).xyz;
    enter_world(flock.step);
    for (var rank = 0u; rank < PREDATORS; rank++) {
        let quarry = seek_quarry(rank, thread);
        if thread == 0u {
            flock.predators[rank] = moved_predator(rank, quarry);
        }
    }
    plan_sort(thread);  // its barriers also publish the headings
    if thread != 0u {
        return;
    }
    let centre = flocks[replica].centre;
    let far = !PERIODIC && any(abs(centre) > vec3f(RECENTRE_BEYOND));
    let shift = select(vec3f(), round(centre / ORIGIN_STEP) * ORIGIN_STEP, far);
    for (var rank = 0u; rank < PREDATORS; rank++) {
        flock.predators[rank].position = wrapped(flock.predators[rank].position - shift);
    }
    flock.shift = shift;
    flock.origin += shift;
    flock.step += 1u;
    publish_uniforms(replica, flock);

    var heading = vec3f();
    for (var probe = 0u; probe < sizes.probes; probe++) {
        heading += probe_headings[probe];
    }
    flocks[replica].heading = unit(heading);
    flocks[replica].centre = centre - shift;
}

fn moved_predator(rank: u32, quarry: u32) -> Predator {
    let mode = mode_of(rank);
    var predator = world.predator;
    if mode == PLACED {
        predator.position = station(rank);
        predator.velocity = vec3f();
    } else if mode == HUNT {
        let flight = load_flights(quarry);
        predator = hunted(rank, position_of(load_places(quarry)), flight.xyz * flight.w);
        let pose = confined(Pose(wrapped(predator.position), predator.velocity));
        predator.position = pose.position;
        predator.velocity = pose.heading;
    }
    predator.mode = mode;
    return predator;
}
