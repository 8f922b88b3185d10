// Add a draw of pairs into the bins of C(r). Twin of measure/correlation.py.
// Products are summed in fixed point, so the order in which threads arrive does not matter.
#import lib/random
#import measure/draw
#import product

const LARGEST_SQUARE = 64.0;  // of a product over ⟨u²⟩; it bears only on the stated error

var<workgroup> bin_pairs: array<atomic<u32>, BINS>;
var<workgroup> bin_sums: array<atomic<i32>, BINS>;
var<workgroup> bin_squares: array<atomic<u32>, BINS>;

@compute @workgroup_size(BINS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    let record = &reductions[replica];
    atomicStore(&bin_pairs[thread], 0u);
    atomicStore(&bin_sums[thread], 0);
    atomicStore(&bin_squares[thread], 0u);
    workgroupBarrier();

    let bins_a_metre = BINS_A_LENGTH / max(record.length, POINT);
    let scale = PRODUCT_UNIT / max(record.largest[draw.kind], TINY * TINY);
    let variance = max(record.variances[draw.kind], TINY);
    let end = min((group.x + 1u) * PAIRS_A_GROUP, draw.count);
    for (var index = group.x * PAIRS_A_GROUP + thread; index < end; index += BINS) {
        let pair = numbered_pair(draw.first + index);
        let bin = length(separation(position_of(pair.x), position_of(pair.y))) * bins_a_metre;
        let one = flight_of(pair.x);
        let other = flight_of(pair.y);
        if bin < f32(BINS) && takes_part(one) && takes_part(other) {
            let product = pair_product(pair, dot(fluctuation(one), fluctuation(other)));
            let relative = product / variance;
            atomicAdd(&bin_squares[u32(bin)], u32(ceil(min(relative * relative, LARGEST_SQUARE) * SQUARE_UNIT)));
            atomicAdd(&bin_pairs[u32(bin)], 1u);
            atomicAdd(&bin_sums[u32(bin)], i32(floor(product * scale + dither(draw.first + index))));
        }
    }
    workgroupBarrier();

    let sum = atomicLoad(&bin_sums[thread]);
    let low = bitcast<u32>(sum);
    let carried = atomicAdd(&record.sums_low[thread], low) + low < low;
    atomicAdd(&record.sums_high[thread], bitcast<u32>((sum >> 31u) + i32(carried)));
    let squares = atomicLoad(&bin_squares[thread]);
    atomicAdd(&record.squares_high[thread], u32(atomicAdd(&record.squares_low[thread], squares) + squares < squares));
    atomicAdd(&record.pairs[thread], atomicLoad(&bin_pairs[thread]));
}

// From 0 to 1, evenly. Beside one bird's large fluctuation the others' products can all be under a unit, and
// plain rounding would move them all the same way.
fn dither(number: u32) -> f32 {
    return f32((number * 0x9E3779B9u) >> 16u) / 65536.0;
}

fn numbered_pair(number: u32) -> vec2u {
    let exact = draw.exact != 0u;
    let first = select(mix_bits(2u * number), number, exact) % plan.birds;
    let gap = select(mix_bits(2u * number + 1u) % (plan.birds - 1u), number / plan.birds, exact);
    let second = first + gap + 1u;
    return vec2u(first, select(second, second - plan.birds, second >= plan.birds));
}
