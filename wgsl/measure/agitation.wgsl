// Each bird's angle from the mean heading, or -1 if it is at rest. Twin of `agitation`.
#import measure/snapshot

@bind var<storage, read_write> angles: array<f32>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    enter_snapshot(group.z);
    for (var id = group.x * GROUP + thread; id < plan.birds; id += stride()) {
        let flight = flight_of(id);
        let sine = length(cross(flight.xyz, mean_heading));
        angles[row_of(id)] = select(-1.0, angle_of(sine, dot(flight.xyz, mean_heading)), flight.w > 0.0);
    }
}
