// With all pairs there is nothing to search for, so birds stay in id order.
fn slot_in_cell(entry: u32, id: u32, rank: u32) -> u32 {
    return first_slot() + id;
}
