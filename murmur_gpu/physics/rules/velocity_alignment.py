from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class VelocityAlignment(Rule):
    """wA (⟨vⱼ⟩ − vᵢ)."""

    section = "alignment"
    wgsl = "physics/rules/velocity_alignment"

    weight: float = parameter(
        3.5, "1/s", "wA: rate of matching the neighbours' velocity", limits=(0, 100), slider=(0, 8)
    )

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return other.velocity - me.velocity

    def steer(self, me: Birds, total: Array) -> Array:
        return scaled(total, self.weight / np.maximum(me.neighbours, 1))
