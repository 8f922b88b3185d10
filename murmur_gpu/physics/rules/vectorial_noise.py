from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.random import NOISE_STREAM, random_direction


@dataclass(frozen=True)
class VectorialNoise(Rule):
    """η ξ̂, a random unit vector drawn at each step, whatever its length. It misleads a bird most where the
    neighbours disagree."""

    section = "noise"
    wgsl = "physics/rules/vectorial_noise"

    strength: float = parameter(
        0.6, "", "η: the error, against the neighbours' mean heading", limits=(0, 100), slider=(0, 1)
    )

    def steer(self, me: Birds, total: Array) -> Array:
        return self.strength * random_direction(me.key, me.world.step, NOISE_STREAM, me.world.space.dim)
