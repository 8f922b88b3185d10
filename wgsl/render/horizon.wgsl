// What the two parts of the backdrop share. Cameras never roll, so the horizon is a row of the picture.
#import render/corners
#import render/daylight
#import render/filtering

@bind var panorama: FilteredTexture;

// From 0 at the top to 1.
fn horizon_row() -> f32 {
    return saturate(0.5 + 0.5 * frame().forward.z / max(frame().half_extent.y * frame().up.z, 1e-6));
}

fn view_offset(screen: Screen) -> vec3f {
    let across = (screen.uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0)) * frame().half_extent;
    return across.x * frame().right + across.y * frame().up;
}

fn ray_through(offset: vec3f) -> vec3f {
    return normalize(frame().forward + offset * (1.0 - frame().orthographic));
}

fn sky_light(direction: vec3f) -> vec3f {
    return textureSampleLevel(panorama, clamped, panorama_place(direction), 0.0).rgb;
}

// Tone mapped. The square root is stored, so that ten bits are enough.
fn stored(light: vec3f) -> vec4f {
    return vec4f(sqrt(tone_map(max(light, vec3f(0.0)))), 1.0);
}
