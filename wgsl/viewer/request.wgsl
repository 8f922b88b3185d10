// What viewer/camera_targets.py asks about.
#import lib/bird_pass
#import lib/read/flights
#import read/places

struct Request {
    start: vec3f,  // of a line of sight
    lead: f32,     // s
    ray: vec3f,
    bird: u32,     // an id
    reach: f32,    // m that the line may miss a bird by
    spread: f32,   // and more for each metre along it
}

@bind var<uniform> request: Request;

fn velocity_of(slot: u32) -> vec3f {
    let flight = load_flights(slot);
    return flight.xyz * flight.w;
}

// Where the bird is drawn.
fn shown_position(slot: u32) -> vec3f {
    return flock.origin + position_of(load_places(slot)) + request.lead * velocity_of(slot);
}
