import math
from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move
from murmur_gpu.physics.random import TURN_STREAM, random_turn
from murmur_gpu.physics.vectors import rotated, unit


@dataclass(frozen=True)
class DiffusingTurn(Motion):
    """The heading turns towards the steering sum s at the rate ĥ × s, and diffuses. The speed is constant."""

    wgsl = "physics/motion/diffusing_turn"

    speed: float = parameter(0.5, "m/s", "the constant speed", limits=(0, 1000), slider=(0, 2))
    rotational_diffusion: float = parameter(
        0.2, "rad²/s", "D: of the heading", limits=(0, 1e4), slider=(0, 1)
    )

    def derived(self, dt: float) -> dict[str, float]:
        return {"wobble": math.sqrt(2 * self.rotational_diffusion * dt)}

    def fly(self, me: Birds, steering: Array) -> Move:
        dt, dim = me.world.dt, me.world.space.dim
        spin = np.cross(me.heading, steering)
        wobble = self.derived(dt)["wobble"] * random_turn(me.key, me.world.step, TURN_STREAM, dim)
        heading = unit(rotated(me.heading, spin * dt + wobble))
        return Move(me.heading * (self.speed * dt), heading, np.full_like(me.speed, self.speed), spin)
