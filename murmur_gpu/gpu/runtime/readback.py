"""Getting bytes from the device: through a staging buffer, which the host reads once the copy is done."""

from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray
from wgpu.backends.wgpu_native import ffi, lib

from murmur_gpu.gpu.runtime.queue import Fence, queue_of

_ROW_ALIGNMENT = 256  # bytes, in a copy from a texture


class Staging:
    """Copy into `buffer`, then `send`, then `read`; and again as often as needed."""

    def __init__(self, device: wgpu.GPUDevice, size: int) -> None:
        self._queue = queue_of(device)
        self._queue.check_usable()
        self.buffer = device.create_buffer(size=size, usage="MAP_READ|COPY_DST")
        self._mapped: Fence

    def send(self) -> None:
        self._mapped = self._queue.map(self.buffer)

    @property
    def has_arrived(self) -> bool:
        """As of the queue's last submit or poll."""
        return self._mapped.passed

    def wait(self) -> None:
        self._queue.wait(self._mapped)

    def read(self) -> bytearray:
        """This waits, unless the copy has arrived."""
        self.wait()
        address = self._queue.call(lib.wgpuBufferGetMappedRange, self.buffer._internal, 0, self.buffer.size)
        data = bytearray(ffi.buffer(address, self.buffer.size))
        lib.wgpuBufferUnmap(self.buffer._internal)
        return data

    def discard(self) -> None:
        """In place of `read`."""
        self.wait()
        lib.wgpuBufferUnmap(self.buffer._internal)


def read_buffer(
    device: wgpu.GPUDevice, buffer: wgpu.GPUBuffer, offset: int = 0, size: int | None = None
) -> bytearray:
    """Wait for the work so far, and return the bytes."""
    staging = Staging(device, buffer.size - offset if size is None else size)
    with queue_of(device).recording() as encoder:
        encoder.copy_buffer_to_buffer(buffer, offset, staging.buffer, 0, staging.buffer.size)
        staging.send()
    return staging.read()


def read_texture(
    device: wgpu.GPUDevice, place: Any, size: tuple[int, int, int], texel_bytes: int
) -> NDArray[np.uint8]:
    """Likewise, with a row of bytes for each row of texels."""
    row_bytes = size[0] * texel_bytes
    pitch = -(-row_bytes // _ROW_ALIGNMENT) * _ROW_ALIGNMENT
    staging = Staging(device, pitch * size[1])
    with queue_of(device).recording() as encoder:
        encoder.copy_texture_to_buffer(place, {"buffer": staging.buffer, "bytes_per_row": pitch}, size)
        staging.send()
    return np.frombuffer(staging.read(), np.uint8).reshape(-1, pitch)[:, :row_bytes]
