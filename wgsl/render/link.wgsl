// Soft-edged lines of constant width, over everything else: the twelve edges of the box, then the links.
// A link of no length is drawn as a ring.
#import render/corners
#import render/frame

@bind var<storage, read> links: Links;

struct Line {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(linear) across: vec2f,  // its length is 0 in the middle of a line
    @location(1) @interpolate(flat) radius: f32,      // of a ring, in half widths
    @location(2) @interpolate(flat) colour: vec4f,
}

// `end`, moved along the segment to just in front of the eye if it lies behind.
fn in_front(end: vec4f, other: vec4f) -> vec4f {
    return mix(end, other, saturate((NEAR_PLANE - end.w) / max(other.w - end.w, 1e-6)));
}

fn box_edge(edge: u32) -> Link {
    let along = vec3f(vec3u(edge / 4u) == vec3u(0u, 1u, 2u));
    let start = along.zxy * f32(edge & 1u) + along.yzx * f32((edge >> 1u) & 1u);
    return Link(start * frame().box, (start + along) * frame().box);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) line: u32) -> Line {
    let is_edge = line < BOX_EDGES;
    var link = box_edge(line);
    if !is_edge {
        link = links.segments[line - BOX_EDGES];
    }
    let a = project(seen_from_eye(link.start));
    let b = project(seen_from_eye(link.end));
    if select(line >= links.count + BOX_EDGES, frame().outlined == 0.0, is_edge) || max(a.w, b.w) < NEAR_PLANE {
        return Line(vec4f(0.0, 0.0, 0.0, 1.0), vec2f(0.0), 0.0, vec4f(0.0));
    }
    let colour = select(vec4f(0.05, 1.0, 0.85, 1.0), vec4f(0.2), is_edge);
    let width = max(3.0, frame().size.y / 300.0) * select(1.0, 0.7, is_edge);  // px
    let corner = square_corner(index);
    let across = 2.0 * corner - 1.0;
    if !is_edge && all(link.start == link.end) {
        let radius = max(0.6 * frame().wingspan * frame().size.y / (frame().half_extent.y * a.w * width), 6.0);
        let reach = across * (radius + 1.0);
        return Line(vec4f(a.xy / a.w + reach * width / frame().size, 0.5, 1.0), reach, radius, colour);
    }
    let start = in_front(a, b);
    let end = in_front(b, a);
    let run = (end.xy / end.w - start.xy / start.w) * frame().size;
    let offset = vec2f(-run.y, run.x) / max(length(run), 1e-6) * across.y * width / frame().size;
    let place = mix(start.xy / start.w, end.xy / end.w, corner.x) + offset;
    return Line(vec4f(place, 0.5, 1.0), vec2f(0.0, across.y), 0.0, colour);
}

@fragment
fn fragment(line: Line) -> @location(0) vec4f {
    return line.colour * saturate(1.6 * (1.0 - abs(length(line.across) - line.radius)));
}
