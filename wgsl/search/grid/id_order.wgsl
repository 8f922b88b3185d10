// Birds lie in a cell by id, so that sums over a walk of the grid round alike in every run.
@bind var<storage, read> cell_list: array<u32>;

fn slot_in_cell(entry: u32, id: u32, rank: u32) -> u32 {
    let start = start_of(entry);
    let end = start_after(entry, 1u);
    var slot = start;
    for (var index = start; index < end; index++) {
        slot += u32(cell_list[index] < id);
    }
    report_cut_loops();
    return slot;
}
