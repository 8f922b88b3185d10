// A start that has WGSL: from a fresh upload, put the birds into the moved tables as export.wgsl does.
#import lib/bird_pass
#import step/bird
#import starting
#import write/moved_places

fn visit_bird(slot: u32) {
    enter_world(0u);
    var bird = enter_individual(slot);
    bird.key = bird_key(~world.seed, bird.id);  // as `start_keys` in physics/random.py
    let placement = placed(bird);
    bird.position = placement.position;
    bird.heading = placement.heading;
    bird.speed = placement.speed;
    bird.velocity = placement.heading * placement.speed;
    store_moved_places(slot, vec4u(bitcast<vec3u>(bird.position), bird.id));
    store_moved_motion(2u * slot, bitcast<vec4u>(vec4f(bird.heading, bird.speed)));
    store_moved_motion(2u * slot + 1u, vec4u());
    store_fields(with_first_fields(bird), slot);
}
