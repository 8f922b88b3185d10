// Which pairs, and which fluctuation, C(r) is being tallied for.
#import measure/snapshot

@bind var<uniform> draw: Draw;

fn takes_part(flight: vec4f) -> bool {
    return draw.kind != HEADING || flight.w > 0.0;
}

fn fluctuation(flight: vec4f) -> vec3f {
    let u = fluctuations(flight);
    return select(select(u[SPEED], u[VELOCITY], draw.kind == VELOCITY), u[HEADING], draw.kind == HEADING);
}
