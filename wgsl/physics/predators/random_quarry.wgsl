// The quarry is one of the probes, drawn afresh for each attack.
#import physics/contract

fn seek_quarry(rank: u32, thread: u32) -> u32 {
    world.predator = flock.predators[rank];
    let draw = random_bits(bird_key(world.seed, rank), world.predator.attacks, QUARRY_STREAM);
    return flocks[replica].probe_slots[draw % sizes.probes];
}
