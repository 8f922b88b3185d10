"""What a driver's failures are called, and raising them as errors that name the adapter."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import wgpu
from wgpu.backends.wgpu_native._api import error_handler
from wgpu.backends.wgpu_native._helpers import ERROR_TYPES

from murmur_gpu.errors import AdapterError, DeviceLostError


def describe(adapter: wgpu.GPUAdapter) -> str:
    """The adapter's name and backend, as results cite it."""
    return f"{adapter.info['device']} ({adapter.info['backend_type']})"


def device_lost(adapter: wgpu.GPUAdapter) -> DeviceLostError:
    return DeviceLostError(
        f"the device was lost on {describe(adapter)}: its driver was reset, the GPU was unplugged, or a "
        "step took long enough to trip the watchdog"
    )


@contextlib.contextmanager
def refusal_named(device: wgpu.GPUDevice, shader_name: str) -> Iterator[None]:
    """Round the making of a pipeline. The WGSL is valid by then, so an error is the driver's."""
    try:
        yield
    except wgpu.GPUError as error:
        reason = " ".join(str(error).partition("Caused by:")[2].split()) or str(error)
        raise AdapterError(
            f"the driver of {describe(device.adapter)} refused the shader {shader_name} "
            f"(WGPU_BACKEND_TYPE chooses another backend): {reason[:400]}"
        ) from None


def raise_failures_of(adapter: wgpu.GPUAdapter) -> None:
    """From now on, any wgpu call that meets a lost device or exhausted memory raises an AdapterError.

    wgpu reports both as failed validation, or only logs them.
    """

    def error_for(message: str) -> Any:
        if "device is lost" in message:
            return device_lost(adapter)
        if "Not enough memory" in message or "Out of Memory" in message:
            return AdapterError(
                f"{describe(adapter)} has run out of memory; ask for fewer birds or a smaller picture"
            )
        return wgpu.GPUValidationError(message)

    makers: Any = ERROR_TYPES
    makers["Validation"] = makers["OutOfMemory"] = error_for
    logging.getLogger("wgpu").addFilter(_raise_logged_loss)


def _raise_logged_loss(record: logging.LogRecord) -> bool:
    if record.msg == "DEVICE LOST!":
        error_handler.handle_error("Validation", "device is lost")  # the call in progress raises it
    return not str(record.msg).startswith(("DEVICE LOST!", "The WGPU device was lost", "device is lost"))
