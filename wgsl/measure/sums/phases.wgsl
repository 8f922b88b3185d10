// The circular mean, which is the reference in a periodic box. Twin of Space.unwrapped.
fn terms(id: u32) -> mat4x4f {
    let phase = 2.0 * PI * (position_of(id) / box - 0.5);
    let turns = transpose(mat3x2f(cos_sin(phase.x), cos_sin(phase.y), cos_sin(phase.z)));
    return mat4x4f(vec4f(turns[0], 0.0), vec4f(turns[1], 0.0), vec4f(), vec4f());
}

fn combined(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return a + b;
}

fn store_total(total: mat4x4f) {
    let phase = vec3f(angle_of(total[1].x, total[0].x), angle_of(total[1].y, total[0].y), angle_of(total[1].z, total[0].z));
    let middle = box * (phase / (2.0 * PI) + 0.5);
    // Counted from the first reference, so that a flat flock's z, and birds on one point, stay exact.
    let shift = separation(reference, middle);
    reductions[replica].reference = reference + select(shift, vec3f(), abs(shift) < 1e-5 * box);
}
