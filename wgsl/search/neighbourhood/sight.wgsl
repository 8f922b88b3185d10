// Whom one bird can see. Twin of Neighbourhood._sees.
#import lib/flock
#import lib/vectors
#import read/places
#import lib/read/flights

struct Sight {
    slot: u32,
    position: vec3f,
    heading: vec3f,
    cone: f32,  // the cosine of the half angle, squared with its sign
}

var<private> sight: Sight;

fn look_from(slot: u32) {
    let cosine = flock.params.neighbours.cone_cosine;
    sight = Sight(slot, position_of(load_places(slot)), load_flights(slot).xyz, cosine * abs(cosine));
}

// The squared distance of another bird, or FAR for the bird itself and for one outside the view cone.
fn seen_square(slot: u32, offset: vec3f) -> f32 {
    let square = exact_dot(offset, offset);
    let ahead = exact_dot(offset, sight.heading);
    return select(FAR, square, (slot != sight.slot) & (!VIEW_CONE || ahead * abs(ahead) >= sight.cone * square));
}
