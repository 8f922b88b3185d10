// The colour modes, in display light. Alpha says how much of the plumage a tint hides.
#import render/frame

fn hue_wheel(turns: f32) -> vec3f {
    let root = 0.52 + 0.45 * cos(FULL_TURN * (turns - vec3f(0.0, 1.0, 2.0) / 3.0));
    return root * root;
}

// Indigo through teal to yellow: it brightens steadily, so it reads without colour vision.
fn colour_scale(value: f32) -> vec3f {
    let along = 2.0 * saturate((value - frame().colour_range.x) / (frame().colour_range.y - frame().colour_range.x));
    let lower = mix(vec3f(0.2, 0.02, 0.4), vec3f(0.05, 0.58, 0.55), min(along, 1.0));
    let root = mix(lower, vec3f(1.0, 0.92, 0.1), max(along - 1.0, 0.0));
    return root * root;
}

fn bird_tint(flight: vec4f, mean_heading: vec3f, label: u32) -> vec4f {
    switch frame().colour_mode {
        case TINT_AGITATION: {  // from about 15° off the flock's heading, and full at 45°
            return vec4f(0.9, 0.1, 0.0, smoothstep(0.26, 0.77, distance(flight.xyz, mean_heading)));
        }
        case TINT_HEADING: {
            return vec4f(hue_wheel(atan2(flight.y, flight.x + 1e-9) / FULL_TURN), 1.0);
        }
        case TINT_SPEED: {
            return vec4f(colour_scale(flight.w), 1.0);
        }
        case TINT_NEIGHBOURS: {
            return vec4f(colour_scale(f32(label)), 1.0);
        }
        case TINT_CLUSTER: {  // steps of the golden ratio keep near labels apart
            return vec4f(hue_wheel(f32((label * 0x9e3779b9u) >> 16u) / 65536.0), 1.0);
        }
        default: {
            return vec4f(0.0);
        }
    }
}
