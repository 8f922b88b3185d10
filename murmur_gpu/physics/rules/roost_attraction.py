from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import Vector, parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.vectors import UP, capped, scaled

_WAVELENGTH = 4.0  # of the swell, in leash radii


@dataclass(frozen=True)
class RoostAttraction(Rule):
    """A weak pull towards a point that traces a trefoil round the roost.

    Round a fixed point, birds on wider orbits fall behind until the flock is a ring; a moving one keeps them
    in phase. The pull is stiffer vertically, which keeps the flock flat, and its height undulates across
    the field, which bends the sheet.
    """

    section = "leash"
    stored_as = "leash"
    wgsl = "physics/rules/roost_attraction"

    weight: float = parameter(0.055, "", "pull towards the roost", limits=(0, 100), slider=(0, 0.2))
    roost: Vector = parameter((0.0, 0.0, 60.0), "m", "what the flock wheels round", slider=(-200, 200))
    radius: float = parameter(
        60.0, "m", "the level pull grows out to this distance", limits=(1e-3, 1e5), slider=(10, 300)
    )
    height: float = parameter(
        14.0, "m", "the vertical pull grows out to this distance", limits=(1e-3, 1e5), slider=(2, 100)
    )
    wander: float = parameter(
        80.0, "m", "how far from the roost the pull's centre strays", limits=(0, 1e5), slider=(0, 200)
    )
    period: float = parameter(72.0, "s", "time that its whole path takes", limits=(1, 1e4), slider=(30, 200))
    swell: float = parameter(
        14.0, "m", "how far the preferred height rises and falls", limits=(0, 1e5), slider=(0, 40)
    )

    def derived(self, dt: float) -> dict[str, float]:
        return {
            "period_steps": max(1, round(self.period / dt)),
            "wavenumber": 2 * np.pi / (_WAVELENGTH * self.radius),
        }

    def steer(self, me: Birds, total: Array) -> Array:
        constants = self.derived(me.world.dt)
        angle = 2 * np.pi * (me.world.step % constants["period_steps"]) / constants["period_steps"]
        lure = self.wander / 2 * (np.exp(2j * angle) + np.exp(-1j * angle))
        x, y, z = self.roost
        offset = me.offset_to(me.world.local((x + lure.real, y + lure.imag, z)))
        level = capped(offset * (1 - UP) / self.radius, 1.0)
        rise = offset[:, 2] + self.swell * np.sin(constants["wavenumber"] * (offset[:, 0] + offset[:, 1]))
        return self.weight * (level + scaled(UP, np.clip(rise / self.height, -1, 1)))


@dataclass(frozen=True)
class PullingRoostAttraction(RoostAttraction):
    """The same as `leash`, for birds whose steering is an acceleration."""

    stored_as = "pulling_leash"

    weight: float = parameter(3.0, "m/s²", "pull towards the roost", limits=(0, 100), slider=(0, 10))
