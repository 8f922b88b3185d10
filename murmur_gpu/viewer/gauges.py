"""The measurements of the flock on show, as they come in."""

import contextlib
import math
from collections import deque

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.engines.readings import LiveReader
from murmur_gpu.errors import InputError
from murmur_gpu.measure.result import Measurement
from murmur_gpu.simulation import Simulation
from murmur_gpu.viewer.controller import Controller

TRACED = ("time", "polarisation", "milling", "nearest_distance")
_KEPT_READINGS = 300
_LEAST_SECONDS = 0.1  # between readings
_LEAST_FRAMES = 6  # so that on a slow machine they take only a small share of its time
_BIRDS_AT_FULL_RATE = 500_000  # a larger flock is read less often, in proportion
_READINGS_A_CLUSTER_COUNT = 5


class Gauges:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._begin(controller.simulation)

    def _begin(self, simulation: Simulation) -> None:
        self.latest: Measurement | None = None
        self.clusters = math.nan
        self._simulation, self._reader = simulation, LiveReader(simulation)
        self._rows: deque[list[float]] = deque(maxlen=_KEPT_READINGS)
        self.traces = self._traces()  # the recent history of each of TRACED
        self._frames, self._seconds, self._readings = 0, 0.0, 0
        self._last_read: object = None

    def _traces(self) -> dict[str, Array]:
        columns = np.array(self._rows, np.float64).reshape(-1, len(TRACED)).T.copy()
        return dict(zip(TRACED, columns, strict=True))

    def update(self, elapsed: float) -> None:
        """Once a frame. It never waits for the device."""
        controller = self._controller
        if controller.simulation is not self._simulation:
            self._begin(controller.simulation)
        if reading := self._reader.poll():
            self.latest = reading
            self._rows.append([getattr(reading, name) for name in TRACED])
            self.traces = self._traces()
            with contextlib.suppress(InputError):  # most readings leave them out
                self.clusters = float(reading.clusters)
        self._frames, self._seconds = self._frames + 1, self._seconds + elapsed
        rest = _LEAST_SECONDS * max(controller.scene.birds / _BIRDS_AT_FULL_RATE, 1)
        state = controller.flock_state, controller.paused
        if self._frames >= _LEAST_FRAMES and self._seconds >= rest and state != self._last_read:
            with_clusters = controller.paused or self._readings % _READINGS_A_CLUSTER_COUNT == 0
            if self._reader.request(clusters=with_clusters):
                self._frames, self._seconds, self._last_read = 0, 0.0, state
                self._readings += 1
