// Match the neighbours' velocity across the heading, and their speed along it. Farther ones count more.
const USUAL_RANGE = 2.5;
const MOST_GAIN = 2.0;

fn pair(p: Params, me: Bird, other: Neighbour) -> vec4f {
    let course = other.velocity + me.heading * (other.speed - me.speed - dot(other.velocity, me.heading));
    return vec4f(course, 1.0) * (other.distance * other.distance);
}

fn steer(p: Params, me: Bird, total: vec4f) -> vec3f {
    let gain = min(pow(max(me.range, TINY) / USUAL_RANGE, p.urgency), MOST_GAIN);
    return total.xyz * (p.weight * gain / max(total.w, TINY));
}
