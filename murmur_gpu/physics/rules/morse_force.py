from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class MorseForce(Rule):
    """Σ U′(r) r̂ᵢⱼ, with U = Cr exp(−r/lr) − Ca exp(−r/la). The sum is not divided by the flock's size."""

    section = "morse"
    wgsl = "physics/rules/morse_force"

    repulsion: float = parameter(1.0, "m²/s²", "Cr: height of the core", limits=(0, 1e4), slider=(0, 3))
    repulsion_range: float = parameter(0.5, "m", "lr: its range", limits=(1e-3, 1e4), slider=(0.1, 3))
    attraction: float = parameter(0.5, "m²/s²", "Ca: depth of the well", limits=(0, 1e4), slider=(0, 3))
    attraction_range: float = parameter(2.0, "m", "la: its range", limits=(1e-3, 1e4), slider=(0.1, 5))

    def derived(self, dt: float) -> dict[str, float]:
        return {"core_decay": 1 / self.repulsion_range, "well_decay": 1 / self.attraction_range}

    def pair(self, me: Birds, other: Neighbours) -> Array:
        pull = self.attraction / self.attraction_range * np.exp(-other.distance / self.attraction_range)
        push = self.repulsion / self.repulsion_range * np.exp(-other.distance / self.repulsion_range)
        return scaled(other.direction, pull - push)

    def steer(self, me: Birds, total: Array) -> Array:
        return total
