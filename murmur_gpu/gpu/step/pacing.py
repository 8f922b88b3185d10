"""Cutting a long run into submits: long enough to keep a GPU busy, short enough for its watchdog."""

import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from murmur_gpu.gpu.runtime.queue import Fence, Queue
from murmur_gpu.gpu.step.slicing import Slicer

_SUBMIT_SECONDS = 0.02
_MOST_STEPS = 128
_QUEUED_BATCHES = 3  # enough that the GPU never runs dry, and few enough that Ctrl-C is prompt
_SLOW_STEP_SECONDS = 0.25  # Windows resets a GPU after 2 s


class _Submit(NamedTuple):
    steps: int
    began: float  # s
    fence: Fence


class Pacer:
    """For steps of unknown cost: it begins with one a submit, and with `slicer` cutting them finer still."""

    def __init__(self, queue: Queue, slicer: Slicer) -> None:
        self._queue, self._slicer = queue, slicer
        slicer.wary = True
        self._batch = 1
        self._submits: deque[_Submit] = deque()
        self._queued = 0  # steps in those
        self._busy_until = 0.0  # s; the device was still on earlier steps then

    def next_batch(self, steps: int) -> int:
        """How many of `steps` to submit now. This waits only while the device has batches in hand.

        Within a frame it does not even then, unless steps are slow: the display holds frames back.
        """
        submits = self._submits
        while submits and submits[0].fence.passed:
            self._learn_from(submits.popleft())
        if self._queue.in_batch and self._slicer.count == 1:
            return min(steps, _MOST_STEPS)
        while self._queued >= _QUEUED_BATCHES * self._batch:
            self._queue.wait(submits[0].fence)
            self._learn_from(submits.popleft())
        return min(steps, self._batch)

    def submit(self, steps: int, record: Callable[[int], None]) -> None:
        began = time.perf_counter()
        record(steps)
        self._submits.append(_Submit(steps, began, self._queue.fence()))
        self._queued += steps

    def _learn_from(self, done: _Submit) -> None:
        """It is timed from the earliest that it can have begun, so steps never seem quicker than they are."""
        step_seconds = max(done.fence.latest - max(done.began, self._busy_until), 1e-6) / done.steps
        self._busy_until = done.fence.earliest
        self._queued -= done.steps
        self._slicer.wary = step_seconds > _SLOW_STEP_SECONDS
        self._batch = max(1, min(int(_SUBMIT_SECONDS / step_seconds), 2 * self._batch, _MOST_STEPS))
