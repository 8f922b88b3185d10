// The edges of the box, then a chosen bird's links. A link of no length is a ring.
#import render/lines

@bind var<storage, read> links: Links;

// `end`, moved along the segment to just in front of the eye if it lies behind.
fn in_front(end: vec4f, other: vec4f) -> vec4f {
    return mix(end, other, saturate((NEAR_PLANE - end.w) / max(other.w - end.w, 1e-6)));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) line: u32) -> Line {
    let plain = frame().plain != 0u;  // outline.wgsl then draws the box
    let is_edge = line < BOX_EDGES;
    var link = box_edge(line);
    if !is_edge {
        link = links.segments[line - BOX_EDGES];
    }
    let a = project(seen_from_eye(link.start));
    let b = project(seen_from_eye(link.end));
    if select(line >= links.count + BOX_EDGES, frame().outlined == 0.0 || plain, is_edge) || max(a.w, b.w) < NEAR_PLANE {
        return no_line();
    }
    let colour = select(vec4f(select(vec3f(0.05, 1.0, 0.85), vec3f(0.15), plain), 1.0), vec4f(0.2), is_edge);
    let width = max(3.0, frame().size.y / 300.0) * select(1.0, 0.7, is_edge || plain);  // px
    if !is_edge && all(link.start == link.end) {
        let radius = max(0.6 * frame().wingspan * frame().size.y / (frame().half_extent.y * a.w * width), 6.0);
        let reach = (2.0 * square_corner(index) - 1.0) * (radius + 1.0);
        return Line(vec4f(a.xy / a.w + reach * width / frame().size, 0.5, 1.0), reach, radius, 1.6, colour);
    }
    return line_vertex(index, in_front(a, b), in_front(b, a), width, 1.6, colour);
}
