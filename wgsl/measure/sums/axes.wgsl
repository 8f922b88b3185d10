// The covariance along the principal axes, and the bounding box.
// Along those axes f32 keeps a thin one beside a long one.
fn terms(id: u32) -> mat4x4f {
    let r = offset_of(id) * axes;
    return mat4x4f(vec4f(r * r, 0.0), vec4f(r * r.yzx, 0.0), vec4f(r, length(r)), vec4f(-r, 0.0));
}

fn combined(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(a[0] + b[0], a[1] + b[1], max(a[2], b[2]), max(a[3], b[3]));
}

fn store_total(total: mat4x4f) {
    let record = &reductions[replica];
    record.squares = total[0].xyz / f32(plan.birds);
    record.products = total[1].xyz / f32(plan.birds);
    record.high = total[2].xyz;
    record.radius = total[2].w;
    record.low = -total[3].xyz;
    record.extreme = vec3f();
}
