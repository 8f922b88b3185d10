// Every bird within the radius. The importer supplies fn meet(slot: u32, place: vec4u, offset: vec3f).
#import search/grid/walk
#import search/neighbourhood/sight

const MEET_ONCE = true;

var<private> radius_square: f32;

fn meet_neighbours(grid: Grid, slot: u32) {
    look_from(slot);
    let ball = ball_around(grid, sight.position, flock.params.neighbours.reach);
    radius_square = ball.square;
    walk_ball(grid, ball);
    report_cut_loops();
}

fn candidate(slot: u32, place: vec4u) {
    let offset = separation(sight.position, position_of(place));
    if seen_square(slot, offset) <= radius_square {
        meet(slot, place, offset);
    }
}

fn neighbour_range(farthest: f32) -> f32 {
    return flock.params.neighbours.reach;
}
