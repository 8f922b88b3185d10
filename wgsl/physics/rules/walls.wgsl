// In a walled space: an inward push near each face, and a bounce if that is not enough.
const CLEARANCE = 1e-5;

fn steer(p: Params, me: Bird) -> vec3f {
    if !WALLED {
        return vec3f();
    }
    let place = me.position + world.origin;
    return p.weight * (saturate(1.0 - place / p.margin) - saturate(1.0 - (world.box - place) / p.margin));
}

fn confine(p: Params, pose: Pose) -> Pose {
    if !WALLED {
        return pose;
    }
    let low = world.box * CLEARANCE - world.origin;
    let high = world.box * (1.0 - CLEARANCE) - world.origin;
    let inside = flattened(clamp(pose.position, low, high));
    let leaving = (inside - pose.position) * pose.heading < vec3f();
    return Pose(inside, select(pose.heading, -pose.heading, leaving));
}
