// Stretches the finished picture over the target.
#import render/corners
#import render/filtering

@bind var picture: FilteredTexture;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    return whole_screen(index);
}

// For a target that encodes sRGB by itself.
@fragment
fn unchanged(screen: Screen) -> @location(0) vec4f {
    return vec4f(textureSampleLevel(picture, clamped, screen.uv, 0.0).rgb, 1.0);
}

@fragment
fn encoded(screen: Screen) -> @location(0) vec4f {
    let light = textureSampleLevel(picture, clamped, screen.uv, 0.0).rgb;
    let curve = 1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curve, 12.92 * light, light < vec3f(0.0031308)), 1.0);
}
