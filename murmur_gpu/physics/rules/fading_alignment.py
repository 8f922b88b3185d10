from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class FadingAlignment(Rule):
    """Cucker and Smale's rule: (K/N) Σ (vⱼ − vᵢ) / (1 + r²)^β, with r in metres."""

    section = "alignment"
    wgsl = "physics/rules/fading_alignment"

    weight: float = parameter(1.0, "1/s", "K: rate of matching velocities", limits=(0, 100), slider=(0, 4))
    exponent: float = parameter(0.25, "", "β: how fast it fades with distance", limits=(0, 10), slider=(0, 2))

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return scaled(other.velocity - me.velocity, (1 + other.distance**2) ** -self.exponent)

    def steer(self, me: Birds, total: Array) -> Array:
        return self.weight / me.world.birds * total
