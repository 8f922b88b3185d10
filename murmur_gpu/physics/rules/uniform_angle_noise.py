import math
from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.random import NOISE_STREAM, random_uniform
from murmur_gpu.physics.vectors import sideways, tilted, unit_or


@dataclass(frozen=True)
class UniformAngleNoise(Rule):
    """Vicsek's noise: a direction drawn evenly from those within η/2 of the steering, once a step."""

    section = "noise"
    wgsl = "physics/rules/uniform_angle_noise"

    strength: float = parameter(
        1.0,
        "rad",
        "η: the heading is turned by up to ±η/2 each step",
        limits=(0, 100),
        slider=(0, 2 * math.pi),
    )

    def revise(self, me: Birds, steering: Array) -> Array:
        step, dim = me.world.step, me.world.space.dim
        share = random_uniform(me.key, step, NOISE_STREAM)
        if dim == 2:
            angle = self.strength * (share - 0.5)
        else:  # a cap's area goes as sin²(angle / 2)
            angle = 2 * np.arcsin(np.sqrt(share) * math.sin(min(self.strength, 2 * math.pi) / 4))
        direction = unit_or(steering, me.heading)
        return tilted(
            direction, sideways(direction, random_uniform(me.key, step, NOISE_STREAM + 1), dim), angle
        )
