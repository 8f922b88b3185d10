// Choosing the next grid from the probes. Only speed depends on the choice.
#import brief/publish
#import grid/guess
#import grid/marks
#import lib/probes

@bind var<storage, read_write> section_totals: array<u32>;

alias Tally = u32;
alias Mark = u32;
@bind var<storage, read> marks: Marks;

const ROW_OVER_RANGE = 1.1;   // row width, in typical k-th distances
const GOLDEN_SECTION = 0.381966;

fn row_width() -> f32 {
    let reach = flock.params.neighbours.reach;
    if KEPT == 0u {
        return reach * 1.001;
    }
    // A flock with a sparse part takes wider rows, so that the part is not all stragglers.
    let wide = max(ROW_OVER_RANGE * probe_quantile(0.5).w, 0.5 * probe_quantile(0.9).w);
    return min(min(wide, 2.0 * probe_quantile(0.1).w), reach);
}

// Regions suit the probes that look too far for the grid. A flock with few such birds has none: width 0.
fn region_width(grid: Grid) -> f32 {
    let widest = widest_radius(grid);
    let far = probe_share_beyond(widest);
    let typical = select(2.0 * widest, probe_quantile(1.0 - 0.5 * far - 1e-3).w, far > 0.0);
    let needed = KEPT > 0u && (far > 0.03 || marks.loners > sizes.total / 128u);
    return select(0.0, 1.3 * typical, needed);
}

fn planned_grid() -> Grid {
    let entries = f32(sizes.cells);
    var grid: Grid;
    grid.scale = flattened(vec3f(f32(THIN), 1.0, 1.0) / max(row_width(), LEAST_ROW));
    if PERIODIC {  // whole blocks, and no row longer than the table
        let most = vec3f(entries / f32(BLOCK.x), 65536.0, 65536.0);
        let blocks = clamp(round(flock.params.space.box * grid.scale / vec3f(BLOCK)), vec3f(1.0), most);
        grid.count = vec3i(blocks) * BLOCK;
        grid.scale = flattened(vec3f(grid.count) / flock.params.space.box);
    }

    // The middle 80 % of an evenly filled ellipsoid covers 0.6 of each axis.
    var span = (probe_quantile(0.9) - probe_quantile(0.1)).xyz / 0.6 * grid.scale + vec3f(f32(2 * THIN), 2.0, 1.0);
    if PERIODIC {
        span = min(span, vec3f(grid.count));
    }
    span = ceil(min(span, vec3f(entries)));
    if span.x * span.y * span.z <= 2.0 * entries {  // the flock's box about fits the table
        grid.pitch_y = u32(span.x);
        grid.pitch_z = u32(span.x) * u32(span.y);
    } else {  // pitches that go into the table unevenly spread any shape over it
        // A box's rows must not overlap, or a bird at a face is met twice and goes to the slow search.
        let rows = floor(entries / min(span.x + f32(PERIODIC), 4.0 * sqrt(entries)));
        grid.pitch_y = u32(entries / (rows + GOLDEN_SECTION));
        grid.pitch_z = u32(entries * 0.754878);
    }
    return grid;
}

// Every thread of the replica's one workgroup calls this. Thread 0 then has a brief to publish.
fn plan_sort(thread: u32) {
    rank_probes(thread);
    if thread == 0u {
        flock.previous_grid = flock.grid;
        flock.grid = planned_grid();
        flock.region_width = region_width(flock.grid);
        flocks[replica].centre = probe_quantile(0.5).xyz;
    }
    if replica == 0u {
        for (var section = thread; section < arrayLength(&section_totals); section += MAX_PROBES) {
            section_totals[section] = 0u;
        }
    }
}
