// Random numbers hashed from seed, bird, step and purpose. Twin of physics/random.py, bit for bit.
#import lib/vectors

const GOLDEN = 0x9E3779B9u;

fn mix_bits(word: u32) -> u32 {
    var x = (word ^ (word >> 16u)) * 0x7FEB352Du;
    x = (x ^ (x >> 15u)) * 0x846CA68Bu;
    return x ^ (x >> 16u);
}

fn bird_key(seed: u32, id: u32) -> u32 {
    return mix_bits(mix_bits(seed) + id * GOLDEN + 1u);
}

fn random_bits(key: u32, tick: u32, stream: u32) -> u32 {
    return mix_bits(key ^ mix_bits(mix_bits(tick) + (stream + 1u) * GOLDEN));
}

fn random_uniform(key: u32, tick: u32, stream: u32) -> f32 {
    return f32(random_bits(key, tick, stream) >> 8u) / 16777216.0;
}

fn random_normal(key: u32, tick: u32, stream: u32) -> f32 {
    let radius = sqrt(max(-2.0 * log(1.0 - random_uniform(key, tick, stream)), 0.0));
    return radius * cos_sin((2.0 * random_uniform(key, tick, stream + 1u) - 1.0) * PI).x;
}

fn random_normals(key: u32, tick: u32, stream: u32, dim: u32) -> vec3f {
    let z = select(0.0, random_normal(key, tick, stream + 4u), dim == 3u);
    return vec3f(random_normal(key, tick, stream), random_normal(key, tick, stream + 2u), z);
}

fn random_turn(key: u32, tick: u32, stream: u32, dim: u32) -> vec3f {
    let turn = random_normals(key, tick, stream, 3u);
    return select(vec3f(0.0, 0.0, turn.z), turn, dim == 3u);
}

fn random_direction(key: u32, tick: u32, stream: u32, dim: u32) -> vec3f {
    let azimuth = (2.0 * random_uniform(key, tick, stream) - 1.0) * PI;
    let z = select(0.0, 2.0 * random_uniform(key, tick, stream + 1u) - 1.0, dim == 3u);
    return vec3f(sqrt((1.0 - z) * (1.0 + z)) * cos_sin(azimuth), z);
}
