from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Motion, Move, relaxation
from murmur_gpu.physics.vectors import UP, dot, length, scaled, unit

_SPEED_BAND = 0.3  # share of the cruising speed
_IN_LINE = 1e-6  # sine of the angle within which f32 cannot tell the side


@dataclass(frozen=True)
class InertialTurn(Motion):
    """The steering sum is a desired direction, approached at a limited and lagging turn rate."""

    wgsl = "physics/motion/inertial_turn"

    speed: float = parameter(12.0, "m/s", "v₀: cruising speed", limits=(0, 1000), slider=(4, 25))
    max_turn_rate: float = parameter(3.0, "rad/s", "ω_max: fastest turn", limits=(0, 100), slider=(0, 10))
    reaction_time: float = parameter(
        0.07, "s", "τ: the turn rate wanted is the heading error over this", limits=(0, 100), slider=(0, 1)
    )
    inertia_time: float = parameter(
        0.25, "s", "τᴵ: lag of the turn rate behind the one wanted", limits=(0, 100), slider=(0, 1)
    )
    speed_time: float = parameter(0.5, "s", "lag of the speed", limits=(0, 100), slider=(0, 3))

    def derived(self, dt: float) -> dict[str, float]:
        return {
            "gain": 1 / max(self.reaction_time, 1e-9),
            "spin_relaxation": relaxation(dt, self.inertia_time),
            "speed_relaxation": relaxation(dt, self.speed_time),
        }

    def fly(self, me: Birds, steering: Array) -> Move:
        dt = me.world.dt
        constants = self.derived(dt)
        spin = me.spin + constants["spin_relaxation"] * (
            self._wanted_spin(me.heading, unit(steering), constants["gain"]) - me.spin
        )
        wanted_speed = self.speed * (1 + _SPEED_BAND * me.alarm)
        speed = me.speed + constants["speed_relaxation"] * (wanted_speed - me.speed)
        speed = np.clip(speed, self.speed * (1 - _SPEED_BAND), self.speed * (1 + _SPEED_BAND))
        return me.along_arc(speed, spin)

    def _wanted_spin(self, heading: Array, desired: Array, gain: float) -> Array:
        axis = np.cross(heading, desired)
        sine, cosine = length(axis), dot(heading, desired)
        # Straight behind, every axis is as good: turn left, or pitch over if flying nearly vertically.
        pivot = np.where(np.abs(heading[:, 2:]) < 0.9, UP, (1.0, 0.0, 0.0))
        fallback = pivot - scaled(heading, dot(pivot, heading))
        axis = np.where(((sine < _IN_LINE) & (cosine < 0))[:, None], fallback, axis)
        return scaled(unit(axis), np.minimum(self.max_turn_rate, gain * np.arctan2(sine, cosine)))
