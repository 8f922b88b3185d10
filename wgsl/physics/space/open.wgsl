// Unbounded space. Twin of physics/space.py.
const PERIODIC = false;

fn separation(start: vec3f, end: vec3f) -> vec3f {
    return end - start;
}

fn wrapped(position: vec3f) -> vec3f {
    return position;
}
