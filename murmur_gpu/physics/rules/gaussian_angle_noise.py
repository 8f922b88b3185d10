from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.random import ANGLE_STREAM, NOISE_STREAM, random_normal, random_uniform
from murmur_gpu.physics.vectors import sideways, tilted, unit_or


@dataclass(frozen=True)
class GaussianAngleNoise(Rule):
    """Couzin's noise: the desired direction is turned by a normally distributed angle, once a step."""

    section = "noise"
    wgsl = "physics/rules/gaussian_angle_noise"

    strength: float = parameter(
        0.05,
        "rad",
        "σ: standard deviation of the error in the desired direction",
        limits=(0, 100),
        slider=(0, 0.5),
    )

    def revise(self, me: Birds, steering: Array) -> Array:
        step = me.world.step
        direction = unit_or(steering, me.heading)
        side = sideways(direction, random_uniform(me.key, step, NOISE_STREAM), me.world.space.dim)
        return tilted(direction, side, self.strength * random_normal(me.key, step, ANGLE_STREAM))
