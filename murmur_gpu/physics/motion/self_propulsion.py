import math
from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class SelfPropulsion(Motion):
    """The steering sum is an acceleration, beside (α − β v²) v: semi-implicit Euler, at any speed."""

    wgsl = "physics/motion/self_propulsion"

    propulsion: float = parameter(1.0, "1/s", "α: speeds a slow bird up", limits=(0, 100), slider=(0, 3))
    friction: float = parameter(0.5, "s/m²", "β: slows a fast one down", limits=(0, 100), slider=(0, 2))

    @property
    def cruising_speed(self) -> float:
        return math.sqrt(self.propulsion / self.friction) if self.friction else 0.0

    def fly(self, me: Birds, steering: Array) -> Move:
        thrust = scaled(me.velocity, self.propulsion - self.friction * me.speed**2)
        return me.at_velocity(me.velocity + me.world.dt * (thrust + steering))
