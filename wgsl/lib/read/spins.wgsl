// Angular velocity, and how far the bird last had to look for its neighbours: the second half of `motion`.
#import read/motion
#import lib/read/sizes

fn load_spins(slot: u32) -> vec4f {
    return load_motion(sizes.total + slot);
}
