// The radius that a search begins with, and the widest that one thread should walk.
#import search/grid/blocks
#import lib/vectors
#import lib/read/spins

// A little past the last step's k-th distance.
fn first_radius(grid: Grid, slot: u32) -> f32 {
    let reach = flock.params.neighbours.reach;
    return select(reach, min(1.06 * load_spins(slot).w + 0.02 / grid.scale.y, reach), KEPT > 0u);
}

// Beyond three rows, one thread would hold up its whole workgroup.
fn widest_radius(grid: Grid) -> f32 {
    if PERIODIC {  // a box that is one block thin has narrow rows, but too few to matter
        let rows = select(grid.scale / vec3f(f32(THIN), 1.0, 1.0), vec3f(), grid.count == BLOCK);
        return 3.0 / max(max(rows.x, rows.y), max(rows.z, TINY));
    }
    return 3.0 / max(grid.scale.y, grid.scale.z);
}
