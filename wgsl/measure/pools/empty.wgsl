// Empty the cubes that hold a bird.
#import measure/pools/cubes

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_pools(group.z);
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        let pool = pool_of(id);
        if pool != NO_POOL {
            let word = first_word(pool);
            atomicStore(&pools[word], 0);
            atomicStore(&pools[word + 1u], 0);
            atomicStore(&pools[word + 2u], 0);
            atomicStore(&pools[word + 3u], 0);
        }
    }
}
