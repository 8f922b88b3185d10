// The opening of a pass with a thread a bird.
#import uniforms/load
#import lib/flock

// The thread's slot, or NOBODY past the replica's last bird.
fn enter_bird(group: vec3u, thread: u32) -> u32 {
    enter_replica(group.z, load_uniforms(group.z));
    let index = unsliced(group_index(group)) * GROUP + thread;
    return select(NOBODY, first_slot() + index, index < sizes.birds);
}
