from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule


@dataclass(frozen=True)
class Repulsion(Rule):
    """−wr Σ r̂ᵢⱼ over the neighbours nearer than r_r."""

    section = "separation"
    wgsl = "physics/rules/repulsion"

    weight: float = parameter(0.3, "", "wr: steer away from close birds", limits=(0, 100), slider=(0, 2))
    radius: float = parameter(1.1, "m", "r_r: how close is too close", limits=(0, 100), slider=(0, 3))

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return np.where(other.distance[:, None] < self.radius, other.direction, 0.0)

    def steer(self, me: Birds, total: Array) -> Array:
        return -self.weight * total
