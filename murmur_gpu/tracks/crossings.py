"""Counting how often each bird has crossed each face of a periodic box."""

import numpy as np
from numpy.typing import NDArray

from murmur_gpu.core.state import Array
from murmur_gpu.models.model import Model

_SAFE_SHARE = 0.25  # of the box between looks. Half is the most that can be told, so speeds may double.


class Crossings:
    """A bird's unwrapped position is its position plus `images` times the box."""

    def __init__(self, positions: Array, images: NDArray[np.int32]) -> None:
        self.images = images
        self._positions = positions

    def look(self, model: Model, positions: Array, velocities: Array, follows: bool) -> int:
        """Returns the steps that may pass before the next look. If it `follows` none, nothing is counted."""
        last, self._positions = self._positions, positions
        box = model.space.box[: model.space.dim]
        if follows:
            self.images = self.images - np.rint((positions - last) / box).astype(np.int32)
        speed = max(float(np.abs(velocities).max()), model.motion.cruising_speed, 1e-30)
        return max(int(_SAFE_SHARE * min(box) / (speed * model.clock.dt)), 1)
