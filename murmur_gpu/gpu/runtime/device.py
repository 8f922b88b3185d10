"""Choosing and opening the one device that simulations and renderers share."""

import contextlib
import logging
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import TypeVar

import wgpu

from murmur_gpu.errors import AdapterError, DeviceLostError, InputError, NoAdapterError, unknown_name
from murmur_gpu.gpu.runtime.failures import describe as describe
from murmur_gpu.gpu.runtime.failures import raise_failures_of
from murmur_gpu.gpu.runtime.queue import Queue, queue_of

Result = TypeVar("Result")

# Held to the least that common hardware offers, so that a large GPU cannot hide what a small one refuses.
PORTABLE_LIMITS = {
    "max-storage-buffers-per-shader-stage": 8,
    "max-compute-workgroup-storage-size": 16384,
}
_STORAGES = ("buffers", "textures")
_CHOICES = ("MURMUR_GPU", "WGPU_BACKEND_TYPE", "WGPUPY_WGPU_ADAPTER_NAME")  # by which a user picks an adapter

_shared: wgpu.GPUDevice | None = None
_opening = threading.Lock()
_pinned = threading.local()
_stand_ins: dict[str, wgpu.GPUDevice] = {}  # by name; a device is never freed, so each is opened once


def adapters() -> list[wgpu.GPUAdapter]:
    """Every adapter on this machine."""
    _quieten_drivers()
    return list(wgpu.gpu.enumerate_adapters_sync())


def shared_device() -> wgpu.GPUDevice:
    """The device of the preferred adapter, unless `on_any_backend` has had to leave that."""
    Queue.check_usable()
    with _opening:
        if _shared is None:
            return _share(_first_to_open())
        return _shared


def on_any_backend(work: Callable[[], Result]) -> Result:
    """Do `work` on the shared device and, if the adapter fails it, from the start on each of the others.

    The one that succeeds is shared from then on. Within other such work, a failure is left to that.
    """
    if getattr(_pinned, "depth", 0):
        return work()
    usual = shared_device()
    with pinned_adapter():
        try:
            return work()
        except AdapterError as failure:
            traceback.clear_frames(failure.__traceback__)  # which hold the attempt's memory
            again = [usual.adapter] if isinstance(failure, DeviceLostError) else []
            for device in _instead_of(usual.adapter, failure, again):
                _share(device)
                try:
                    return work()
                except AdapterError:
                    _share(usual)
                except BaseException:
                    _share(usual)
                    raise
            raise


@contextlib.contextmanager
def pinned_adapter() -> Iterator[None]:
    """Within, a failure is raised and no other adapter is tried: for work that judges this one."""
    _pinned.depth = getattr(_pinned, "depth", 0) + 1
    try:
        yield
    finally:
        _pinned.depth -= 1


def preferred_adapter() -> wgpu.GPUAdapter:
    """The fastest, or the one that WGPUPY_WGPU_ADAPTER_NAME or WGPU_BACKEND_TYPE names.

    Where there are several of its kind, MURMUR_GPU gives the number of one, from 0.
    """
    _quieten_drivers()
    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except RuntimeError as error:
        raise NoAdapterError(
            "no graphics adapter found; install your GPU's driver, or Mesa's software one "
            "(mesa-vulkan-drivers on Debian and Ubuntu), or choose the numpy engine"
        ) from error
    number = os.environ.get("MURMUR_GPU", "").strip()
    return _numbered(adapter, number) if number else adapter


def is_software(device: wgpu.GPUDevice) -> bool:
    """Whether the shaders run on the CPU."""
    return _is_cpu(device.adapter)


def keeps_textures(device: wgpu.GPUDevice) -> bool:
    """Whether birds lie in textures, which only a software adapter reads faster than buffers."""
    storage = os.environ.get("MURMUR_STORAGE", "").strip().lower()
    if storage and storage not in _STORAGES:
        raise unknown_name("MURMUR_STORAGE", storage, _STORAGES)
    return storage == "textures" if storage else is_software(device)


def takes_gpu_path(device: wgpu.GPUDevice) -> bool:
    """With MURMUR_STORAGE=buffers a software adapter does all that a GPU does, so that it can be tested."""
    return not (is_software(device) and keeps_textures(device))


def _share(device: wgpu.GPUDevice) -> wgpu.GPUDevice:
    global _shared
    _shared = device
    raise_failures_of(device.adapter)
    return device


def _is_cpu(adapter: wgpu.GPUAdapter) -> bool:
    return bool(adapter.info["adapter_type"] == "CPU")


def _first_to_open() -> wgpu.GPUDevice:
    adapter = preferred_adapter()
    try:
        return _opened(adapter)
    except AdapterError as failure:
        if device := next(_instead_of(adapter, failure, []), None):
            return device
        raise


def _opened(adapter: wgpu.GPUAdapter) -> wgpu.GPUDevice:
    features = [name for name in ["timestamp-query"] if name in adapter.features]
    try:
        device = adapter.request_device_sync(required_features=features, required_limits=PORTABLE_LIMITS)
    except RuntimeError as error:
        raise AdapterError(f"cannot open {describe(adapter)}: {' '.join(str(error).split())}") from None
    queue_of(device)
    return device


def _stand_in(adapter: wgpu.GPUAdapter) -> wgpu.GPUDevice:
    name = describe(adapter)
    with contextlib.suppress(KeyError, DeviceLostError):
        queue_of(_stand_ins[name]).check_not_lost()
        return _stand_ins[name]
    _stand_ins[name] = _opened(adapter)
    return _stand_ins[name]


def _instead_of(
    failed: wgpu.GPUAdapter, failure: AdapterError, first: list[wgpu.GPUAdapter]
) -> Iterator[wgpu.GPUDevice]:
    """Devices to try: none that the user has ruled out, and never software in place of a GPU."""
    chosen = any(os.environ.get(name, "").strip() for name in _CHOICES)
    others = [] if chosen else [each for each in adapters() if each.info != failed.info]
    others.sort(key=lambda each: (each.info["backend_type"] == "OpenGL", each.info["adapter_type"]))
    for adapter in first + [each for each in others if _is_cpu(failed) or not _is_cpu(each)]:
        try:
            device = _stand_in(adapter)
        except AdapterError:
            continue
        logging.getLogger("murmur_gpu").warning("murmur: %s. Trying %s.", failure, describe(adapter))
        yield device


def _numbered(default: wgpu.GPUAdapter, number: str) -> wgpu.GPUAdapter:
    """A GPU is listed once for each backend, so only the default's backend and type are counted."""
    kind = ("backend_type", "adapter_type")
    alike = [each for each in adapters() if all(each.info[key] == default.info[key] for key in kind)]
    if not number.isdecimal() or int(number) >= len(alike):
        known = ", ".join(f"{index} for {describe(each)}" for index, each in enumerate(alike))
        raise InputError(f"MURMUR_GPU cannot be {number!r}; this machine has {known}")
    return alike[int(number)]


def _quieten_drivers() -> None:
    logging.getLogger("wgpu").setLevel(logging.ERROR)  # it warns of downlevel flags that nothing here uses
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())  # Mesa complains when it is unset
