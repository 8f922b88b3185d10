// One picture's values, packed by render/frame.py. Points called `seen` are relative to the eye.
struct FrameUniforms {
    eye: vec3f,
    clock: f32,            // 0 to 1 over 240 s; multiply it by whole numbers only
    right: vec3f,
    lead: f32,             // s
    up: vec3f,
    orthographic: f32,     // 0 or 1
    forward: vec3f,
    mirrored: f32,         // 1 while the reflection is drawn
    half_extent: vec2f,
    colour_range: vec2f,
    size: vec2f,           // px
    mirror_size: vec2f,
    areas: vec4f,          // wingspans²: body from the front, side and top; one wing
    albedo: vec3f,
    wingspan: f32,         // m
    speck_limit: f32,      // px of wingspan
    fine_limit: f32,
    predator_span: f32,    // m
    sky_period: f32,       // s
    sea: f32,              // 0 at dusk, 1 at sea
    stack_height: f32,     // m
    lift: f32,             // m
    sky_tick: f32,         // see render/sky.py
    box: vec3f,
    outlined: f32,         // 1 to draw the box's edges
    birds: u32,
    colour_mode: u32,
    pillar_count: u32,
    zero: u32,
}

struct Frames {
    slots: array<FrameUniforms, 2>,     // only the first is filled
    pillars: array<vec4f, 32>,  // x, y, radius
    predator_accelerations: array<vec4f, 4>,
}

@bind var<uniform> frames: Frames;

// Mesa's software adapter may compile uniforms at fixed offsets into a shader, and then compiles it again
// whenever the camera moves. An index that it cannot foresee prevents that.
fn frame() -> FrameUniforms {
    return frames.slots[frames.slots[0].zero];
}

const FULL_TURN = 6.2831853;
const NEAR_PLANE = 0.05;  // m

// A point of the simulation, where it is drawn.
fn seen_from_eye(point: vec3f) -> vec3f {
    return point - frame().eye + vec3f(0.0, 0.0, frame().lift);
}

fn reflected_in_water(seen: vec3f) -> vec3f {
    return vec3f(seen.xy, -seen.z - 2.0 * frame().eye.z);
}

// Depth is reversed, with no far plane.
fn project(seen: vec3f) -> vec4f {
    let place = vec2f(dot(seen, frame().right), dot(seen, frame().up)) / frame().half_extent;
    let depth = dot(seen, frame().forward);
    return select(vec4f(place, NEAR_PLANE, depth), vec4f(place, 0.5 - depth * 1e-4, 1.0), frame().orthographic > 0.0);
}

// As `project`, but upside down in the water while the reflection is drawn.
fn project_scenery(seen: vec3f) -> vec4f {
    return project(select(seen, reflected_in_water(seen), frame().mirrored > 0.0));
}

fn sight_line(seen: vec3f) -> vec3f {
    return select(seen / max(length(seen), 1e-6), frame().forward, frame().orthographic > 0.0);
}

// How much of a thing's own light gets through the haze.
fn clearness(seen: vec3f) -> f32 {
    return exp(-length(seen) * (1.0 - frame().orthographic) / 3200.0);
}
