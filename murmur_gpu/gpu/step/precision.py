"""Refusing a step so short that f32 positions would round it away."""

import math
from collections.abc import Sequence

import numpy as np

from murmur_gpu.core.state import ORIGIN_STEP
from murmur_gpu.errors import InputError
from murmur_gpu.models.model import Model

_SPACINGS_A_STEP = 50  # rounding takes up to half of one, so 1 % of the step
_BIRD_SPACING = 2.0  # m; for the size of a flock that no box bounds


def check_resolved(models: Sequence[Model], birds: int) -> None:
    for model in dict.fromkeys(models):
        extent, dt = _extent(model, birds), model.clock.dt
        spacing = 2.0 ** (math.ceil(math.log2(extent)) - 1) * float(np.finfo(np.float32).eps)
        speeds = {"a bird": model.motion.cruising_speed, "the predator": model.predator.hunting_speed}
        for group in model.groups:
            speeds[f"a bird of {group.name}"] = group.applied_to(model.motion).cruising_speed
        for who, speed in speeds.items():
            if speed and dt < (least := _SPACINGS_A_STEP * spacing / speed):
                raise InputError(
                    f"dt = {dt:g} s moves {who} {speed * dt:.2g} m a step, and across {extent:.3g} m the GPU "
                    f"rounds positions to {spacing:.2g} m; at {speed:g} m/s dt must be at least "
                    f"{_rounded_up(least):g} s, or use engine 'numpy'"
                )


def _extent(model: Model, birds: int) -> float:
    """The largest coordinate, m. Outside a periodic box the origin trails the flock by up to two steps."""
    space = model.space
    box = max(space.box[: space.dim])
    flock: float = 2 * ORIGIN_STEP + _BIRD_SPACING * birds ** (1 / space.dim)
    return box if space.periodic else min(flock, box) if space.walled else flock


def _rounded_up(value: float) -> float:
    """To two digits."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return (math.floor(value / unit) + 1) * unit
