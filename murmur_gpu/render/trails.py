"""Where birds have been: a ring of points for each, which the GPU fills and draws."""

import numpy as np
import wgpu

from murmur_gpu.gpu.runtime.kernel import Resource
from murmur_gpu.render.declarations import TRAIL_CAPACITY, TRAIL_POINT, TRAIL_POINTS, TRAILS
from murmur_gpu.render.flock import FlockBuffers
from murmur_gpu.render.look import Look

_EMPTY = 1e6  # the age of a point that holds nothing


class Trails:
    """Each frame writes the newest point, which is left behind once it is far enough from the one before."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._queue = device.queue
        self._uniforms = device.create_buffer(size=TRAILS.size, usage="UNIFORM|COPY_DST")
        points = device.create_buffer(size=TRAIL_POINT.size * TRAIL_POINTS * TRAIL_CAPACITY, usage="STORAGE")
        self.resources: dict[str, Resource] = {"trails": self._uniforms, "trail_points": points}
        self.count = 0  # of birds with a trail
        self._times = np.full(TRAIL_POINTS, -np.inf)
        self._newest = 0
        self._of: object = None

    def update(self, flock: FlockBuffers, look: Look, time: float) -> None:
        """Before the frame at that simulated time. Another flock, or a step back in time, starts afresh."""
        times = self._times
        if self._of is not flock.resources or time < times[self._newest] or not look.trail:
            self._of, times[:] = flock.resources, -np.inf
        if not look.trail:
            self.count = 0
            self._queue.write_buffer(self._uniforms, 0, TRAILS.record().tobytes())
            return
        last = times[self._newest]
        if -np.inf < last < time and last - times[self._newest - 1] >= look.trail / (TRAIL_POINTS - 2):
            self._newest = (self._newest + 1) % TRAIL_POINTS
        times[self._newest] = time
        stride = max(-(-flock.birds // TRAIL_CAPACITY), 1)
        self.count = -(-flock.birds // stride)
        ages = np.minimum((time - times) / look.trail, _EMPTY)
        ages[ages > 1 + ages[ages <= 1].max()] = _EMPTY  # no path is drawn across a leap in time
        elapsed = ages[self._newest - 1] * look.trail * look.units.pace
        record = TRAILS.record(ages=ages.reshape(-1, 4), newest=self._newest, stride=stride, elapsed=elapsed)
        self._queue.write_buffer(self._uniforms, 0, record.tobytes())
