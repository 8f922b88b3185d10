"""Cutting a long run into submits: long enough to keep a card busy, short enough for its watchdog."""

import time
from typing import Any

import wgpu

from murmur_gpu.gpu.slicing import Slicer

_SUBMIT_SECONDS = 0.02
_MOST_STEPS = 128
_SLOW_STEP_SECONDS = 0.25  # Windows resets a card after 2 s


class Pacer:
    """For steps of unknown cost: it begins with one a submit, and with `slicer` cutting them finer still."""

    def __init__(self, device: wgpu.GPUDevice, slicer: Slicer) -> None:
        self._queue, self._slicer = device.queue, slicer
        slicer.wary = True
        self._batch = 1
        self._unfenced = 0  # steps submitted since the last fence
        self._fence: Any = None
        self._fenced_at = time.perf_counter()

    def next_batch(self, steps: int) -> int:
        """How many of `steps` to submit now. No more than two batches ever queue up."""
        if self._unfenced >= self._batch:
            self._fall_in()
        batch = min(steps, self._batch - self._unfenced)
        self._unfenced += batch
        return batch

    def _fall_in(self) -> None:
        """Wait for the batch before the latest, and size the next by how long a batch is taking."""
        earlier, self._fence = self._fence, self._queue.on_submitted_work_done_async()
        self._unfenced = 0
        if earlier is not None:
            began_waiting = time.perf_counter()
            earlier.sync_wait()
            now = time.perf_counter()
            # The caller may have been idle since the last fence, so only a wait proves that steps are slow.
            since = self._fenced_at if self._slicer.wary else began_waiting
            self._slicer.wary = now - since > _SLOW_STEP_SECONDS
            fitting = self._batch * _SUBMIT_SECONDS / max(now - self._fenced_at, 1e-6)
            self._batch = max(1, min(int(fitting), 2 * self._batch, _MOST_STEPS))
        self._fenced_at = time.perf_counter()
