// What viewer/camera_targets.py reads back. Positions count from `origin`; their w is 1 if the flier is there.

struct Flier {
    position: vec4f,
    velocity: vec4f,  // a bird's w is its number of neighbours
}

struct CameraTargets {
    origin: vec4f,
    predators: array<Flier, MAX_PREDATORS>,
    bird: Flier,
    probes: array<vec4f>,
}

@bind var<storage, read_write> targets: CameraTargets;
