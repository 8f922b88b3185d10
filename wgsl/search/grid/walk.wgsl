// Meeting every bird in the cells that a ball touches, and some others.
// The importer supplies fn candidate(slot: u32, place: vec4u), and const MEET_ONCE: whether to guard against
// meeting a bird again through another row that shares its table entry.
//
// Loops test at their ends, since a software adapter runs a whole masked turn to leave from the top.
#import search/grid/ball
#import search/grid/starts
#import read/places

fn walk_ball(grid: Grid, ball: Ball) {
    var row = ball.low.yz;
    loop {
        walk_row(grid, row, span_in_row(grid, ball, row));
        row = next_row(ball, row);
        if row.y > ball.high.z {
            break;
        }
    }
}

fn walk_row(grid: Grid, row: vec2i, span: vec2i) {
    let y = wrapped_cell(row.x, grid.count.y);
    let z = wrapped_cell(row.y, grid.count.z);
    var x = wrapped_cell(span.x, grid.count.x);
    var cells = span.y - span.x + 1;
    if !PERIODIC {
        walk_run(grid, vec3i(x, y, z), u32(cells));
        return;
    }
    loop {  // twice for a span that crosses a face
        let run = min(cells, grid.count.x - x);
        walk_run(grid, vec3i(x, y, z), u32(run));
        cells -= run;
        x = 0;
        if cells == 0 {
            break;
        }
    }
}

fn walk_run(grid: Grid, first: vec3i, cells: u32) {
    let entry = entry_of(grid, first);
    let end = start_after(entry, min(cells, sizes.cells));
    let last_slot = first_slot() + sizes.birds - 1u;
    var index = start_of(entry);
    if index == end {
        return;
    }
    loop {
        let slot = select(index, index - sizes.birds, index > last_slot);
        let place = load_places(slot);
        if !MEET_ONCE || all(cell_of(grid, position_of(place)).yz == first.yz) {
            candidate(slot, place);
        }
        index++;
        if index >= end {
            break;
        }
    }
}
