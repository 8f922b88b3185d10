// Second moments: the principal axes, milling, and the size of the fluctuations.
#import measure/keys

const SWEEPS = 6u;

fn terms(id: u32) -> mat4x4f {
    let r = offset_of(id);
    let flight = flight_of(id);
    let u = fluctuations(flight);
    let squares = vec3f(dot(u[0], u[0]), dot(u[1], u[1]), dot(u[2], u[2]));
    let turning = vec4f(cross(r, flight.xyz), length(r)) * f32(flight.w > 0.0);
    return mat4x4f(vec4f(r * r, squares.x), vec4f(r * r.yzx, squares.y), turning, vec4f(squares, squares.z));
}

fn combined(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(a[0] + b[0], a[1] + b[1], a[2] + b[2], vec4f(max(a[3].xyz, b[3].xyz), a[3].w + b[3].w));
}

fn store_total(total: mat4x4f) {
    let record = &reductions[replica];
    let birds = f32(plan.birds);
    record.turning = total[2].xyz;
    record.arms = total[2].w;
    record.variances = vec3f(total[0].w / max(record.moving, 1.0), total[1].w / birds, total[3].w / birds);
    record.largest = total[3].xyz;

    let trace = max(total[0].x + total[0].y + total[0].z, TINY * TINY);
    let d = total[0].xyz / trace;
    let p = total[1].xyz / trace;
    let frame = principal_axes(mat3x3f(d.x, p.x, p.z, p.x, d.y, p.y, p.z, p.y, d.z));
    record.axis_0 = frame[0];
    record.axis_1 = frame[1];
    record.axis_2 = frame[2];
    begin_selection(sqrt(trace / birds));
}

// Jacobi's method. Each turn clears the entry (0, 1) and then renumbers the axes. The longest comes first.
fn principal_axes(covariance: mat3x3f) -> mat3x3f {
    var a = covariance;
    var frame = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    for (var turn = 0u; turn < 3u * SWEEPS; turn++) {
        let half_gap = 0.5 * (a[0].x - a[1].y);
        let size = max(abs(half_gap) + length(vec2f(half_gap, a[0].y)), TINY);
        let tangent = select(a[0].y, -a[0].y, half_gap < 0.0) / size;
        let c = inverseSqrt(1.0 + tangent * tangent);
        let rotation = mat3x3f(-c * tangent, c, 0.0, 0.0, 0.0, 1.0, c, c * tangent, 0.0);
        a = transpose(rotation) * a * rotation;
        frame *= rotation;
    }
    frame = mat3x3f(normalize(frame[0]), normalize(frame[1]), normalize(frame[2]));
    if a[1].y > max(a[0].x, a[2].z) {
        return mat3x3f(frame[1], frame[2], frame[0]);
    }
    if a[2].z > a[0].x {
        return mat3x3f(frame[2], frame[0], frame[1]);
    }
    return frame;
}
