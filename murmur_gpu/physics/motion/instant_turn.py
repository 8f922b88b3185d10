from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move
from murmur_gpu.physics.vectors import unit_or


@dataclass(frozen=True)
class InstantTurn(Motion):
    """The steering sum is the next heading. As in Vicsek's paper, this step is flown along the old one."""

    wgsl = "physics/motion/instant_turn"

    speed: float = parameter(0.03, "m/s", "the constant speed", limits=(0, 1000), slider=(0, 0.5))

    def fly(self, me: Birds, steering: Array) -> Move:
        heading = unit_or(steering, me.heading)
        speed = np.full_like(me.speed, self.speed)
        return Move(me.heading * (self.speed * me.world.dt), heading, speed, me.spin_to(heading))
