// Where the birds of each entry of the replica's table lie.
#import search/grid/cells
#import read_words/starts

fn start_of(entry: u32) -> u32 {
    return word_of_starts(first_entry() + entry);
}

// The end of a run of entries. One that passes the table's end goes on from its beginning, and counts its
// slots on from the replica's last.
fn start_after(entry: u32, entries: u32) -> u32 {
    let after = entry + entries;
    return start_of(after & (sizes.cells - 1u)) + select(0u, sizes.birds, after >= sizes.cells);
}
