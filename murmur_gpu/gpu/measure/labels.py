"""A number for each bird, left on the device for a renderer to colour by."""

import wgpu

from murmur_gpu.gpu.measure.clusters import ClusterFinder
from murmur_gpu.gpu.runtime.kernel import Kernel, submit
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.gpu.step.queries import label_kernel


class BirdLabels:
    """Each method refills and returns its own storage buffer, a u32 a bird by replica and id. None waits."""

    def __init__(self, memory: FlockMemory) -> None:
        self._memory = memory
        self._census: tuple[wgpu.GPUBuffer, Kernel] | None = None
        self._clusters: tuple[wgpu.GPUBuffer, ClusterFinder] | None = None
        self._numbers: dict[str, tuple[wgpu.GPUBuffer, Kernel]] = {}

    def neighbour_counts(self) -> wgpu.GPUBuffer:
        if self._census is None:
            counts = self._word_a_bird()
            self._census = (
                counts,
                self._memory.kernel("step/count_neighbours", extra={"neighbour_counts": counts}),
            )
        submit(self._memory.device, [self._census[1]])
        return self._census[0]

    def clusters(self) -> wgpu.GPUBuffer:
        """The lowest id in each bird's cluster."""
        if self._clusters is None:
            labels = self._word_a_bird()
            self._clusters = labels, ClusterFinder(self._memory, labels)
        self._clusters[1].run()
        return self._clusters[0]

    def numbers(self, name: str) -> wgpu.GPUBuffer:
        """An f32 a bird, and not a u32: its group's number or a field, as `label_kernel` names them."""
        if name not in self._numbers:
            labels = self._word_a_bird()
            self._numbers[name] = labels, label_kernel(self._memory, name, labels)
        labels, kernel = self._numbers[name]
        submit(self._memory.device, [kernel])
        return labels

    def _word_a_bird(self) -> wgpu.GPUBuffer:
        return self._memory.storage(4 * self._memory.sizes.total)
