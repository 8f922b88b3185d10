// A bird's pose, and how its wings bend. Its own axes are x forward, y left and z up, in wingspans.
#import render/declarations

const WRIST = 0.22;

fn pose_axes(pose: Pose) -> mat3x3f {
    return mat3x3f(pose.forward.xyz, cross(pose.up.xyz, pose.forward.xyz), pose.up.xyz);
}

// The inner and outer angles. `beats` and `bouts` are whole numbers a clock period; `offsets` lie in 0 to 1.
fn wing_angles(clock: f32, beats: f32, bouts: f32, offsets: vec2f) -> vec2f {
    let phase = 6.2831853 * fract(beats * clock + offsets.x);
    let flapping = smoothstep(0.1, 0.17, abs(fract(bouts * clock + offsets.y) - 0.5));  // else it glides
    return mix(vec2f(0.14, -0.06), vec2f(0.12 + 0.7 * sin(phase), 0.95 * sin(phase - 0.7)), flapping);
}

// Where a point of the level-winged model goes.
fn flap(point: vec3f, pose: Pose) -> vec3f {
    let out = abs(point.y);
    let arm = clamp(out, SHOULDER, WRIST) - SHOULDER;
    let hand = max(out - WRIST, 0.0);
    let angles = vec2f(pose.forward.w, pose.up.w);
    let reach = min(out, SHOULDER) + dot(vec2f(arm, hand), cos(angles));
    return vec3f(point.x, sign(point.y) * reach, point.z + dot(vec2f(arm, hand), sin(angles)));
}

fn flap_normal(normal: vec3f, point: vec3f, pose: Pose) -> vec3f {
    let out = abs(point.y);
    let roll = sign(point.y) * select(pose.forward.w * step(SHOULDER, out), pose.up.w, out > WRIST);
    return vec3f(normal.x, mat2x2f(cos(roll), sin(roll), -sin(roll), cos(roll)) * normal.yz);
}
