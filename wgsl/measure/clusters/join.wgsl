// Join each bird's cluster to those of its neighbours.
#import measure/clusters/forest
#import neighbourhood

var<private> own_root: u32;

fn visit_bird(slot: u32) {
    own_root = load_places(slot).w;
    meet_neighbours(flock.grid, slot);
    report_cut_loops();
}

fn meet(slot: u32, place: vec4u, offset: vec3f) {
    var other = place.w;
    loop {
        let roots = vec2u(root_of(own_root), root_of(other));
        let higher = max(roots.x, roots.y);
        own_root = min(roots.x, roots.y);
        if higher == own_root {
            break;
        }
        // If another thread has just hung that root elsewhere, join that place too.
        other = atomicMin(&labels[first_slot() + higher], own_root);
        if other == higher {
            break;
        }
    }
}
