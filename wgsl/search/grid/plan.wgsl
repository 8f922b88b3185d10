// Choosing the next grid from the probes. Only speed depends on the choice.
#import uniforms/publish
#import search/grid/guess
#import search/grid/marks
#import search/grid/probes

@bind var<storage, read_write> section_totals: array<u32>;

alias Tally = u32;
alias Mark = u32;
@bind var<storage, read> marks: Marks;

// Widths, in k-th distances: of a typical bird, of one in the densest tenth, and of one that looks too far.
const ROW_OVER_RANGE = 1.1;
const ROW_OVER_LEAST_RANGE = 3.4;
const REGION_OVER_RANGE = 1.3;
const ROWS_IN_REACH = 24.0;      // the most that a dense part may put within neighbours.max_distance
const LEAST_ROW_SPACING = 16.0;  // entries; more than a ball spans, so that it meets no bird twice
const GOLDEN_SECTION = 0.381966;

fn row_width() -> f32 {
    let reach = flock.params.neighbours.reach;
    if KEPT == 0u {
        return reach * 1.001;
    }
    // A sparse part widens the rows, as far as the densest part can bear. That part may even narrow them, but
    // not so far that a straggler would have too many to look through.
    let usual = ROW_OVER_RANGE * probe_quantile(0.5).w;
    let bearable = max(ROW_OVER_LEAST_RANGE * probe_quantile(0.1).w, min(usual, reach / ROWS_IN_REACH));
    return min(min(max(usual, 0.5 * probe_quantile(0.9).w), bearable), reach);
}

// Regions suit the probes that look too far for the grid, or a guess if the probes have missed such birds.
// There are none unless two probes are far, or the last search handed on 1 % of the batch.
fn region_width(grid: Grid) -> f32 {
    let widest = widest_radius(grid);
    let near = probes_within(widest);
    let far = sizes.probes - near;
    let typical = select(2.0 * widest, ranked_probe(min(near + far / 2u, sizes.probes - 1u)).w, far > 0u);
    let needed = KEPT > 0u && (far >= 2u || marks.queues.coarse > sizes.total / 100u);
    return select(0.0, REGION_OVER_RANGE * typical, needed);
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
    let row_spacing = entries / max(f32(grid.count.y) * f32(grid.count.z), 1.0);
    let layers = entries / (span.x * span.y);  // that the table holds before it wraps; a ball spans three or four
    if layers >= 0.5 * span.z && (DIM == 2u || layers >= min(span.z, 4.0)) {  // the flock's box about fits
        grid.pitch_y = u32(span.x);
        grid.pitch_z = u32(span.x) * u32(span.y);
    } else if PERIODIC && row_spacing >= LEAST_ROW_SPACING {  // a tube along x: its few rows begin far apart
        grid.pitch_y = u32(row_spacing);
        grid.pitch_z = u32(row_spacing) * u32(grid.count.y);
    } else {  // pitches that go into the table unevenly spread any shape over it
        // A box's rows must not overlap, or a bird at a face is met twice and goes to the slow search.
        let rows = floor(entries / min(span.x + f32(PERIODIC), 4.0 * sqrt(entries)));
        grid.pitch_y = u32(entries / (rows + GOLDEN_SECTION));
        grid.pitch_z = u32(entries * PLASTIC_SHARES.x);
    }
    return grid;
}

// Every thread of the replica's one workgroup calls this. Thread 0 then has uniforms to publish.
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
