"""Cutting one pass into several submits, so that a slow step does not trip a desktop's GPU watchdog.

The work of a pass that reads the grid grows with the birds in sight, up to the square of the flock's size.
Nobody knows how many are in sight before a step has been timed.
"""

from collections.abc import Iterator

import numpy as np
import wgpu

from murmur_gpu.gpu.runtime.device import takes_gpu_path
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.step.records import SIZES
from murmur_gpu.gpu.step.sizes import Sizes

_PAIRS_A_SLICE = 4_000_000_000  # a flock of 63,000 with every bird in sight
_MOST_SLICES = 32  # each costs a submit for every such pass


class Slicer:
    """`uniform` holds the `Sizes` record, through which shaders learn their slice."""

    def __init__(self, device: wgpu.GPUDevice, sizes: Sizes, uniform: wgpu.GPUBuffer) -> None:
        self._queue, self._uniform = queue_of(device), uniform
        wanted = min(-(-sizes.birds * sizes.total // _PAIRS_A_SLICE), _MOST_SLICES)
        self._most = wanted if takes_gpu_path(device) else 1
        self.wary = False

    @property
    def count(self) -> int:
        return self._most if self.wary else 1

    def slices(self) -> Iterator[int]:
        """What is recorded between one item and the next works on that slice, in a submit of its own."""
        try:
            for index in range(self.count):
                self._choose(index, self.count)
                yield index
        finally:
            self._choose(0, 1)

    def _choose(self, index: int, count: int) -> None:
        words = np.array([index, count], np.uint32)  # the record's last two
        self._queue.write(self._uniform, SIZES.dtype.itemsize - words.nbytes, words)
