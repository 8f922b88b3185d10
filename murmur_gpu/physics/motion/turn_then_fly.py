from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move
from murmur_gpu.physics.vectors import unit_or


@dataclass(frozen=True)
class TurnThenFly(Motion):
    """The steering sum is the next heading, and this step is already flown along it."""

    wgsl = "physics/motion/turn_then_fly"

    speed: float = parameter(0.5, "m/s", "the constant speed", limits=(0, 1000), slider=(0, 1))

    def fly(self, me: Birds, steering: Array) -> Move:
        heading = unit_or(steering, me.heading)
        speed = np.full_like(me.speed, self.speed)
        return Move(heading * (self.speed * me.world.dt), heading, speed, me.spin_to(heading))
