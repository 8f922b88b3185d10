"""All that the bench does with the device's queue, fences and clock."""

from collections import deque

import numpy as np
import wgpu
from numpy.typing import NDArray

from murmur_gpu.gpu.runtime.kernel import Kernel, submit
from murmur_gpu.gpu.runtime.queue import Fence, queue_of
from murmur_gpu.gpu.runtime.readback import read_buffer
from murmur_gpu.gpu.runtime.timestamps import Timestamps, has_clock
from murmur_gpu.simulation import Simulation

_FRAMES_IN_FLIGHT = 2


def pass_milliseconds(simulation: Simulation, steps: int = 15) -> dict[str, float]:
    """The median time of each pass by the device's own clock, or nothing if it has none.

    Each pass is timed in a compute pass of its own, so on a GPU these add up to more than a step.
    """
    engine = simulation.gpu
    device, kernels = engine.device, engine.step_passes
    if not has_clock(device):
        return {}
    stamps = Timestamps(device, len(kernels) * steps)
    for step in range(steps):
        with queue_of(device).batch():  # a submit each, to stay within a desktop's watchdog
            for index, kernel in enumerate(kernels, step * len(kernels)):
                with stamps.span(index):
                    submit(device, [kernel])
            engine.steps += 1
    simulation.wait()
    stamps.resolve()
    samples = stamps.seconds(read_buffer(device, stamps.resolved)).reshape(steps, len(kernels))
    return {
        kernel.name: 1e3 * float(np.nanmedian(seconds))
        for kernel, seconds in zip(kernels, samples.T, strict=True)
        if np.isfinite(seconds).any()
    }


def written_by(device: wgpu.GPUDevice, kernel: Kernel, buffer: wgpu.GPUBuffer) -> NDArray[np.uint32]:
    """Run `kernel` once, and read the words of `buffer`."""
    submit(device, [kernel])
    return np.frombuffer(read_buffer(device, buffer), np.uint32)


def search(simulation: Simulation) -> None:
    """Sort and search again from each bird's range of the step before, and wait for it."""
    submit(simulation.gpu.device, simulation.gpu.resort_passes)
    simulation.wait()


class SwapChain:
    """Holds offscreen drawing back as a window's swap chain would."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._queue = queue_of(device)
        self._in_flight: deque[Fence] = deque()

    def present(self) -> None:
        self._in_flight.append(self._queue.fence())
        if len(self._in_flight) > _FRAMES_IN_FLIGHT:
            self._queue.wait(self._in_flight.popleft())
