// Birds lie in a cell as they arrived. That varies between runs, but the k nearest are put in order anyway.
fn slot_in_cell(entry: u32, id: u32, rank: u32) -> u32 {
    return start_of(entry) + rank;
}
