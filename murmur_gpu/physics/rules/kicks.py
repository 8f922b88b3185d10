import math
from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.random import NOISE_STREAM, random_direction


@dataclass(frozen=True)
class Kicks(Rule):
    """A random change of velocity, of variance η² dt along each axis.

    It comes after the force limit, which would otherwise clip it by an amount that depends on dt.
    """

    section = "noise"
    wgsl = "physics/rules/kicks"

    strength: float = parameter(
        1.5,
        "m/s/√s",
        "η: the spread that kicks give each velocity component in 1 s",
        limits=(0, 1000),
        slider=(0, 12),
    )

    def revise(self, me: Birds, steering: Array) -> Array:
        world, dim = me.world, me.world.space.dim
        direction = random_direction(me.key, world.step, NOISE_STREAM, dim)
        return steering + self.strength * math.sqrt(dim / world.dt) * direction
