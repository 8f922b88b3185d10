from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import TINY, dot, scaled

_USUAL_RANGE = 2.5  # m, at which the weight is stated
_MOST_GAIN = 2.0  # over the weight; without a limit, a straggler would overshoot at every step


@dataclass(frozen=True)
class CourseAlignment(Rule):
    """Match the neighbours' velocity across the heading, and their speed along it.

    Their velocities alone would fall short along it by a cosine, and so slow the whole flock. Farther
    neighbours count more, which ties the dense border to the inside instead of to itself.
    """

    section = "alignment"
    wgsl = "physics/rules/course_alignment"

    weight: float = parameter(
        21.7, "1/s", "wA: rate of matching the neighbours' velocity", limits=(0, 100), slider=(0, 40)
    )
    urgency: float = parameter(
        1.5, "", "the rate grows as this power of the neighbours' range", limits=(0, 3)
    )

    def pair(self, me: Birds, other: Neighbours) -> Array:
        course = other.velocity + scaled(me.heading, other.speed - me.speed - dot(other.velocity, me.heading))
        return scaled(np.column_stack([course, np.ones(len(course))]), other.distance**2)

    def steer(self, me: Birds, total: Array) -> Array:
        gain = np.minimum((np.maximum(me.range, TINY) / _USUAL_RANGE) ** self.urgency, _MOST_GAIN)
        return scaled(total[:, :3], self.weight * gain / np.maximum(total[:, 3], TINY))
