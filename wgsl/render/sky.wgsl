// Bakes the panorama: clear air, the sun's glow, and two decks of cloud lit from the sun's side.
#import render/corners
#import render/daylight
#import render/filtering

@bind var noise: texture_2d_array<f32>;

const WIND_CIRCLE = 6.5;  // the radius that the clouds drift round, in heights of the deck

// When the strip was last due to be baked. The sky is thus the same whichever frames came before.
fn strip_time(across: f32) -> f32 {
    let strip = floor(across * f32(STRIPS));
    return (floor((frame().sky_tick - strip) / f32(STRIPS)) + strip / f32(STRIPS)) * frame().sky_period;
}

// The strip that fell due `age` ticks ago.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) age: u32) -> Screen {
    let strip = (u32(frame().sky_tick) - age) % STRIPS;
    let corner = square_corner(index);
    return screen_at(vec2f((f32(strip) + corner.x) / f32(STRIPS), corner.y));
}

// About normal, with deviation 1.
fn billow(place: vec2f) -> f32 {
    return (textureSample(noise, tiled, place, 0).x - 0.5) * 7.0;
}

fn clear_air(direction: vec3f, from_sun: f32) -> vec3f {
    let rise = direction.z;
    let sunward = exp(-0.55 * from_sun * from_sun);
    let low = mix(vec3f(0.42, 0.24, 0.28), vec3f(1.45, 0.42, 0.075), sunward);
    let middle = mix(vec3f(0.24, 0.26, 0.4), vec3f(0.92, 0.6, 0.36), sunward);
    let high = mix(vec3f(0.07, 0.12, 0.28), vec3f(0.12, 0.19, 0.35), sunward);
    let dusk = mix(mix(low, middle, smoothstep(-0.03, 0.26, rise)), high, smoothstep(0.08, 0.62, rise));
    let day = mix(vec3f(0.13, 0.3, 0.68), vec3f(0.6, 0.74, 0.92), exp(-4.0 * rise));
    let glow = vec3f(1.0, 0.45, 0.08) * exp(-7.0 * from_sun) + vec3f(4.0, 1.9, 0.4) * exp(-32.0 * from_sun);
    return mix(dusk, day, frame().sea) + glow;
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let direction = panorama_direction(screen.uv);
    let sun = sun_direction();
    let from_sun = distance(direction, sun);
    let sunward = exp(-1.1 * from_sun);
    let rise = direction.z;
    var light = clear_air(direction, from_sun);

    // The offset bends the decks down to the horizon, as the Earth's curve does.
    let veer = FULL_TURN * strip_time(screen.uv.x) / WIND_PERIOD;
    let deck = direction.xy / (rise + 0.07) + WIND_CIRCLE * vec2f(-sin(veer), 1.0 - cos(veer));
    let drawn_out = vec2f(0.9 * deck.x + 0.4 * deck.y, deck.y - 0.35 * deck.x);
    let dapple = billow(deck * 1.3 + 0.37);
    let grain = billow(deck * 0.31) + 0.4 * dapple;
    let cirrus = smoothstep(-1.0, 2.6, billow(drawn_out * vec2f(0.035, 0.13) + 0.6) + 0.35 * grain + 0.25 * dapple);
    let afterglow = mix(vec3f(0.5, 0.25, 0.3), vec3f(2.4, 0.95, 0.36), sunward) * (1.0 - 1.1 * min(rise, 0.6));
    light = mix(light, mix(afterglow, vec3f(1.1, 1.05, 1.0), frame().sea), 0.7 * cirrus);

    let place = deck * vec2f(0.036, 0.055) + vec2f(0.13, 0.42);
    let body = billow(place);
    let thickness = body + 0.24 * grain - 0.45;
    let lit = saturate(0.62 + 0.45 * (body - billow(place + sun.xy * 0.009)) - 0.3 * thickness - 0.09 * grain);
    let shadow = mix(vec3f(0.09, 0.09, 0.16) + vec3f(0.22, 0.06, 0.0) * sunward, vec3f(0.42, 0.47, 0.58), frame().sea);
    let rim = mix(vec3f(0.5, 0.22, 0.22) + vec3f(3.2, 0.95, 0.1) * sunward * sunward, vec3f(1.5, 1.3, 1.1), frame().sea);
    let cover = 0.92 * smoothstep(0.0, 0.9, thickness);
    light = mix(light, mix(shadow, rim, lit * lit), cover);

    light = mix(light, haze_light(direction), exp(-30.0 * rise));
    light += vec3f(14.0, 6.5, 1.6) * (1.0 - smoothstep(0.008, 0.014, from_sun)) * (1.0 - 0.6 * cover);
    return vec4f(light, 1.0);
}
