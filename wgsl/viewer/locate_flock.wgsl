// Notes where the probes and the predators are, and forgets the last frame's chosen bird. One workgroup.
#import lib/bird_pass
#import read/places
#import render/links
#import viewer/sighting

@bind var<storage, read_write> links: Links;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread < sizes.probes {
        targets.probes[thread] = vec4f(position_of(load_places(flocks[0].probe_slots[thread])), 1.0);
    }
    if thread < PREDATORS {
        let predator = flocks[0].uniforms.predators[thread];
        targets.predators[thread] = Flier(vec4f(predator.position, f32(predator.mode != OFF)), vec4f(predator.velocity, 0.0));
    }
    if thread == 0u {
        targets.origin = vec4f(flocks[0].uniforms.origin, 0.0);
        targets.bird = Flier();
        links.count = 0u;
    }
}
