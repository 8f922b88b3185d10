from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.vectors import UP


@dataclass(frozen=True)
class Level(Rule):
    """−w ĥ_z ẑ: climbs and dives fade."""

    section = "level"
    wgsl = "physics/rules/level"

    weight: float = parameter(0.15, "", "prefer level flight", limits=(0, 100), slider=(0, 1))

    def steer(self, me: Birds, total: Array) -> Array:
        climb: Array = me.heading * UP
        return -self.weight * climb


@dataclass(frozen=True)
class PullingLevel(Level):
    """The same as `level`, for birds whose steering is an acceleration."""

    weight: float = parameter(4.06, "m/s²", "prefer level flight", limits=(0, 100), slider=(0, 30))
