// The plain setting's arrows and dots, from `glyphs` as a vertex buffer.
// Each has a darker rim, which sets it off from white and from its neighbours.
#import render/corners
#import render/frame

const HALF_WIDTH = 0.27;  // of an arrow, in its lengths
const NOTCH = 0.22;       // cut into its tail
const SHORTEST = 0.45;    // of one that points at the eye

struct Mark {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(linear) point: vec2f,  // px ahead of its middle, and to the left
    @location(1) @interpolate(flat) extent: vec2f,   // px: its length, and an arrow's half width or 0
    @location(2) @interpolate(flat) colour: vec3f,
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) place: vec4f,     // projected, then its depth, and its size in px
    @location(1) colour: vec4f,
    @location(2) pointing: vec4f,  // its heading to the right and up; z is 1 for an arrow
) -> Mark {
    let shown = length(pointing.xy);
    let ahead = select(vec2f(1.0, 0.0), pointing.xy / max(shown, 1e-6), shown > 1e-6);
    let is_arrow = pointing.z > 0.0;
    let extent = place.w * select(vec2f(1.0, 0.0), vec2f(max(shown, SHORTEST), HALF_WIDTH), is_arrow);
    let reach = vec2f(0.5 * extent.x, select(0.5 * extent.x, extent.y, is_arrow)) + 1.5 * sign(place.w);
    let point = (2.0 * square_corner(index) - 1.0) * reach;
    let offset = point.x * ahead + point.y * vec2f(-ahead.y, ahead.x);
    return Mark(vec4f(place.xy + 2.0 * offset / frame().size, place.z, 1.0), point, extent, colour.rgb);
}

// In px, and negative outside.
fn depth_inside(mark: Mark) -> f32 {
    let half = 0.5 * mark.extent.x;
    if mark.extent.y == 0.0 {
        return half - length(mark.point);
    }
    let point = vec2f(mark.point.x, abs(mark.point.y));
    let side = dot(vec2f(half, 0.0) - point, normalize(mark.extent.yx));
    let notch = NOTCH * mark.extent.x;
    let tail = dot(point - vec2f(notch - half, 0.0), normalize(vec2f(mark.extent.y, notch)));
    return min(side, tail);
}

@fragment
fn fragment(mark: Mark) -> @location(0) vec4f {
    let inside = depth_inside(mark);
    let cover = saturate(inside + 0.5);
    if cover < 0.05 {
        discard;
    }
    let rim = saturate(min(0.035 * frame().glyph_length, frame().line_width) - inside + 0.5) * smoothstep(5.0, 12.0, frame().glyph_length);
    return vec4f(mark.colour * (1.0 - 0.65 * rim), 1.0) * cover;
}
