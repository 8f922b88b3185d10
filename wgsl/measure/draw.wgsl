// Which pairs, and which fluctuation, C(r) is being tallied for.
#import measure/snapshot

struct Draw {
    first: u32,
    count: u32,
    exact: u32,
    kind: u32,  // heading, velocity or speed
}

@bind var<uniform> draw: Draw;

fn takes_part(flight: vec4f) -> bool {
    return draw.kind != 0u || flight.w > 0.0;
}

fn fluctuation(flight: vec4f) -> vec3f {
    let u = fluctuations(flight);
    return select(select(u[2], u[1], draw.kind == 1u), u[0], draw.kind == 0u);
}
