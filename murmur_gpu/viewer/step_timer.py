"""What a step costs by the device's own clock, sampled without waiting for it."""

import contextlib
import math
import time
from collections.abc import Iterator

import wgpu

from murmur_gpu.gpu.runtime.readback_ring import ReadbackRing
from murmur_gpu.gpu.runtime.timestamps import Timestamps, has_clock
from murmur_gpu.viewer.controller import Controller

_SAMPLE_SECONDS = 0.5


class StepTimer:
    """`milliseconds` is NaN until it is known, and for good on a device with no clock."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self.milliseconds = math.nan
        self._due = math.inf
        if has_clock(device):
            self._due = 0.0
            self._stamps = Timestamps(device)
            self._readback = ReadbackRing[int](device, self._stamps.resolved)

    @contextlib.contextmanager
    def timing(self, controller: Controller) -> Iterator[None]:
        """Round the code that steps."""
        now, before = time.perf_counter(), controller.simulation.steps
        if now < self._due:
            yield
            return
        self._collect(controller)
        with self._stamps.span():
            yield
        if steps := controller.simulation.steps - before:
            self._stamps.resolve()
            self._readback.post(steps)
            self._due = now + _SAMPLE_SECONDS

    def _collect(self, controller: Controller) -> None:
        if arrived := self._readback.newest():
            stamps, steps = arrived
            if (seconds := float(self._stamps.seconds(stamps)[0]) / steps) > 0:
                self.milliseconds, controller.clock.step_cost = 1e3 * seconds, seconds
