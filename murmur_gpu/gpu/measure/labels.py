"""A number for each bird, left on the device for a renderer to colour by."""

import wgpu

from murmur_gpu.gpu.measure.clusters import ClusterFinder
from murmur_gpu.gpu.runtime.kernel import Kernel, submit
from murmur_gpu.gpu.step.memory import FlockMemory


class BirdLabels:
    """Each method refills and returns its own storage buffer, a u32 a bird by replica and id. None waits."""

    def __init__(self, memory: FlockMemory) -> None:
        self._memory = memory
        self._counts: tuple[wgpu.GPUBuffer, Kernel] | None = None
        self._clusters: tuple[wgpu.GPUBuffer, ClusterFinder] | None = None

    def neighbour_counts(self) -> wgpu.GPUBuffer:
        if self._counts is None:
            counts = self._word_a_bird()
            self._counts = (
                counts,
                self._memory.kernel("step/count_neighbours", extra={"neighbour_counts": counts}),
            )
        submit(self._memory.device, [self._counts[1]])
        return self._counts[0]

    def clusters(self) -> wgpu.GPUBuffer:
        """The lowest id in each bird's cluster."""
        if self._clusters is None:
            labels = self._word_a_bird()
            self._clusters = labels, ClusterFinder(self._memory, labels)
        self._clusters[1].run()
        return self._clusters[0]

    def _word_a_bird(self) -> wgpu.GPUBuffer:
        return self._memory.storage(4 * self._memory.sizes.total)
