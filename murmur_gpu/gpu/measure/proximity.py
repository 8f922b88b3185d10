"""Finding the nearest bird of those whose own neighbours do not tell it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import wgpu

from murmur_gpu.gpu.runtime.dispatch import group_counts
from murmur_gpu.gpu.runtime.kernel import Kernel, Resources
from murmur_gpu.gpu.runtime.shader import Provided, compose
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.models.model import Model
from murmur_gpu.physics.neighbourhood import Neighbourhood

_ANYBODY = Neighbourhood(k=1, max_distance=Neighbourhood.declared()["max_distance"].limits[1])


class Proximity(FlockMemory):
    """Memory for the engine's own search, set to find one bird at any distance and in any direction.

    Most often every bird's nearest is among its neighbours. So each pass takes its size from a gate, which
    the device closes when the search is not needed.
    """

    def __init__(self, device: wgpu.GPUDevice, models: Sequence[Model], birds: int, textured: bool) -> None:
        super().__init__(device, [replace(model, neighbours=_ANYBODY) for model in models], birds, textured)
        self.gates: dict[tuple[int, int], wgpu.GPUBuffer] = {}

    def kernel(
        self,
        stem: str,
        groups: int | None = None,
        extra: Resources | None = None,
        imports: Provided | None = None,
    ) -> Kernel:
        shader = compose(stem, {**self.provided, **(imports or {})})
        gate = self._gate(self.sizes.groups if groups is None else groups, self.sizes.replicas)
        return Kernel(self.device, shader, {**self.resources, **(extra or {})}, gate)

    def batch_kernel(self, stem: str, groups: int | wgpu.GPUBuffer, extra: Resources | None = None) -> Kernel:
        return super().batch_kernel(stem, self._gate(groups, 1) if isinstance(groups, int) else groups, extra)

    def _gate(self, groups: int, depth: int) -> wgpu.GPUBuffer:
        if (groups, depth) not in self.gates:
            x, y = group_counts(groups)
            words = np.array([0, y, depth, x], np.uint32)
            self.gates[groups, depth] = self.device.create_buffer_with_data(
                data=words, usage="STORAGE|INDIRECT"
            )
        return self.gates[groups, depth]
