// A pair's product in a large flock: of its cubes' means, unless it shares one.
#import read/pooled

fn pair_product(pair: vec2u, own: f32) -> f32 {
    let one = load_pooled(row_of(pair.x));
    let other = load_pooled(row_of(pair.y));
    return select(dot(one.xyz, other.xyz), own, one.w == other.w);
}
