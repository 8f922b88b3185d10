import math
from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.random import NOISE_STREAM, random_direction

_DRAW_INTERVAL = 1 / 60  # s; η is stated for one draw in this time


@dataclass(frozen=True)
class DirectionNoise(Rule):
    """η ξ̂, a random unit vector drawn every 1/60 s.

    Shorter steps hold a draw instead of enlarging it: the turn-rate limit would clip a larger one, and the
    statistics would follow dt.
    """

    section = "noise"
    wgsl = "physics/rules/direction_noise"

    strength: float = parameter(
        0.35, "", "η: length of the random vector; a heading has length 1", limits=(0, 100), slider=(0, 3)
    )

    def derived(self, dt: float) -> dict[str, float]:
        hold = max(1, round(_DRAW_INTERVAL / dt))
        return {"hold": hold, "amplitude": self.strength * math.sqrt(_DRAW_INTERVAL / (hold * dt))}

    def steer(self, me: Birds, total: Array) -> Array:
        world = me.world
        constants = self.derived(world.dt)
        tick = world.step // int(constants["hold"])
        return constants["amplitude"] * random_direction(me.key, tick, NOISE_STREAM, world.space.dim)
