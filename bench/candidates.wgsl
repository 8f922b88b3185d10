// How many birds each one's own thread meets in its first walk of the grid.
#import lib/bird_pass
#import search/grid/walk
#import search/grid/guess

@bind var<storage, read_write> met: array<u32>;

const MEET_ONCE = false;

var<private> count: u32;

fn visit_bird(slot: u32) {
    let radius = first_radius(flock.grid, slot);
    if KEPT == 0u || radius <= widest_radius(flock.grid) {
        walk_ball(flock.grid, ball_around(flock.grid, position_of(load_places(slot)), radius));
    }
    met[slot] = count;
}

fn candidate(slot: u32, place: vec4u) {
    count += 1u;
}
