// Heading and speed: the first half of `motion`.
#import read/motion

fn load_flights(slot: u32) -> vec4f {
    return load_motion(slot);
}
