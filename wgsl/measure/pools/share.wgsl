// Give each bird its cube's mean fluctuation and number. One outside the cubes keeps its own.
#import measure/pools/cubes
#import write/pooled

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_pools(group.z);
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        let pool = pool_of(id);
        var row = vec4f(fluctuation(flight_of(id)), -1.0);
        if pool != NO_POOL {
            let word = first_word(pool);
            let sum = vec3i(atomicLoad(&pools[word]), atomicLoad(&pools[word + 1u]), atomicLoad(&pools[word + 2u]));
            row = vec4f(vec3f(sum) / (pool_unit * f32(atomicLoad(&pools[word + 3u]))), f32(pool));
        }
        store_pooled(row_of(id), row);
    }
}
