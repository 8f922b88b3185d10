// A box whose faces join. Twin of physics/space.py.
const PERIODIC = true;

// Both points are inside the box.
fn separation(start: vec3f, end: vec3f) -> vec3f {
    let edges = flock.params.space.box;
    let offset = end - start;
    return select(offset, offset - sign(offset) * edges, abs(offset) > 0.5 * edges);
}

fn wrapped(position: vec3f) -> vec3f {
    let edges = flock.params.space.box;
    let inside = position - edges * floor(position / edges);
    // Rounding can leave a point that is at a face just beyond it.
    return select(inside, vec3f(), (inside < vec3f()) | (inside >= edges));
}
