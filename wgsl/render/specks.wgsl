// Turns summed coverage into a layer of birds, over just the rectangle that has any.
#import render/corners
#import render/coverage

@bind var<storage, read> coverage: array<u32>;
@bind var<storage, read> tally: array<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    let first = bounds_index(frame().mirrored > 0.0);
    let bounds = vec4f(vec4u(tally[first], tally[first + 1u], tally[first + 2u], tally[first + 3u])) - BOUNDS_BIAS;
    let corner = mix(-bounds.xy, max(bounds.zw, -bounds.xy), square_corner(index));
    return screen_at(saturate(corner / view_size(frame().mirrored > 0.0)));
}

fn opacity(sum: f32) -> f32 {
    let area = sum / COVERAGE_UNIT;
    // Birds overlap as in Beer's law, but one bird does not hide itself: the higher powers keep a lone bird's
    // darkness the same however it falls across pixels.
    return 1.0 - exp(-area * (1.0 + area * (0.5 + area / 3.0)));
}

@fragment
fn in_plumage(screen: Screen) -> @location(0) vec4f {
    let sum = f32(coverage[coverage_index(vec2u(screen.pixel.xy), frame().mirrored > 0.0)]);
    return vec4f(speck_plumage(), 1.0) * opacity(sum);
}

// Each pixel shows the mean of its birds' colours.
@fragment
fn tinted(screen: Screen) -> @location(0) vec4f {
    let at = coverage_index(vec2u(screen.pixel.xy), frame().mirrored > 0.0) + vec4u(0u, 1u, 2u, 3u) * coverage_plane();
    let sums = vec4f(vec4u(coverage[at.x], coverage[at.y], coverage[at.z], coverage[at.w]));
    return vec4f(sums.yzw / max(sums.x, 1.0), 1.0) * opacity(sums.x);
}
