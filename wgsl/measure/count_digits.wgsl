// Count the next digit of the keys that begin as one of the four sought does.
#import measure/keys

@bind var<storage, read_write> digit_counts: array<atomic<u32>>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    let known = prefixes();
    let scale = reductions[replica].key_scale;
    let shift = KEY_BITS - (reductions[replica].digits_found + 1u) * plan.digit_bits;
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        let leading = key_of(id, scale) >> shift;
        let same = known == vec4u(leading >> plan.digit_bits);
        if any(same) {
            atomicAdd(&digit_counts[histogram_of(same) + (leading & ((1u << plan.digit_bits) - 1u))], 1u);
        }
    }
}
