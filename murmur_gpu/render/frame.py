"""The uniform block that every drawing shader reads; wgsl/render/frame.wgsl declares it."""

from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.state import MAX_PREDATORS
from murmur_gpu.render.bird import Bird
from murmur_gpu.render.camera import Camera
from murmur_gpu.render.landscape import stack_height
from murmur_gpu.render.look import COLOUR_MODES, MAX_PILLARS, PREDATOR_SPANS, QUALITIES, Look
from murmur_gpu.render.sky import sky_tick

CLOCK_PERIOD = 240.0  # s; every animation repeats a whole number of times in it, so f32 never runs out
_FIRST_PILLAR = 2 * 12  # after two slots of 12 rows
_FIRST_PREDATOR = _FIRST_PILLAR + MAX_PILLARS
FRAME_BYTES = 16 * (_FIRST_PREDATOR + MAX_PREDATORS)


@dataclass(frozen=True)
class FrameUniforms:
    """One picture's values."""

    camera: Camera
    look: Look
    bird: Bird
    birds: int
    time: float
    lead: float
    size: tuple[int, int]
    mirror_size: tuple[int, int]

    def pack(self) -> tuple[bytes, bytes]:
        """The block for the direct view, and the one for its reflection."""
        camera, look, quality = self.camera, self.look, QUALITIES[self.look.quality]
        right, up, forward = camera.axes().tolist()
        pillars = look.pillars if look.scene == "sea" else ()
        scale = look.speed_range if look.colour == "speed" else look.neighbour_range
        outlined = look.boundary == "periodic" or (look.boundary == "walls" and bool(camera.view_height))
        predator_span = PREDATOR_SPANS[look.predator] * look.life_size * look.bird_scale
        rows = np.zeros((FRAME_BYTES // 16, 4), np.float32)
        rows[:12] = [
            (*camera.eye, self.time % CLOCK_PERIOD / CLOCK_PERIOD),
            (*right, self.lead),
            (*up, camera.view_height is not None),
            (*forward, 0),
            (*camera.half_extent(self.size), scale[0], max(scale[1], scale[0] + 1e-3)),
            (*self.size, *self.mirror_size),
            self.bird.areas,
            (*self.bird.albedo, look.wingspan),
            (quality.speck_limit, quality.fine_limit, predator_span, quality.sky_period),
            (look.scene == "sea", stack_height(look), look.lift, sky_tick(self.time, quality)),
            (*look.box, outlined),
            (0, 0, 0, 0),
        ]
        rows[11].view(np.uint32)[:3] = (self.birds, COLOUR_MODES.index(look.colour), len(pillars))
        rows[_FIRST_PILLAR : _FIRST_PILLAR + len(pillars), :3] = np.reshape(pillars, (-1, 3))
        for rank, acceleration in enumerate(look.predator_accelerations):
            rows[_FIRST_PREDATOR + rank, :3] = acceleration
        direct = rows.tobytes()
        rows[3, 3] = 1
        return direct, rows.tobytes()
