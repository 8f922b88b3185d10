// The sum of the distances to the nearest bird: as take_snapshot.wgsl found them, or failing that gaps.wgsl.
@bind var<storage, read> gaps: array<f32>;

fn terms(id: u32) -> mat4x4f {
    let copied = load_snapshot_places(row_of(id)).w;
    return mat4x4f(vec4f(select(copied, gaps[row_of(id)], copied < 0.0), vec3f()), vec4f(), vec4f(), vec4f());
}

fn combined(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return a + b;
}

fn store_total(total: mat4x4f) {
    reductions[replica].nearest = total[0].x;
}
