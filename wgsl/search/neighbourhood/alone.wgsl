// The search of one thread for one bird. The importer supplies fn walk_ball(grid: Grid, ball: Ball).
#import search/neighbourhood/nearest
#import top_k

const FOUND = 0u;    // the k nearest of the birds that the walk meets
const TOO_FAR = 1u;
const TIED = 2u;     // a bird met twice ties with itself

fn search_alone(grid: Grid, guess: f32, widest: f32) -> u32 {
    let reach = flock.params.neighbours.reach;
    // Beyond a million rows from the origin, f32 hardly tells them apart.
    if guess > widest || any(abs(sight.position * grid.scale) > vec3f(1e6)) {
        return TOO_FAR;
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
    return select(TOO_FAR, select(FOUND, TIED, nearest_tied()), found);
}
