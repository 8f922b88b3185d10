"""Whole frames, offscreen: a step, the live measurements and the drawing."""

import math
import time
from dataclasses import replace
from typing import NamedTuple

from murmur_gpu.bench.flocks import fly
from murmur_gpu.bench.results import Row
from murmur_gpu.bench.submission import SwapChain
from murmur_gpu.bench.timing import spread
from murmur_gpu.gpu.runtime.device import is_software, shared_device
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.render import Look
from murmur_gpu.render.textures import canvas
from murmur_gpu.viewer.controller import Controller
from murmur_gpu.viewer.gauges import Gauges
from murmur_gpu.viewer.staging import lively
from murmur_gpu.viewer.view import View

_FRAMES_A_SAMPLE = 30  # a whole cycle of the gauges' readings


class Shot(NamedTuple):
    birds: int
    size: tuple[int, int]  # pixels
    quality: str
    camera: str = "ground"
    colour: str = "plumage"


def usual_shot() -> Shot:
    """The default flock, drawn as suits this adapter."""
    if is_software(shared_device()):
        return Shot(24_000, (1280, 720), "low")
    return Shot(24_000, (1920, 1080), "high")


def frame_row(shot: Shot, steps_before: int = 100, samples: int = 3, seconds: float = math.inf) -> Row:
    """Each frame takes a step, which is real time at 60 fps and more than that above it.

    The flight, the warm-up and each sample are cut short at an equal share of `seconds`.
    """
    birds, (width, height), quality, camera, colour = shot
    device, controller = shared_device(), Controller(replace(lively(PRESETS["starling"]), birds=birds))
    view, gauges = View(controller, Look(quality=quality, colour=colour), camera=camera), Gauges(controller)
    picture = canvas(device, shot.size, "bgra8unorm-srgb")
    share = seconds / (samples + 2)
    fly(controller.simulation, steps_before, share)

    def frames_a_second() -> float:
        start, chain, frames = time.perf_counter(), SwapChain(device), 0
        while not frames or (frames < _FRAMES_A_SAMPLE and time.perf_counter() < start + share):
            with queue_of(device).batch():
                controller.simulation.step()
                gauges.update(1 / 60)
                view.aim(width / height, 1 / 60)
                view.draw(picture)
            chain.present()
            frames += 1
        controller.simulation.wait()
        return frames / (time.perf_counter() - start)

    frames_a_second()  # compiles
    return {
        "name": f"{birds:,} birds, {width} × {height}, {quality}, {camera}, {colour}",
        "fps": spread([frames_a_second() for _ in range(samples)]),
    }
