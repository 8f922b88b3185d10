"""Finding the nearest bird of those whose own neighbours do not tell it."""

from collections.abc import Sequence
from dataclasses import replace

import wgpu

from murmur_gpu.gpu.measure.records import GATE
from murmur_gpu.gpu.runtime.dispatch import group_counts
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.models.model import Model
from murmur_gpu.physics.neighbourhood import ANY_DISTANCE, Neighbourhood

_ANYBODY = Neighbourhood(k=1, max_distance=ANY_DISTANCE)


class NearestSearch(FlockMemory):
    """Memory for the engine's own search, set to find one bird at any distance and in any direction.

    Most often every bird's nearest is among its neighbours. So each pass takes its size from a gate, which
    the device closes when the search is not needed.
    """

    def __init__(self, device: wgpu.GPUDevice, models: Sequence[Model], birds: int, textured: bool) -> None:
        super().__init__(device, [replace(model, neighbours=_ANYBODY) for model in models], birds, textured)
        self.gates: dict[tuple[int, int], wgpu.GPUBuffer] = {}

    def _dispatch(self, groups: int, replicas: int) -> wgpu.GPUBuffer:
        if (groups, replicas) not in self.gates:
            x, y = group_counts(groups)
            gate = GATE.record(groups_y=y, groups_z=replicas, when_open=x).tobytes()
            self.gates[groups, replicas] = self.device.create_buffer_with_data(
                data=gate, usage="STORAGE|INDIRECT"
            )
        return self.gates[groups, replicas]
