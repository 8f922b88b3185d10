from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours
from murmur_gpu.physics.neighbourhood import cone_cosine
from murmur_gpu.physics.rules.zones import Zones
from murmur_gpu.physics.vectors import dot, scaled, unit_or


@dataclass(frozen=True)
class SummedZones(Zones):
    """Couzin's shells as the 2002 paper has them. Every bird in the outer two counts alike, so the fuller
    shell prevails, and the innermost has no blind angle."""

    wgsl = "physics/rules/summed_zones"

    field_of_view: float = parameter(
        270.0,
        "°",
        "α: the view in the zones of orientation and attraction",
        limits=(0, 360),
        slider=(30, 360),
    )

    def derived(self, dt: float) -> dict[str, float]:
        return {"cone_cosine": cone_cosine(self.field_of_view)}

    def pair(self, me: Birds, other: Neighbours) -> Array:
        inner = (other.distance < self.repulsion).astype(np.float64)
        seen = (dot(me.heading, other.direction) >= cone_cosine(self.field_of_view)).astype(np.float64)
        social = np.where(other.distance[:, None] >= self.orientation, other.direction, other.heading)
        sums = [scaled(other.direction, inner), scaled(social, seen), np.outer(inner, (1.0, 0.0, 0.0))]
        return np.stack(sums, axis=1)

    def steer(self, me: Birds, total: Array) -> Array:
        return unit_or(np.where(total[:, 2, :1] > 0, -total[:, 0], total[:, 1]), me.heading)
