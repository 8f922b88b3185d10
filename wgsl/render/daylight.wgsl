// The light of each scene, the layout of the baked sky, and tone mapping.
#import render/frame

fn sun_direction() -> vec3f {
    return mix(vec3f(-0.2585, 0.9647, 0.05), SEA_SUN, frame().sea);
}

fn sun_light() -> vec3f {
    return mix(vec3f(0.9, 0.36, 0.12), vec3f(2.5, 1.85, 1.2), frame().sea);
}

fn ambient_light() -> vec3f {
    return mix(vec3f(0.2, 0.18, 0.25), vec3f(0.3, 0.39, 0.54), frame().sea);
}

// Rows crowd towards the horizon, where the detail is.
fn panorama_place(direction: vec3f) -> vec2f {
    return vec2f(atan2(direction.x, direction.y + 1e-9) / FULL_TURN + 0.5, sqrt(abs(direction.z)));
}

fn panorama_direction(place: vec2f) -> vec3f {
    let bearing = (place.x - 0.5) * FULL_TURN;
    let rise = place.y * place.y;
    return vec3f(vec2f(sin(bearing), cos(bearing)) * sqrt(1.0 - rise * rise), rise);
}

// The colour that distant things fade into: the sky's, at the horizon.
fn haze_light(direction: vec3f) -> vec3f {
    let sunward = 0.5 + 0.5 * dot(direction.xy, sun_direction().xy);
    let square = sunward * sunward;
    let near_sun = 1.0 / (1.0 + 45.0 * (1.0 - sunward));
    let dusk = vec3f(0.15, 0.125, 0.19) + vec3f(0.3, 0.035, -0.07) * square * square + vec3f(0.6, 0.14, -0.03) * near_sun;
    return mix(dusk, vec3f(0.72, 0.72, 0.76) + vec3f(0.7, 0.4, 0.05) * square, frame().sea);
}

// From scene light to display light, both linear. Shadows pass unchanged, and highlights pale as on film.
fn tone_map(light: vec3f) -> vec3f {
    let spilled = light + 0.035 * max(light.r - 1.0, 0.0);
    return spilled * inverseSqrt(1.0 + spilled * spilled);
}
