// The plain setting's box and pillars, in lines.
#import render/lines

// Whether both faces that meet at an edge of the box look away from the eye.
fn is_far(edge: Link) -> bool {
    let outward = sign(edge.start + edge.end - frame().box);
    return frame().box.z > 0.0 && all(outward * frame().forward >= vec3f());
}

fn pillar_line(pillar: vec3f, line: u32) -> Link {
    let top = vec3f(0.0, 0.0, frame().box.z);
    if line >= 2u * RING_SEGMENTS {
        let foot = vec3f(pillar.xy + frame().right.xy * pillar.z * (2.0 * f32(line & 1u) - 1.0), 0.0);
        return Link(foot, foot + top);
    }
    let middle = vec3f(pillar.xy, 0.0) + top * f32(line / RING_SEGMENTS);
    let angles = FULL_TURN * (f32(line) + vec2f(0.0, 1.0)) / f32(RING_SEGMENTS);
    let x = pillar.z * cos(angles);
    let y = pillar.z * sin(angles);
    return Link(middle + vec3f(x[0], y[0], 0.0), middle + vec3f(x[1], y[1], 0.0));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) line: u32) -> Line {
    if line >= BOX_EDGES {
        let pillar = frames.pillars[(line - BOX_EDGES) / PILLAR_LINES].xyz;
        let link = pillar_line(pillar, (line - BOX_EDGES) % PILLAR_LINES);
        return crisp_line(index, link, frame().line_width, vec4f(0.2, 0.2, 0.2, 1.0));
    }
    let edge = box_edge(line);
    if frame().outlined == 0.0 || all(edge.start == edge.end) {
        return no_line();
    }
    let overlap = normalize(edge.end - edge.start) * frame().line_width * frame().half_extent.y / frame().size.y;
    let grey = select(0.0, 0.5, is_far(edge));
    return crisp_line(index, Link(edge.start - overlap, edge.end + overlap), frame().line_width, vec4f(vec3f(grey), 1.0));
}
