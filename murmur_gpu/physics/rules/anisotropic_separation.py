from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import dot, scaled, scaled_along


@dataclass(frozen=True)
class AnisotropicSeparation(Rule):
    """Away from neighbours inside a zone that is long ahead and behind. At the border a smaller zone will do.

    The zone's shape puts the nearest neighbours at the sides, and its shrinking makes the border dense.
    The push along the heading is weakened, or the long zone would draw the flock out into a column.
    """

    section = "separation"
    wgsl = "physics/rules/anisotropic_separation"

    weight: float = parameter(
        37.7, "m/s²", "wS: the push from a bird in contact", limits=(0, 1e4), slider=(0, 120)
    )
    radius: float = parameter(3.0, "m", "the zone's reach to the side", limits=(1e-3, 100), slider=(1, 6))
    ahead: float = parameter(
        1.62, "", "its reach ahead and behind, against that", limits=(0.1, 10), slider=(0.5, 3)
    )
    upward: float = parameter(
        0.773, "", "its reach up and down, against that", limits=(0.1, 10), slider=(0.5, 3)
    )
    push_ahead: float = parameter(
        0.21, "", "share of the push along the heading that a bird heeds", limits=(0, 10), slider=(0, 2)
    )
    at_border: float = parameter(0.365, "", "its size at the border, against that inside", limits=(0.01, 1))
    border_begins: float = parameter(0.3, "", "the one-sidedness at which it begins to shrink", limits=(0, 1))
    border_span: float = parameter(0.09, "", "and how much more shrinks it fully", limits=(0.01, 1))

    def derived(self, dt: float) -> dict[str, float]:
        return {
            "ahead_excess": self.ahead**-2 - 1,
            "upward_excess": self.upward**-2 - 1,
            "inner_scale": 1 / self.radius,
            "border_scale": 1 / (self.radius * self.at_border),
        }

    def pair(self, me: Birds, other: Neighbours) -> Array:
        """The direction, and the push in each zone: which zone holds is known only from all neighbours."""
        zone = self.derived(me.world.dt)
        square = (
            other.distance**2
            + zone["ahead_excess"] * dot(other.offset, me.heading) ** 2
            + zone["upward_excess"] * other.offset[:, 2] ** 2
        )
        felt = np.sqrt(np.maximum(square, 0))
        pushes = [
            scaled(other.direction, np.maximum(1 - felt * zone[name], 0))
            for name in ("inner_scale", "border_scale")
        ]
        return np.stack([other.direction, *pushes], axis=1)

    def steer(self, me: Birds, total: Array) -> Array:
        border = np.clip((me.one_sidedness(total[:, 0]) - self.border_begins) / self.border_span, 0, 1)
        push = -self.weight * (scaled(total[:, 1], 1 - border) + scaled(total[:, 2], border))
        return scaled_along(push, me.heading, self.push_ahead)
