from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import Vector, parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.vectors import unit


@dataclass(frozen=True)
class Goal(Rule):
    """ω ĝ: a preferred direction. Every model has it, with weight 0 unless that is set."""

    section = "goal"
    wgsl = "physics/rules/goal"

    weight: float = parameter(
        0.0,
        "",
        "ω: the pull along `direction`, in the unit of the other rules",
        limits=(0, 1e4),
        slider=(0, 3),
    )
    direction: Vector = parameter(
        (1.0, 0.0, 0.0), "", "the preferred direction, of any length", slider=(-1, 1)
    )

    def steer(self, me: Birds, total: Array) -> Array:
        pull = self.weight * unit(me.world.space.flattened(np.array(self.direction)))
        return np.broadcast_to(pull, me.position.shape)
