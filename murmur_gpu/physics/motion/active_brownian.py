import math
from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.fields import Field
from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move
from murmur_gpu.physics.random import JOLT_STREAM, TURN_STREAM, random_normals, random_turn
from murmur_gpu.physics.vectors import rotated, unit


@dataclass(frozen=True)
class ActiveBrownian(Motion):
    """A bird swims along a heading that only diffuses. The steering sum pushes it, and does not turn it.

    Its velocity, as measured and recorded, is that of its swimming; `travel` holds where it really went.
    """

    wgsl = "physics/motion/active_brownian"
    fields = {"travel": Field((0, 0, 0), "m", "the displacement since the start, unwrapped")}

    speed: float = parameter(1.0, "m/s", "v: the swimming speed", limits=(0, 1000), slider=(0, 3))
    mobility: float = parameter(1.0, "s", "μ: the drift over the steering", limits=(0, 1e4), slider=(0, 2))
    diffusion: float = parameter(0.0, "m²/s", "Dt: of the position", limits=(0, 1e4), slider=(0, 0.5))
    rotational_diffusion: float = parameter(
        0.01, "rad²/s", "Dr: of the heading", limits=(0, 1e4), slider=(0, 1)
    )

    def derived(self, dt: float) -> dict[str, float]:
        return {
            "jolt": math.sqrt(2 * self.diffusion * dt),
            "wobble": math.sqrt(2 * self.rotational_diffusion * dt),
        }

    def fly(self, me: Birds, steering: Array) -> Move:
        dt, step, dim = me.world.dt, me.world.step, me.world.space.dim
        sizes = self.derived(dt)
        drift = self.speed * me.heading + self.mobility * steering
        displacement = drift * dt + sizes["jolt"] * random_normals(me.key, step, JOLT_STREAM, dim)
        heading = unit(rotated(me.heading, sizes["wobble"] * random_turn(me.key, step, TURN_STREAM, dim)))
        return Move(displacement, heading, np.full_like(me.speed, self.speed), np.zeros_like(heading))

    def travel(self, me: Birds, steering: Array, moved: Move) -> Array:
        return me.travel + moved.displacement
