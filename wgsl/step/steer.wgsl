// Steer and move each bird from the old state, and count it into the next grid.
#import lib/bird_pass
#import step/bird_step

fn visit_bird(slot: u32) {
    begin_bird(slot);
    meet_neighbours(flock.previous_grid, slot);
    move_bird(slot);
}

fn neighbour_flight(slot: u32) -> vec4f {
    return load_flights(slot);
}
