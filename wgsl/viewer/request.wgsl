// What viewer/camera_targets.py asks about, and where a bird is drawn.
#import lib/bird_pass
#import lib/read/flights
#import read/places
#import viewer/declarations

@bind var<uniform> request: Request;

fn velocity_of(slot: u32) -> vec3f {
    let flight = load_flights(slot);
    return flight.xyz * flight.w;
}

// Where the bird is drawn.
fn shown_position(slot: u32) -> vec3f {
    return flock.origin + position_of(load_places(slot)) + request.lead * velocity_of(slot);
}
