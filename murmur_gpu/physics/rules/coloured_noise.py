from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.random import NOISE_STREAM, PHASE_STREAM, random_bits, random_direction
from murmur_gpu.physics.vectors import left_of, scaled


@dataclass(frozen=True)
class ColouredNoise(Rule):
    """Each bird eases from one random departure from its course to the next, in its own time.

    Every push is taken back by the next, so the pushes do not add up. White noise of the same disorder
    makes the parts of a flock wander apart.
    """

    section = "noise"
    wgsl = "physics/rules/coloured_noise"

    strength: float = parameter(29.0, "m/s²", "η: the push aside", limits=(0, 1e4), slider=(0, 80))
    ahead: float = parameter(
        0.8, "", "the push along the heading, against that aside", limits=(0, 10), slider=(0, 2)
    )
    upward: float = parameter(
        0.16, "", "the push up or down, against that aside", limits=(0, 10), slider=(0, 2)
    )
    time: float = parameter(
        0.55, "s", "T: from one departure to the next", limits=(0.01, 100), slider=(0.1, 3)
    )

    def derived(self, dt: float) -> dict[str, float]:
        return {"steps": max(2, round(self.time / dt))}

    def steer(self, me: Birds, total: Array) -> Array:
        steps = int(self.derived(me.world.dt)["steps"])
        head_start = (random_bits(me.key, 0, PHASE_STREAM) >> 24).astype(np.int64) * steps // 256
        legs, step = np.divmod(me.world.step % steps + head_start, steps)
        legs += me.world.step // steps
        start, end = (random_direction(me.key, leg % 2**32, NOISE_STREAM, 3) for leg in (legs, legs + 1))
        share = (step + 0.5) / steps
        along, aside, up = scaled(end - start, self.strength * 4 * share * (1 - share)).T
        left = left_of(me.heading)
        return (
            scaled(me.heading, self.ahead * along)
            + scaled(left, aside)
            + scaled(np.cross(me.heading, left), self.upward * up)
        )
