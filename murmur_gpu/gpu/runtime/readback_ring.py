"""Reading a small buffer back again and again, without ever waiting for the device."""

from collections import deque
from typing import Generic, TypeVar

import wgpu

from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.runtime.readback import Staging

Note = TypeVar("Note")

_SLOTS = 4


class ReadbackRing(Generic[Note]):
    """Each copy of `source` travels with a note of the caller's."""

    def __init__(self, device: wgpu.GPUDevice, source: wgpu.GPUBuffer) -> None:
        self._queue, self._source = queue_of(device), source
        self._free = [Staging(device, source.size) for _ in range(_SLOTS)]
        self._posted: deque[tuple[Staging, Note]] = deque()

    def post(self, note: Note) -> None:
        """Copy the buffer as the work queued so far leaves it, unless the device is far behind."""
        if self._free:
            slot = self._free.pop()
            self._queue.copy(self._source, slot.buffer)
            slot.send()
            self._posted.append((slot, note))

    def newest(self, wait: bool = False) -> tuple[bytearray, Note] | None:
        """The last copy to have arrived since the previous call; with `wait`, the last posted."""
        self._queue.poll()
        arrived = []
        while self._posted and (wait or self._posted[0][0].has_arrived):
            arrived.append(self._posted.popleft())
        for slot, _ in arrived[:-1]:
            slot.discard()
        self._free += [slot for slot, _ in arrived]
        return (arrived[-1][0].read(), arrived[-1][1]) if arrived else None
