// The replica that this thread works on.
#import lib/sizes
#import space

@bind var<storage, read_write> flocks: array<Flock>;

var<private> replica: u32;
var<private> flock: StepUniforms;

fn enter_replica(index: u32, uniforms: StepUniforms) {
    replica = index;
    flock = uniforms;
}

fn first_slot() -> u32 {
    return replica * sizes.birds;
}

fn position_of(place: vec4u) -> vec3f {
    return bitcast<vec3f>(place.xyz);
}

fn flattened(v: vec3f) -> vec3f {
    return vec3f(v.xy, select(0.0, v.z, DIM == 3u));
}

// Mesa's software adapter silently ends every loop once a thread has made 65,535 turns in all.
// A last loop that should make two turns then makes one.
fn report_cut_loops() {
    var turns = 0u;
    for (var turn = 1u; turn <= sizes.two; turn += turn) {
        turns += turn;
    }
    if turns != 3u {
        atomicOr(&flocks[replica].faults, FAULT_LOOP_CUT);
    }
}
