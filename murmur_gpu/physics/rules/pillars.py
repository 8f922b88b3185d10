import math
from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError
from murmur_gpu.physics.contract import Birds, Circle, Pose, Rule, World
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import dot, length, scaled, unit, unit_or

_CLEARANCE = 2e-3  # m from a pillar's surface, so that f32 rounding cannot leave a bird within
_LEAST_GAP = 0.01  # m between pillars and to the sides, so that a bird put out of one is free
_LEVEL = np.array([1.0, 1.0, 0.0])


@dataclass(frozen=True)
class Pillars(Rule):
    """Upright cylinders in a ring about the middle of the box; a single one stands in the middle.

    Each pushes birds outwards, harder the nearer they are. A bird that still reaches one bounces off.
    """

    section = "pillars"
    wgsl = "physics/rules/pillars"

    count: int = parameter(0, "", "how many pillars; 0 is none", limits=(0, 32), slider=(0, 12))
    radius: float = parameter(7.0, "m", "of each pillar", limits=(1e-3, 1e5), slider=(1, 10))
    spread: float = parameter(
        0.6, "", "the ring's size: 0 is the box's middle, 1 its sides", limits=(0, 10), slider=(0.2, 0.9)
    )
    weight: float = parameter(12.0, "m/s²", "the push at a pillar's surface", limits=(0, 1e4), slider=(0, 60))
    margin: float = parameter(
        2.0, "m", "the push begins this far from the surface", limits=(1e-3, 1e5), slider=(1, 15)
    )

    def derived(self, dt: float) -> dict[str, float]:
        turn = 2 * math.pi / max(self.count, 1)
        return {
            "ring": self.spread if self.count > 1 else 0.0,
            "turn_cosine": math.cos(turn),
            "turn_sine": math.sin(turn),
        }

    def obstacles(self, space: Space) -> tuple[Circle, ...]:
        ring = self.spread if self.count > 1 else 0.0
        half_x, half_y = space.box[0] / 2, space.box[1] / 2
        angles = (2 * math.pi * index / self.count for index in range(self.count))
        return tuple(
            (half_x * (1 + ring * math.cos(a)), half_y * (1 + ring * math.sin(a)), self.radius)
            for a in angles
        )

    def check(self, space: Space) -> None:
        centres = [circle[:2] for circle in self.obstacles(space)]
        width, depth, _ = space.box
        if centres and 2 * self.radius >= min(width, depth):
            raise InputError(
                f"pillars.radius = {self.radius:g} m would fill the {width:g} × {depth:g} m space.box"
            )
        for index, (x, y) in enumerate(centres):
            if min(x, y, width - x, depth - y) < self.radius + _LEAST_GAP:
                raise InputError(
                    f"the pillar at ({x:.4g}, {y:.4g}) reaches outside the {width:g} × {depth:g} m "
                    f"space.box; lower pillars.spread ({self.spread:g}) or pillars.radius ({self.radius:g} m)"
                )
            if any(math.dist((x, y), other) < 2 * self.radius + _LEAST_GAP for other in centres[:index]):
                raise InputError(
                    f"pillars.count = {self.count} of pillars.radius = {self.radius:g} m fill their "
                    "ring and leave no way between them; lower either, or raise pillars.spread or space.box"
                )

    def steer(self, me: Birds, total: Array) -> Array:
        push = np.zeros_like(me.position)
        for x, y, _ in self.obstacles(me.world.space):
            away = -me.offset_to(me.world.local((x, y, 0))) * _LEVEL
            push += scaled(unit(away), np.clip(1 - (length(away) - self.radius) / self.margin, 0, 1))
        return self.weight * push

    def confine(self, world: World, pose: Pose) -> Pose:
        position, heading = pose.position, pose.heading
        for x, y, _ in self.obstacles(world.space):
            away = world.space.separation(world.local((x, y, 0)), position) * _LEVEL
            outward = unit_or(away, np.array([1.0, 0.0, 0.0]))
            depth = np.maximum(self.radius + _CLEARANCE - length(away), 0)
            position = position + scaled(outward, depth)
            heading = heading - scaled(outward, 2 * np.minimum(dot(heading, outward), 0) * (depth > 0))
        return Pose(position, heading)
