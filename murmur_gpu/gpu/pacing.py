"""Cutting a long run into submits: long enough to keep a card busy, short enough for its watchdog."""

import time
from typing import Any, NamedTuple

import wgpu

from murmur_gpu.gpu.slicing import Slicer

_SUBMIT_SECONDS = 0.02
_MOST_STEPS = 128
_SLOW_STEP_SECONDS = 0.25  # Windows resets a card after 2 s


class _Batch(NamedTuple):
    steps: int
    began: float  # s, at its first submit
    fence: Any


class Pacer:
    """For steps of unknown cost: it begins with one a submit, and with `slicer` cutting them finer still."""

    def __init__(self, device: wgpu.GPUDevice, slicer: Slicer) -> None:
        self._queue, self._slicer = device.queue, slicer
        slicer.wary = True
        self._batch = 1
        self._unfenced = 0  # steps submitted since the last fence
        self._began = 0.0
        self._latest: _Batch | None = None

    def next_batch(self, steps: int) -> int:
        """How many of `steps` to submit now. No more than two batches ever queue up."""
        if self._unfenced >= self._batch:
            self._fall_in()
        if not self._unfenced:
            self._began = time.perf_counter()
        batch = min(steps, self._batch - self._unfenced)
        self._unfenced += batch
        return batch

    def _fall_in(self) -> None:
        """Wait for the batch before the latest, and size the next by how long that one took.

        It is timed from its submit, which spans two batches in a steady run. A caller who waits or idles in
        between can thus make steps seem slower than they are, but never much quicker.
        """
        earlier = self._latest
        self._latest = _Batch(self._unfenced, self._began, self._queue.on_submitted_work_done_async())
        self._unfenced = 0
        if earlier is not None:
            earlier.fence.sync_wait()
            step_seconds = max(time.perf_counter() - earlier.began, 1e-6) / (2 * earlier.steps)
            self._slicer.wary = step_seconds > _SLOW_STEP_SECONDS
            self._batch = max(1, min(int(_SUBMIT_SECONDS / step_seconds), 2 * self._batch, _MOST_STEPS))
