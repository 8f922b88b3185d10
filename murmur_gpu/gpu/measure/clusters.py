"""The connected parts of the neighbour graph, by union-find on the device."""

import wgpu

from murmur_gpu.gpu.measure.records import REDUCTIONS, REDUCTIONS_SOURCE
from murmur_gpu.gpu.runtime.kernel import submit
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.step.memory import FlockMemory


class ClusterFinder:
    """Fills `labels`, by replica and id, with the lowest id in each bird's cluster, and counts the clusters
    into `reductions`."""

    def __init__(
        self, memory: FlockMemory, labels: wgpu.GPUBuffer, reductions: wgpu.GPUBuffer | None = None
    ) -> None:
        self.labels, self._device, self._flocks = labels, memory.device, memory.buffers["flocks"]
        # A loop that is cut short here spoils only the clusters, so it is reported to a copy of the records.
        self._own_flocks = memory.storage(self._flocks.size)
        reductions = reductions or memory.storage(memory.sizes.replicas * REDUCTIONS.size)
        extra = {"labels": labels, "reductions": reductions, "flocks": self._own_flocks}
        self._passes = [
            memory.kernel(f"measure/clusters/{stem}", extra=extra, imports={"reductions": REDUCTIONS_SOURCE})
            for stem in ("begin", "join", "label")
        ]

    def run(self) -> None:
        queue_of(self._device).copy(self._flocks, self._own_flocks)
        submit(self._device, self._passes)
