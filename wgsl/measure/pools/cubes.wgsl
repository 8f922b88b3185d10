// The cubes in which a large flock's fluctuations are pooled.
// Twin of `_pooled` in measure/correlation.py.
#import measure/draw

// POOL_WORDS a cube: the sum of its fluctuations in fixed point, and how many.
@bind var<storage, read_write> pools: array<atomic<i32>>;

const NO_POOL = 0xFFFFFFFFu;

var<private> pool_width: f32;  // m
var<private> pool_unit: f32;   // the whole flock in one cube would not overflow

fn enter_pools(index: u32) {
    enter_snapshot(index);
    pool_width = BINS_A_POOL * max(reductions[index].length, POINT) / BINS_A_LENGTH;
    pool_unit = 1e9 / f32(plan.birds) * inverseSqrt(max(reductions[index].largest[draw.kind], TINY * TINY));
}

// Within the replica's own cubes.
fn pool_of(id: u32) -> u32 {
    let cube = floor(offset_of(id) / pool_width) + 0.5 * f32(POOLS);
    let inside = all(cube >= vec3f()) && all(cube < vec3f(f32(POOLS))) && takes_part(flight_of(id));
    return select(NO_POOL, u32(cube.x) + POOLS * (u32(cube.y) + POOLS * u32(cube.z)), inside);
}

fn first_word(pool: u32) -> u32 {
    return POOL_WORDS * (replica * POOLS * POOLS * POOLS + pool);
}
