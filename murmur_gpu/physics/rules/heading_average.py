from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class HeadingAverage(Rule):
    """Vicsek's rule: the mean heading of a bird and its neighbours."""

    section = "alignment"
    wgsl = "physics/rules/heading_average"

    weight: float = parameter(
        1.0,
        "",
        "how much each neighbour counts, against 1 for the bird itself",
        limits=(0, 100),
        slider=(0, 2),
    )

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return other.heading

    def steer(self, me: Birds, total: Array) -> Array:
        return scaled(me.heading + self.weight * total, 1 / (1 + self.weight * me.neighbours))
