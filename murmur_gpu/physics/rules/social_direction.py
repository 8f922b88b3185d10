from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule, Totals
from murmur_gpu.physics.vectors import scaled, unit_or


@dataclass(frozen=True)
class SocialDirection(Rule):
    """Away from any bird that is too close. With none, towards the neighbours and along their headings.

    The result is a unit vector, against which `goal.weight` is weighed.
    """

    section = "social"
    wgsl = "physics/rules/social_direction"

    repulsion: float = parameter(1.0, "m", "how close is too close", limits=(0, 1e4), slider=(0, 3))

    def pair(self, me: Birds, other: Neighbours) -> Totals:
        close = (other.distance < self.repulsion).astype(np.float64)
        away = scaled(other.direction, -close)
        return {"away": away, "close": close, "along": other.direction + other.heading}

    def steer(self, me: Birds, total: Totals) -> Array:
        wanted = np.where(total["close"][:, None] > 0, total["away"], total["along"] + me.heading)
        return unit_or(wanted, me.heading)
