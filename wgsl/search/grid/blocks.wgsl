// Blocks are cubes of cells. A hashed bit for each says whether it may hold a bird, which lets a straggler
// pass over empty space.
#import search/grid/cells

const BLOCK = vec3i(4 * THIN, 4, 4);

fn block_grid(grid: Grid) -> Grid {
    var blocks = scattered_grid(grid.scale / vec3f(BLOCK), sizes.cells);
    blocks.count = grid.count / BLOCK;
    return blocks;
}
