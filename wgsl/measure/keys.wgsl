// The keys by which a radix selection finds `length`.
// It lies between two quantiles, and each of those between two birds. The four are found without
// sorting: positions along the principal axis become keys, whose digits are fixed from the top, one a round.
#import measure/snapshot

const MIDDLE_KEY = 1i << (KEY_BITS - 1u);
const KEYED_SIGMAS = 8.0;  // by Cantelli's inequality the quantiles are within 4.4 σ of the mean

// The rank below the lower quantile, and the quantile's share of the way to the next.
fn lower_quantile() -> vec2u {
    return vec2u((plan.birds - 1u) / u32(TAILS), (plan.birds - 1u) % u32(TAILS));
}

fn begin_selection(sigma: f32) {
    let record = &reductions[replica];
    let last = plan.birds - 1u;
    let low = lower_quantile().x;
    let next = min(low + 1u, last);
    var ranks = vec4u(low, next, last - low, last - next);
    for (var key = 0u; key < KEYS; key++) {
        atomicStore(&record.prefixes[key], 0u);
        atomicStore(&record.ranks[key], ranks[key]);
    }
    record.key_scale = f32(MIDDLE_KEY) / (KEYED_SIGMAS * max(sigma, POINT));
    record.digits_found = 0u;
}

fn key_of(id: u32, scale: f32) -> u32 {
    let bound = 0.999 * f32(MIDDLE_KEY);
    return u32(i32(round(clamp(dot(offset_of(id), axes[0]) * scale, -bound, bound))) + MIDDLE_KEY);
}

fn prefixes() -> vec4u {
    let words = &reductions[replica].prefixes;
    return vec4u(atomicLoad(&words[0]), atomicLoad(&words[1]), atomicLoad(&words[2]), atomicLoad(&words[3]));
}

// Where the histogram begins of the keys marked `same`. Having the same digits so far, they share one.
fn histogram_of(same: vec4<bool>) -> u32 {
    let first = select(select(select(3u, 2u, same.z), 1u, same.y), 0u, same.x);
    return (KEYS * replica + first) << plan.digit_bits;
}
