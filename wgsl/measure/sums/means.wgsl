// The centroid, Φ, the mean velocity and speed, and the number of links.
// Links are summed less a whole number a bird, so that f32 counts those of millions of birds exactly.
@bind var<storage, read> neighbour_counts: array<u32>;

fn usual_count() -> f32 {
    return f32(neighbour_counts[row_of(0u)]);
}

fn terms(id: u32) -> mat4x4f {
    let flight = flight_of(id);
    let offset = separation(reference, position_of(id));
    let at_seam = PERIODIC && any(abs(offset) > SEAM * box);
    return mat4x4f(
        vec4f(offset, f32(neighbour_counts[row_of(id)]) - usual_count()),
        vec4f(flight.xyz, 1.0) * f32(flight.w > 0.0),
        vec4f(flight.xyz * flight.w, flight.w),
        vec4f(flight.w, f32(load_snapshot_places(row_of(id)).w < 0.0), f32(at_seam), 0.0),
    );
}

fn combined(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(a[0] + b[0], a[1] + b[1], a[2] + b[2], vec4f(max(a[3].xy, b[3].xy), a[3].zw + b[3].zw));
}

fn store_total(total: mat4x4f) {
    let record = &reductions[replica];
    let birds = f32(plan.birds);
    record.mean_offset = total[0].xyz / birds;
    record.links = total[0].w;
    record.usual_links = usual_count();
    record.mean_heading = total[1].xyz / max(total[1].w, 1.0);
    record.moving = total[1].w;
    record.mean_velocity = total[2].xyz / birds;
    record.mean_speed = total[2].w / birds;
    record.fastest = total[3].x;
    record.unsure = total[3].y;
    record.at_seam = total[3].z;
}
