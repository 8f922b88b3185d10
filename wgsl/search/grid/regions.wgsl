// Regions are a second, coarse grid, for a flock in which many birds are far sparser than the cells suit.
// Birds are not sorted into them. A region lists its sparse birds and a few more, and keeps only the box round
// the rest, its crowd. Regions share entries of a table as cells do, and an entry is three words of `marks`.
#import search/grid/cells
#import search/grid/marks

const HEAD = 0u;      // slot + 1 of the list's first bird, whose row of moved_motion has its position and the next
const CROWD = 1u;     // a bit for each slice along each axis that holds one of the crowd, and the region's tag
const ARRIVALS = 2u;  // birds that are not sparse, counted until there are too many to list

const SLICES = 6u;

fn has_regions() -> bool {
    return flock.region_width > 0.0;
}

fn region_grid() -> Grid {
    var regions = scattered_grid(flattened(vec3f(1.0 / max(flock.region_width, LEAST_ROW))), sizes.cells / CELLS_A_REGION);
    if PERIODIC {
        regions.count = vec3i(clamp(round(flock.params.space.box * regions.scale), vec3f(1.0), vec3f(65536.0)));
        regions.scale = flattened(vec3f(regions.count) / flock.params.space.box);
    }
    return regions;
}

fn first_word_of(regions: Grid, region: vec3i) -> u32 {
    let entry = entry_of(regions, region) & (sizes.cells / CELLS_A_REGION - 1u);
    return first_region_word() + 3u * (first_entry() / CELLS_A_REGION + entry);
}

// Seven bits and their complement. A crowd's word has all of its own region's tag, and seldom all of another's.
fn tag_of(region: vec3i) -> u32 {
    let bits = dot(bitcast<vec3u>(region), vec3u(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du)) >> 25u;
    return (bits | (~bits << 7u)) << (3u * SLICES);
}

// What one bird adds to its region's crowd.
fn crowd_bits(regions: Grid, region: vec3i, position: vec3f) -> u32 {
    let slice = clamp((position * regions.scale - vec3f(region)) * f32(SLICES), vec3f(), vec3f(f32(SLICES - 1u)));
    let bits = vec3u(1u) << (vec3u(slice) + vec3u(0u, 1u, 2u) * SLICES);
    return bits.x | bits.y | bits.z | tag_of(region);
}

// The box round a crowd, in regions from its region's corner: its low corner, and its high one.
fn crowd_box(crowd: u32) -> mat2x3f {
    let slices = (vec3u(crowd) >> (vec3u(0u, 1u, 2u) * SLICES)) & vec3u((1u << SLICES) - 1u);
    return mat2x3f(vec3f(firstTrailingBit(slices)), vec3f(firstLeadingBit(slices) + 1u)) * (1.0 / f32(SLICES));
}
