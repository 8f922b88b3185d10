// The plain setting's trails, which fade with age: a line from each point of a bird's ring to the one before.
#import render/lines

@bind var<uniform> trails: Trails;
@bind var<storage, read> trail_points: array<TrailPoint>;

fn age_of(point: u32) -> f32 {
    return trails.ages[point / 4u][point % 4u];
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) line: u32) -> Line {
    let first = line / (TRAIL_POINTS - 1u) * TRAIL_POINTS;
    let newer = (trails.newest + TRAIL_POINTS - line % (TRAIL_POINTS - 1u)) % TRAIL_POINTS;
    let older = (newer + TRAIL_POINTS - 1u) % TRAIL_POINTS;
    let start = trail_points[first + newer];
    let colour = unpack4x8unorm(trail_points[first + trails.newest].colour);  // the bird's now, as the key has it
    let ages = vec2f(age_of(newer), age_of(older));
    if unpack4x8unorm(start.colour).a == 0.0 || ages.x >= 1.0 || ages.y > 2.0 {
        return no_line();
    }
    let kept = saturate((1.0 - ages.x) / max(ages.y - ages.x, 1e-6));
    let link = Link(start.position, mix(start.position, trail_points[first + older].position, kept));
    let age = mix(ages.x, min(ages.y, 1.0), square_corner(index).x);
    let width = clamp(0.07 * frame().glyph_length, 0.5 * frame().line_width, 1.2 * frame().line_width);
    return crisp_line(index, link, width, vec4f(colour.rgb * colour.rgb, 1.0) * mix(0.9, 0.25, age));
}
