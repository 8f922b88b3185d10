from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import TINY, scaled


@dataclass(frozen=True)
class LinearSeparation(Rule):
    """−wS Σ (1 − d/rs) r̂ᵢⱼ over the neighbours nearer than rs."""

    section = "separation"
    wgsl = "physics/rules/linear_separation"

    weight: float = parameter(
        40.0, "m/s²", "wS: the push from a bird in contact", limits=(0, 1e4), slider=(0, 80)
    )
    radius: float = parameter(2.5, "m", "rs: the push fades to nothing here", limits=(0, 1e4), slider=(0, 6))

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return scaled(other.direction, np.maximum(self.radius - other.distance, 0))

    def steer(self, me: Birds, total: Array) -> Array:
        return -self.weight / max(self.radius, TINY) * total
