// Add each bird's fluctuation to its cube.
#import measure/pools/cubes

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_pools(group.z);
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        let pool = pool_of(id);
        let share = vec3i(round(fluctuation(flight_of(id)) * pool_unit));
        if pool != NO_POOL {
            let word = first_word(pool);
            atomicAdd(&pools[word], share.x);
            atomicAdd(&pools[word + 1u], share.y);
            atomicAdd(&pools[word + 2u], share.z);
            atomicAdd(&pools[word + 3u], 1);
        }
    }
}
