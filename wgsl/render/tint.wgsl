// A bird's colour, from the number and the palette of render/colouring.py.
#import bird_number
#import render/frame

@bind var<storage, read> bird_labels: array<u32>;

fn bird_label(id: u32) -> u32 {
    return bird_labels[min(id, arrayLength(&bird_labels) - 1u)];
}

// In display light. Alpha says how much of the bird's own colour it hides.
fn bird_tint(slot: u32, id: u32, flight: vec4f) -> vec4f {
    let span = frame().colour_range;
    let share = (bird_number(slot, id, flight) - span.x) / (span.y - span.x);
    let along = f32(PALETTE_STEPS) * select(saturate(share), fract(share), frame().colours_wrap != 0u);
    let below = min(u32(along), PALETTE_STEPS - 1u);
    return mix(frames.palette[below], frames.palette[below + 1u], along - f32(below));
}
