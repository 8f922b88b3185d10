// The search of one thread for one bird. The importer supplies fn walk_ball(grid: Grid, ball: Ball).
#import neighbourhood/nearest
#import top_k

// Whether the k nearest that the walk meets are within `widest`, with no tie. A bird met twice ties with itself.
fn found_alone(grid: Grid, guess: f32, widest: f32) -> bool {
    let reach = flock.params.neighbours.reach;
    // Beyond a million rows from the origin, f32 hardly tells them apart.
    if guess > widest || any(abs(sight.position * grid.scale) > vec3f(1e6)) {
        return false;
    }
    var radius = guess;
    var found = false;
    loop {
        clear_nearest(flock.params.neighbours.k, reach * reach);
        let ball = ball_around(grid, sight.position, radius);
        walk_ball(grid, ball);
        found = kth_square() <= ball.square || radius >= reach;
        // If k birds were seen, the farthest of them bounds the answer.
        radius = min(min(sqrt(kth_square()) * 1.00001, GROWTH * radius), reach);
        if found || radius > widest {
            break;
        }
    }
    return found && !nearest_tied();
}
