from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class CentroidCohesion(Rule):
    """wC (⟨rⱼ⟩ − rᵢ)."""

    section = "cohesion"
    wgsl = "physics/rules/centroid_cohesion"

    weight: float = parameter(
        0.2, "1/s²", "wC: spring towards the neighbours' centre", limits=(0, 100), slider=(0, 3)
    )

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return other.offset

    def steer(self, me: Birds, total: Array) -> Array:
        return scaled(total, self.weight / np.maximum(me.neighbours, 1))
