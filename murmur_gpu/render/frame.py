"""Filling the uniform block that every drawing shader reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from murmur_gpu.render.bird import Bird
from murmur_gpu.render.camera import Camera
from murmur_gpu.render.declarations import COLOUR_MODES, FRAME, FRAMES
from murmur_gpu.render.landscape import stack_height
from murmur_gpu.render.look import PREDATOR_SPANS, Look
from murmur_gpu.render.sky import sky_tick
from murmur_gpu.render.stage import Setup

CLOCK_PERIOD = 240.0  # s; every animation repeats a whole number of times in it, so f32 never runs out


def frame_uniforms(
    setup: Setup, camera: Camera, look: Look, bird: Bird, birds: int, time: float, lead: float
) -> NDArray[Any]:
    """A `FRAMES` record for the direct view."""
    right, up, forward = camera.axes()
    pillars = look.pillars if look.scene == "sea" else ()
    low, high = look.speed_range if look.colour == "speed" else look.neighbour_range
    frames = FRAMES.record()
    frames["slots"][0] = FRAME.record(
        eye=camera.eye,
        clock=time % CLOCK_PERIOD / CLOCK_PERIOD,
        right=right,
        lead=lead,
        up=up,
        orthographic=camera.view_height is not None,
        forward=forward,
        half_extent=camera.half_extent(setup.size),
        colour_range=(low, max(high, low + 1e-3)),
        size=setup.size,
        mirror_size=setup.mirror_size,
        areas=bird.areas,
        albedo=bird.albedo,
        wingspan=look.wingspan,
        predator_span=PREDATOR_SPANS[look.predator] * look.life_size * look.bird_scale,
        stack_height=stack_height(look),
        lift=look.lift,
        speck_limit=setup.quality.speck_limit,
        fine_limit=setup.quality.fine_limit,
        sky_period=setup.quality.sky_period,
        sky_tick=sky_tick(time, setup.quality),
        sea=look.scene == "sea",
        box=look.box,
        outlined=look.boundary == "periodic" or (look.boundary == "walls" and bool(camera.view_height)),
        birds=birds,
        colour_mode=COLOUR_MODES.index(look.colour),
        pillar_count=len(pillars),
    )
    for field, rows in (("pillars", pillars), ("predator_accelerations", look.predator_accelerations)):
        frames[field][: len(rows), :3] = np.reshape(rows, (-1, 3))
    return frames
