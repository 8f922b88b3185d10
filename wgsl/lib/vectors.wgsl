// Unit vectors, rotations and the like. Twin of physics/vectors.py.
#import lib/angles

const TINY = 1e-15;
const UP = vec3f(0.0, 0.0, 1.0);

fn scaled_along(v: vec3f, direction: vec3f, factor: f32) -> vec3f {
    return v + direction * ((factor - 1.0) * dot(v, direction));
}

// A zero vector stays zero.
fn unit(v: vec3f) -> vec3f {
    return v * (1.0 / max(length(v), TINY));
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    return select(unit(v), fallback, length(v) < TINY);
}

fn left_of(heading: vec3f) -> vec3f {
    return unit(cross(UP, heading));
}

// A unit vector square to `direction`. In 3D, `turn` from 0 to 1 goes round it; in 2D it points left.
fn sideways(direction: vec3f, turn: f32, dim: u32) -> vec3f {
    let left = unit(cross(select(vec3f(1.0, 0.0, 0.0), UP, abs(direction.z) < 0.9), direction));
    return select(tilted(left, cross(direction, left), (2.0 * turn - 1.0) * PI), left, dim == 2u);
}

fn tilted(direction: vec3f, side: vec3f, angle: f32) -> vec3f {
    let turn = cos_sin(angle);
    return direction * turn.x + side * turn.y;
}

fn capped(v: vec3f, limit: f32) -> vec3f {
    return v * min(1.0, limit / max(length(v), TINY));
}

// Rodrigues' rotation about `turn` by its length in radians.
fn rotated(v: vec3f, turn: vec3f) -> vec3f {
    let angle = length(turn);
    let across = cross(turn, v);
    let half_sinc = sinc(0.5 * angle);
    return v + across * sinc(angle) + cross(turn, across) * (0.5 * half_sinc * half_sinc);
}

// The order of operations is spelt out, so that every pass gets the same bits and ranks birds alike.
fn exact_dot(a: vec3f, b: vec3f) -> f32 {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}
