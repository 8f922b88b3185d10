import math
from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move
from murmur_gpu.physics.vectors import dot, length, scaled, sideways, tilted, unit, unit_or

_IN_LINE = 1e-6  # sine of the angle within which f32 cannot tell the side


@dataclass(frozen=True)
class LimitedTurn(Motion):
    """The steering sum is a desired direction, turned to at constant speed and no faster than a set rate."""

    wgsl = "physics/motion/limited_turn"

    speed: float = parameter(3.0, "m/s", "s: the constant speed", limits=(0, 1000), slider=(1, 5))
    turn_rate: float = parameter(40.0, "°/s", "θ: fastest turn", limits=(0, 1e5), slider=(10, 100))

    def fly(self, me: Birds, steering: Array) -> Move:
        dt = me.world.dt
        desired = unit_or(steering, me.heading)
        cosine = dot(me.heading, desired)
        across = desired - scaled(me.heading, cosine)
        sine = length(across)
        side = np.where(
            sine[:, None] < _IN_LINE,
            sideways(me.heading, np.zeros_like(sine), me.world.space.dim),
            unit(across),
        )
        angle = np.minimum(np.arctan2(sine, cosine), math.radians(self.turn_rate) * dt)
        heading = unit(tilted(me.heading, side, angle))
        speed = np.full_like(me.speed, self.speed)
        return Move(heading * (self.speed * dt), heading, speed, me.spin_to(heading))
