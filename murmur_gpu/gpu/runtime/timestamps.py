"""Timing compute passes by the device's own clock."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import wgpu
from wgpu.backends.wgpu_native import ffi, lib

from murmur_gpu.core.state import Array
from murmur_gpu.gpu.runtime.queue import queue_of


def has_clock(device: wgpu.GPUDevice) -> bool:
    return "timestamp-query" in device.features


class Timestamps:
    """Room for some spans. The stamps go on passes that do work: on Metal an empty one's are invalid."""

    def __init__(self, device: wgpu.GPUDevice, spans: int = 1) -> None:
        self._queue = queue_of(device)
        self._stamps = device.create_query_set(type="timestamp", count=2 * spans)
        self._tick = 1e-9 * lib.wgpuQueueGetTimestampPeriod(device.queue._internal)  # s
        self.resolved = device.create_buffer(size=16 * spans, usage="QUERY_RESOLVE|COPY_SRC")

    def span(self, index: int = 0) -> contextlib.AbstractContextManager[None]:
        """From the start of the first pass recorded within to the end of the last."""
        first = self._descriptors(2 * index, 2 * index + 1)
        later = self._descriptors(lib.WGPU_QUERY_SET_INDEX_UNDEFINED, 2 * index + 1)
        return self._queue.stamping(itertools.chain(itertools.islice(first, 1), later))

    def _descriptors(self, beginning: int, end: int) -> Iterator[Any]:
        writes = ffi.new("WGPUPassTimestampWrites *", (ffi.NULL, self._stamps._internal, beginning, end))
        descriptor = ffi.new("WGPUComputePassDescriptor *", {"timestampWrites": writes})
        while True:  # which keeps `writes` alive
            yield descriptor

    def resolve(self) -> None:
        """Fill `resolved`, once every span has had a pass."""
        with self._queue.recording() as encoder:
            encoder.resolve_query_set(self._stamps, 0, self._stamps.count, self.resolved, 0)

    def seconds(self, resolved: bytearray) -> Array:
        """Each span's length, or NaN where a stamp is invalid, as Metal's 0 and -1 are."""
        start, end = np.frombuffer(resolved, np.int64).reshape(-1, 2).T
        return np.where((end >= start) & (start > 0), (end - start) * self._tick, np.nan)
