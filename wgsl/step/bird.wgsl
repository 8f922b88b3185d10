// A bird as pieces see it, from the sorted tables.
#import physics/contract
#import individual
#import read/places
#import lib/read/flights
#import lib/read/spins
#import write/moved_motion

// From here on, `flock.params` are this bird's own.
fn enter_individual(slot: u32) -> Bird {
    let place = load_places(slot);
    let flight = load_flights(slot);
    take_own_params(place.w);
    var me: Bird;
    me.id = place.w;
    me.group = group_of(place.w);
    me.key = bird_key(world.seed, place.w);
    me.position = position_of(place) - flock.shift;
    me.heading = flight.xyz;
    me.speed = flight.w;
    me.velocity = flight.xyz * flight.w;
    me.spin = load_spins(slot).xyz;
    return bird_with_fields(me, slot);
}
