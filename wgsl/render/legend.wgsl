// Lays the legend's strip over the picture, with the scale bar on it.
#import render/corners
#import render/declarations

@bind var<uniform> legend: Legend;
@bind var strip: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    return screen_at(mix(legend.area.xy, legend.area.zw, square_corner(index)) / legend.size);
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let pixel = screen.pixel.xy;
    let texel = textureLoad(strip, vec2u(pixel - legend.area.xy), 0);
    let on_bar = saturate(min(pixel + 0.5, legend.bar.zw) - max(pixel - 0.5, legend.bar.xy));
    return vec4f(texel.rgb * (1.0 - on_bar.x * on_bar.y), 1.0) * texel.a;
}
