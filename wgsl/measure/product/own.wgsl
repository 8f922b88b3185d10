// A pair's product where nothing is pooled.
fn pair_product(pair: vec2u, own: f32) -> f32 {
    return own;
}
