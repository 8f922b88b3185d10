// The bird farthest from the one last found, at first from the centroid. A few turns find a long pair.
fn terms(id: u32) -> mat4x4f {
    let r = offset_of(id);
    return mat4x4f(vec4f(r, distance(r, reductions[replica].extreme)), vec4f(), vec4f(), vec4f());
}

fn combined(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(select(a[0], b[0], b[0].w > a[0].w), vec4f(), vec4f(), vec4f());
}

fn store_total(total: mat4x4f) {
    let record = &reductions[replica];
    record.extreme = total[0].xyz;
    record.first_diameter = total[0].w;
    atomicStore(&record.diameter, bitcast<u32>(total[0].w));
    atomicStore(&record.candidate_count, 0u);
}
