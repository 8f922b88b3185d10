from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError
from murmur_gpu.physics.contract import Birds, Motion, Move
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import length, scaled, unit_or

_ALARM_BOOST = 1.35  # on the top speed


@dataclass(frozen=True)
class ClampedEuler(Motion):
    """The steering sum is an acceleration: semi-implicit Euler, with the speed held between two limits."""

    wgsl = "physics/motion/clamped_euler"

    min_speed: float = parameter(3.0, "m/s", "vmin: birds cannot hover", limits=(0, 1e6), slider=(0, 15))
    max_speed: float = parameter(
        6.0, "m/s", "vmax: top speed; 35 % more when alarmed", limits=(0, 1e6), slider=(1, 25)
    )

    def check(self, space: Space) -> None:
        if self.min_speed > self.max_speed:
            raise InputError(
                f"flight.min_speed ({self.min_speed:g} m/s) must not be above "
                f"flight.max_speed ({self.max_speed:g} m/s)"
            )

    @property
    def cruising_speed(self) -> float:
        return (self.min_speed + self.max_speed) / 2

    def fly(self, me: Birds, steering: Array) -> Move:
        dt = me.world.dt
        velocity = me.velocity + steering * dt
        speed = np.clip(
            length(velocity), self.min_speed, self.max_speed * np.where(me.alarm > 0, _ALARM_BOOST, 1)
        )
        heading = unit_or(velocity, me.heading)
        return Move(scaled(heading, speed * dt), heading, speed, me.spin_to(heading))
