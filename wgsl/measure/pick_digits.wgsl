// From the counts, the next digit of each of the four keys; from the whole keys, `length`.
#import measure/keys

@bind var<storage, read_write> digit_counts: array<u32>;

const TEAM = GROUP / KEYS;  // threads to a key

var<workgroup> section_counts: array<u32, GROUP>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    let record = &reductions[replica];
    let key = thread / TEAM;
    let prefix = atomicLoad(&record.prefixes[key]);
    let histogram = histogram_of(prefixes() == vec4u(prefix));
    let digits = (1u << plan.digit_bits) / TEAM;
    let first = thread % TEAM * digits;
    var rank = atomicLoad(&record.ranks[key]);
    var own = 0u;
    for (var digit = first; digit < first + digits; digit++) {
        own += digit_counts[histogram + digit];
    }
    section_counts[thread] = own;
    workgroupBarrier();
    storageBarrier();

    var before = 0u;
    for (var other = key * TEAM; other < thread; other++) {
        before += section_counts[other];
    }
    if before <= rank && rank < before + own {
        rank -= before;
        var digit = first;
        for (; rank >= digit_counts[histogram + digit]; digit++) {
            rank -= digit_counts[histogram + digit];
        }
        atomicStore(&record.prefixes[key], (prefix << plan.digit_bits) | digit);
        atomicStore(&record.ranks[key], rank);
    }
    storageBarrier();

    for (var digit = first; digit < first + digits; digit++) {
        digit_counts[histogram + digit] = 0u;
    }
    if thread == 0u {
        record.digits_found += 1u;
        let keys = vec4i(prefixes());
        let outer = f32(keys.z - keys.x);
        let inner = f32(keys.w - keys.y);
        record.length = mix(outer, inner, f32(lower_quantile().y) / TAILS) / record.key_scale;
    }
}
