"""Handing work to the device, and learning when it is done, without ever blocking inside wgpu.

A blocking poll holds the lock that a submit needs, so the host and the GPU would take turns; on Metal it can
also hang (gfx-rs/wgpu#9470, #9531). wgpu-py polls in no other way, and its wrappers take longer than
a GPU's step, so this calls wgpu-native itself, whose version is pinned.
"""

import atexit
import contextlib
import functools
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import wgpu
from wgpu.backends.wgpu_native import GPUCommandEncoder, ffi, lib
from wgpu.backends.wgpu_native._api import libf  # as lib, but raising the errors that a call reports

from murmur_gpu.errors import DeviceError
from murmur_gpu.gpu.runtime.aborts import AbortedError, guarded
from murmur_gpu.gpu.runtime.failures import describe, device_lost
from murmur_gpu.gpu.runtime.interrupts import interrupts_held

_NAP_SHARE = 1 / 32  # of the time waited so far
_LONGEST_NAP = 0.001  # s
_WATCH_SECONDS = 0.004  # between polls while the caller is away

_WITHIN_A_BATCH = contextlib.nullcontext()
_calling = threading.RLock()


class Fence:
    """The end of some work. It came between the times `earliest` and `latest`, s of `perf_counter`."""

    def __init__(self, queue: "Queue") -> None:
        self.queue = queue
        self.earliest, self.latest = time.perf_counter(), math.inf
        self.failed = False
        self.handle = ffi.new_handle(self)
        queue.pending.add(self)

    @property
    def passed(self) -> bool:
        """As of the last submit or poll."""
        return self.latest < math.inf

    def finish(self, failed: bool) -> None:
        self.failed, self.handle = failed, None
        self.earliest, self.latest = max(self.earliest, self.queue.polled_at), time.perf_counter()
        self.queue.pending.discard(self)


class _Batch(threading.local):
    is_open = False
    encoder: wgpu.GPUCommandEncoder | None = None
    pass_descriptors: Iterator[Any] | None = None

    def __init__(self) -> None:
        self.mappings: list[tuple[wgpu.GPUBuffer, Fence]] = []


class Queue:
    """Each block of `recording` is one submit, unless it lies within a `batch`.

    wgpu's own `write_buffer` lands before everything in the open batch. `write` keeps its turn.
    """

    unusable = ""  # why no device can be used in this process any more

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self.device = device
        self.pending: set[Fence] = set()
        self.polled_at = 0.0
        self._batch = _Batch()
        self._watched = threading.Event()
        threading.Thread(target=self._watch, name="murmur fences", daemon=True).start()
        device._poller._poll_func = self._poll_for_promises
        atexit.register(self._drain)

    def batch(self) -> contextlib.AbstractContextManager[None]:
        """What is recorded within goes to the device together, at the end or at a `flush`."""
        return _WITHIN_A_BATCH if self._batch.is_open else self._outermost_batch()

    @property
    def in_batch(self) -> bool:
        return self._batch.is_open

    @contextlib.contextmanager
    def recording(self) -> Iterator[wgpu.GPUCommandEncoder]:
        with self.batch():
            yield self._encoder()

    def begin_compute_pass(self) -> Any:
        """Within a batch. The caller ends and releases wgpu-native's pass encoder."""
        descriptors = self._batch.pass_descriptors
        descriptor = next(descriptors) if descriptors else ffi.NULL
        return lib.wgpuCommandEncoderBeginComputePass(self._encoder()._internal, descriptor)

    @contextlib.contextmanager
    def stamping(self, pass_descriptors: Iterator[Any]) -> Iterator[None]:
        """Each compute pass begun within takes the next of these descriptors."""
        self._batch.pass_descriptors = pass_descriptors
        try:
            yield
        finally:
            self._batch.pass_descriptors = None

    def flush(self) -> None:
        """Submit what the open batch holds so far."""
        batch = self._batch
        encoder, batch.encoder = batch.encoder, None
        if encoder is not None:
            self._submit(encoder)
        while batch.mappings:
            buffer, fence = batch.mappings.pop(0)
            told = _callback_info(_mapped, fence)
            lib.wgpuBufferMapAsync(buffer._internal, lib.WGPUMapMode_Read, 0, buffer.size, told)

    def write(self, buffer: wgpu.GPUBuffer, offset: int, data: Any) -> None:
        self.check_usable()
        self.flush()
        self.device.queue.write_buffer(buffer, offset, data)

    def copy(self, source: wgpu.GPUBuffer, target: wgpu.GPUBuffer, offset: int = 0) -> None:
        """All of `source`, to `offset` bytes into `target`."""
        with self.recording() as encoder:
            encoder.copy_buffer_to_buffer(source, 0, target, offset, source.size)

    def fence(self) -> Fence:
        """Submit what is recorded, and mark the end of all work so far. A thread notes when that comes."""
        with self.batch():
            self.flush()
            fence = Fence(self)
            lib.wgpuQueueOnSubmittedWorkDone(self.device.queue._internal, _callback_info(_done, fence))
        if not self._watched.is_set():
            self._watched.set()
        return fence

    def map(self, buffer: wgpu.GPUBuffer) -> Fence:
        """Passed once the host may read `buffer`, as the work recorded so far leaves it."""
        with self.batch():
            fence = Fence(self)
            self._batch.mappings.append((buffer, fence))
        return fence

    def poll(self) -> None:
        """Note which fences the device has passed."""
        with interrupts_held():
            self._polling(lib.wgpuDevicePoll, self.device._internal, False, ffi.NULL)

    def wait(self, fence: Fence) -> None:
        began = time.perf_counter()
        if not fence.passed:
            self.flush()
            self.poll()
        while not fence.passed:
            time.sleep(min(_NAP_SHARE * (time.perf_counter() - began), _LONGEST_NAP))
            self.poll()
        if fence.failed:
            raise device_lost(self.device.adapter)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """For the calls in which wgpu-native would abort on a lost device."""
        self.check_usable()  # a forked process may find the lock held for good
        with _calling:
            self.check_usable()
            try:
                return guarded(function, *arguments)
            except AbortedError:
                adapter = self.device.adapter
                Queue.unusable = (
                    f"{device_lost(adapter)}. Start the program again; if {describe(adapter)} keeps failing, "
                    "`murmur info` lists the backends that WGPU_BACKEND_TYPE can choose"
                )
                raise DeviceError(Queue.unusable) from None

    def check_not_lost(self) -> None:
        """Raise if wgpu already knows of a loss, which is gentler than meeting it in a `call`."""
        self.check_usable()
        self._new_encoder()

    @classmethod
    def check_usable(cls) -> None:
        if cls.unusable:
            raise DeviceError(cls.unusable)

    @contextlib.contextmanager
    def _outermost_batch(self) -> Iterator[None]:
        batch = self._batch
        self.check_usable()
        with interrupts_held():
            batch.is_open = True
            try:
                yield
                self.flush()
            finally:
                batch.is_open, batch.encoder = False, None
                while batch.mappings:
                    batch.mappings.pop()[1].finish(failed=True)

    def _submit(self, encoder: wgpu.GPUCommandEncoder) -> None:
        commands = libf.wgpuCommandEncoderFinish(encoder._internal, ffi.NULL)
        self._polling(lib.wgpuQueueSubmit, self.device.queue._internal, 1, [commands])
        lib.wgpuCommandBufferRelease(commands)

    def _encoder(self) -> wgpu.GPUCommandEncoder:
        if self._batch.encoder is None:
            self._batch.encoder = self._new_encoder()
        return self._batch.encoder

    def _new_encoder(self) -> wgpu.GPUCommandEncoder:
        made = libf.wgpuDeviceCreateCommandEncoder(self.device._internal, ffi.NULL)
        return GPUCommandEncoder("", made, self.device)

    def _polling(self, function: Callable[..., Any], *arguments: Any) -> None:
        began = time.perf_counter()
        self.call(function, *arguments)
        self.polled_at = began

    def _watch(self) -> None:
        """Without this, a caller's idle time could not be told from the device's working time."""
        with contextlib.suppress(DeviceError):  # the caller's next use of the queue raises it
            while self._watched.wait():
                time.sleep(_WATCH_SECONDS)
                self._watched.clear()
                if self.pending and time.perf_counter() - self.polled_at > _WATCH_SECONDS / 2:
                    self.poll()
                if self.pending:
                    self._watched.set()

    def _drain(self) -> None:
        """A driver that is unloaded while it works may crash."""
        with contextlib.suppress(DeviceError):
            self.wait(self.fence())

    def _poll_for_promises(self, block: bool) -> None:
        """In place of wgpu-py's own, for programs that await its promises on this device."""
        if block:
            time.sleep(_LONGEST_NAP / 4)
        with contextlib.suppress(DeviceError):
            self.poll()


@functools.cache
def queue_of(device: wgpu.GPUDevice) -> Queue:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_disown)
    return Queue(device)


def _disown() -> None:
    Queue.unusable = (
        "a forked process cannot use the GPU once its parent has; start workers with "
        'multiprocessing.get_context("spawn")'
    )


def _callback_info(callback: Any, fence: Fence) -> tuple[Any, ...]:
    return ffi.NULL, lib.WGPUCallbackMode_AllowProcessEvents, callback, fence.handle, ffi.NULL


@ffi.callback("WGPUQueueWorkDoneCallback")  # type: ignore[untyped-decorator]
def _done(status: int, message: Any, handle: Any, unused: Any) -> None:
    ffi.from_handle(handle).finish(failed=status != lib.WGPUQueueWorkDoneStatus_Success)


@ffi.callback("WGPUBufferMapCallback")  # type: ignore[untyped-decorator]
def _mapped(status: int, message: Any, handle: Any, unused: Any) -> None:
    ffi.from_handle(handle).finish(failed=status != lib.WGPUMapAsyncStatus_Success)
