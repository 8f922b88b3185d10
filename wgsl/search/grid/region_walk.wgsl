// Meeting every listed bird in the regions that a ball touches, and learning how near any other bird may be.
// The importer supplies fn candidate(slot: u32, place: vec4u).
#import search/grid/ball
#import search/grid/regions
#import read/moved_motion

const MOST_MET = 384u;  // past this many, search_fallback.wgsl is quicker

var<private> crowd_square: f32;  // m²; every bird in the ball that has not been met is at least this far
var<private> met: u32;

fn begin_region_walks() {
    crowd_square = FAR;
    met = 0u;
}

fn walk_ball(regions: Grid, ball: Ball) {
    var row = ball.low.yz;
    loop {
        let span = span_in_row(regions, ball, row);
        for (var x = span.x; x <= span.y; x++) {
            visit(regions, ball, vec3i(x, row));
        }
        row = next_row(ball, row);
        if row.y > ball.high.z {
            break;
        }
    }
}

fn visit(regions: Grid, ball: Ball, image: vec3i) {
    let count = regions.count;
    let region = vec3i(wrapped_cell(image.x, count.x), wrapped_cell(image.y, count.y), wrapped_cell(image.z, count.z));
    let word = first_word_of(regions, region);
    let crowd = marks.words[word + CROWD];
    if (crowd & tag_of(region)) == tag_of(region) {
        let box = crowd_box(crowd);
        var apart = abs(vec3f(image) + 0.5 * (box[0] + box[1]) - ball.centre);
        if PERIODIC {
            apart = min(apart, abs(vec3f(count) - apart));
        }
        let gap = flattened(max(apart - 0.5 * (box[1] - box[0]) - ball.slack, vec3f()) * vec3f(1.0 / regions.scale.x, ball.size));
        crowd_square = min(crowd_square, dot(gap, gap) * 0.99999);
    }
    var next = marks.words[word + HEAD];
    while next != 0u && met < MOST_MET {
        let link = load_moved_motion(next - 1u);
        candidate(next - 1u, link);
        next = link.w;
        met++;
    }
    crowd_square = select(crowd_square, 0.0, next != 0u);
}
