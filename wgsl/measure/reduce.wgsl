// Combining up to 16 numbers a bird in a fixed order.
// `sums` names a file in sums/, which supplies
//   fn terms(id: u32) -> mat4x4f
//   fn combined(a: mat4x4f, b: mat4x4f) -> mat4x4f     (zeros must leave the other as it is)
//   fn store_total(total: mat4x4f)                     (writes the reductions)
#import measure/snapshot
#import sums

@bind var<storage, read_write> partials: array<mat4x4f>;

// Few, and not matrices: Direct3D's compiler takes over a minute on a matrix for every thread.
const SHARES = GROUP / 4u;
var<workgroup> share_columns: array<vec4f, 4u * SHARES>;

// Of the first `threads` threads' own. The last of those left hand theirs to the first, until thread 0 has all.
// Read `threads` before any loop whose length varies by thread: after one, Direct3D's compiler takes even a
// uniform buffer to vary, and refuses the barriers.
fn combined_in_group(own: mat4x4f, thread: u32, threads: u32) -> mat4x4f {
    var total = own;
    for (var left = min(threads, GROUP); left > 1u; ) {
        let handed = min(left / 2u, SHARES);
        left -= handed;
        if thread >= left && thread < left + handed {
            let share = thread - left;
            share_columns[share] = total[0];
            share_columns[share + SHARES] = total[1];
            share_columns[share + 2u * SHARES] = total[2];
            share_columns[share + 3u * SHARES] = total[3];
        }
        workgroupBarrier();
        if thread < handed {
            total = combined(total, mat4x4f(
                share_columns[thread],
                share_columns[thread + SHARES],
                share_columns[thread + 2u * SHARES],
                share_columns[thread + 3u * SHARES],
            ));
        }
        workgroupBarrier();
    }
    return total;
}
