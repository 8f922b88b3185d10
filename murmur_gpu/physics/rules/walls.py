from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Pose, Rule, World

_CLEARANCE = 1e-5  # share of the box's edge, so that f32 rounding cannot leave a bird outside


@dataclass(frozen=True)
class Walls(Rule):
    """With `space.boundary = "walls"`: an inward push near each face, and a bounce if that is not enough."""

    section = "walls"
    wgsl = "physics/rules/walls"

    weight: float = parameter(
        8.0, "", "the push at a wall, in the unit of the other rules", limits=(0, 1e4), slider=(0, 40)
    )
    margin: float = parameter(
        15.0, "m", "the push begins this far from a wall", limits=(1e-3, 1e5), slider=(1, 30)
    )

    def steer(self, me: Birds, total: Array) -> Array:
        space = me.world.space
        if not space.walled:
            return np.zeros_like(me.position)
        place = me.position + me.world.origin
        push: Array = np.clip(1 - place / self.margin, 0, 1) - np.clip(
            1 - (space.box - place) / self.margin, 0, 1
        )
        return self.weight * push

    def confine(self, world: World, pose: Pose) -> Pose:
        space = world.space
        if not space.walled:
            return pose
        low, high = (np.multiply(space.box, share) - world.origin for share in (_CLEARANCE, 1 - _CLEARANCE))
        inside = space.flattened(np.clip(pose.position, low, high))
        leaving = (inside - pose.position) * pose.heading < 0
        return Pose(inside, np.where(leaving, -pose.heading, pose.heading))
