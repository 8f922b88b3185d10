"""How flocks are flown for a scorecard. It is the same for every model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from murmur_gpu.core.params import dotted_values, whole_number
from murmur_gpu.errors import InputError
from murmur_gpu.interventions import checked_number
from murmur_gpu.models.scene import Scene

# Open air, and a ball far sparser than any real flock, so that shape and spacing are the model's own.
CONDITIONS = {
    "space.dim": 3,
    "space.boundary": "open",
    "leash.weight": 0,
    "pillars.count": 0,
    "wind.force": (0, 0, 0),
    "predator.mode": "off",
    "start.pattern": "cloud",
    "start.shape": (1, 1, 1),
    "start.density": 0.03,
    "start.order": 1,
}
CAMERA_INTERVAL = 0.1  # s
TURN_INTERVAL = 1 / 120  # s, at most

_LONGEST = 1e5  # s


class FlockBatch(NamedTuple):
    birds: int
    replicas: int
    turned: bool = False  # whether these flocks go on to be led through a turn


@dataclass(frozen=True)
class Protocol:
    batches: tuple[FlockBatch, ...]
    relax: float = 40.0  # s
    watch: float = 10.0  # s, filmed at 10 Hz
    snapshots: int = 25  # of each flock, spread through the film
    pairs: int = 1 << 16  # in a snapshot's C(r)
    calm: float = 0.3  # s filmed before the turn
    turn_angle: float = 45.0  # degrees
    turn_time: float = 0.5  # s
    leaders: float = 0.01  # share of the flock
    least_leaders: int = 8
    slowest_front: float = 10.0  # m/s; a turn is filmed until this would have crossed the flock
    longest_crossing: float = 15.0  # s; only a shattered flock needs more
    unjudged: tuple[int, ...] = ()  # rows that are only shown: these flocks are too small for their bands

    def __post_init__(self) -> None:
        checked_number("relax", self.relax, 0, _LONGEST)
        checked_number("watch", self.watch, CAMERA_INTERVAL, _LONGEST)  # a velocity needs two frames
        whole_number("snapshots", self.snapshots, 1, 2**31)

    def up_to(self, birds: int) -> Self:
        """With every size scaled so that the largest is `birds`."""
        factor = birds / max(batch.birds for batch in self.batches)
        return replace(
            self, batches=tuple(it._replace(birds=round(it.birds * factor)) for it in self.batches)
        )


FULL = Protocol(
    (
        FlockBatch(128, 16),
        FlockBatch(256, 12),
        FlockBatch(512, 8, turned=True),
        FlockBatch(1024, 6, turned=True),
        FlockBatch(2048, 6, turned=True),
        FlockBatch(4096, 6),
    )
)
QUICK = Protocol(
    (FlockBatch(128, 5), FlockBatch(256, 4), FlockBatch(512, 3, turned=True), FlockBatch(1024, 3)),
    watch=5.0,
    snapshots=16,
    pairs=1 << 15,
    unjudged=(6, 8),  # shape and γ(n) change with size
)


def conditions(scene: Scene, *changes: Mapping[str, object]) -> dict[str, object]:
    """Those of `CONDITIONS` that the scene's model has, after refusing `changes` to any."""
    for values in changes:
        if clash := dotted_values(values).keys() & CONDITIONS.keys():
            raise InputError(f"the scorecard sets {min(clash)} itself")
    return {name: value for name, value in CONDITIONS.items() if name in scene.model.declared()}


def pace(scene: Scene, dt: float, interval: float) -> tuple[float, int]:
    """A step that divides `dt`, and the steps to a frame of at most `interval`.

    The divisor suits the scene's own dt too, so a run with half that has half the step in every part.
    """
    step = dt / math.ceil(max(dt, scene.model.clock.dt) / interval - 1e-3)
    return step, math.floor(interval / step * (1 + 2e-3))  # 0.008334 s counts as 1/120
