from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled, unit, unit_or


@dataclass(frozen=True)
class Zones(Rule):
    """Couzin's three shells. Any bird in the innermost is fled, and the others are then ignored.

    Otherwise a bird takes the mean of two unit vectors: along the headings in the middle shell, and towards
    the birds in the outer one, which ends where sight does.
    """

    section = "zones"
    wgsl = "physics/rules/zones"

    repulsion: float = parameter(
        1.0, "m", "outer radius of the zone of repulsion", limits=(0, 1e4), slider=(0, 3)
    )
    orientation: float = parameter(
        2.5,
        "m",
        "outer radius of the zone of orientation; attraction lies beyond",
        limits=(0, 1e4),
        slider=(1, 15),
    )

    def pair(self, me: Birds, other: Neighbours) -> Array:
        inner = (other.distance < self.repulsion).astype(np.float64)
        outer = (other.distance >= self.orientation).astype(np.float64)
        shells = [
            scaled(other.direction, inner),
            scaled(other.heading, 1 - outer),
            scaled(other.direction, outer),
        ]
        return np.stack([*shells, np.outer(inner, (1.0, 0.0, 0.0))], axis=1)

    def steer(self, me: Birds, total: Array) -> Array:
        social = unit(total[:, 1]) + unit(total[:, 2])
        return unit_or(np.where(total[:, 3, :1] > 0, -total[:, 0], social), me.heading)
