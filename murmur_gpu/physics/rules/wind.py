from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import Vector, parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule


@dataclass(frozen=True)
class Wind(Rule):
    """The same acceleration for every bird."""

    section = "wind"
    wgsl = "physics/rules/wind"

    force: Vector = parameter((0.0, 0.0, 0.0), "m/s²", "the wind's push", limits=(-1e4, 1e4), slider=(-5, 5))

    def steer(self, me: Birds, total: Array) -> Array:
        return np.broadcast_to(self.force, me.position.shape)
