// A number for each bird, by id: its group or one of its fields, as `label` chooses.
#import lib/bird_pass
#import physics/contract
#import individual
#import label
#import read/places
#import write/moved_motion

@bind var<storage, read_write> labels: array<f32>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = enter_bird(group, thread);
    if slot == NOBODY {
        return;
    }
    var me: Bird;
    me.id = load_places(slot).w;
    me.group = group_of(me.id);
    labels[first_slot() + me.id] = label(bird_with_fields(me, slot));
}
