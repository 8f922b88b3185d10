from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move


@dataclass(frozen=True)
class Overdamped(Motion):
    """The steering sum sets the velocity. There is no inertia, so a bird that nothing steers is at rest."""

    wgsl = "physics/motion/overdamped"

    mobility: float = parameter(1.0, "", "the velocity over the steering", limits=(0, 1e4), slider=(0, 3))

    def fly(self, me: Birds, steering: Array) -> Move:
        return me.at_velocity(self.mobility * steering)
