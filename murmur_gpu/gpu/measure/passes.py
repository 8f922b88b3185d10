"""A copy of the birds in id order, and the passes that measure it. Measuring never waits for the device.

Sums over birds are taken in id order and sums over pairs in fixed point, so every run rounds alike.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import wgpu

from murmur_gpu.core.state import Array
from murmur_gpu.gpu.measure import records
from murmur_gpu.gpu.measure.clusters import ClusterFinder
from murmur_gpu.gpu.measure.nearest_search import NearestSearch
from murmur_gpu.gpu.runtime.kernel import Kernel, Resource, submit
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.runtime.readback import read_buffer
from murmur_gpu.gpu.runtime.shader import Source, compose
from murmur_gpu.gpu.runtime.table import Table
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.gpu.step.queries import label_pass
from murmur_gpu.gpu.step.shader_key import words
from murmur_gpu.gpu.step.sizes import GROUP
from murmur_gpu.gpu.step.transfer import fields_from
from murmur_gpu.measure.correlation import FLUCTUATIONS, POOLS, Draw, is_pooled
from murmur_gpu.measure.declaration import Stage
from murmur_gpu.models.model import Model

_BIRDS_A_THREAD = 8
_BIRDS_A_SOFTWARE_THREAD = 48  # it has few cores to fill, and a workgroup costs it much to start
_MOST_GROUPS = 512  # partial sums a replica
_PARTIAL_BYTES = 64  # a mat4x4f


class MeasurePasses:
    """For one `FlockMemory`, and reused from one moment to the next."""

    def __init__(self, memory: FlockMemory) -> None:
        self.device, self.sizes, self._textured = memory.device, memory.sizes, memory.textured
        sizes, self.models = memory.sizes, memory.models
        birds_a_thread = _BIRDS_A_SOFTWARE_THREAD if memory.textured else _BIRDS_A_THREAD
        self._groups = min(-(-sizes.birds // (GROUP * birds_a_thread)), _MOST_GROUPS)
        self._bits = records.digit_bits(sizes.birds)
        self.reductions = memory.storage(sizes.replicas * records.REDUCTIONS.size)
        self._draw = self.device.create_buffer(size=records.DRAW.size, usage="UNIFORM|COPY_DST")
        self._draw_bytes = b""
        self._kernels: dict[object, Kernel] = {}
        plan = records.PLAN.record(birds=sizes.birds, groups=self._groups, digit_bits=self._bits, two=2)
        self._scratch = memory.storage(4 * sizes.total)  # a word a bird, for one stage at a time
        self._resources: dict[str, Resource] = {
            "plan": self.device.create_buffer_with_data(data=plan.tobytes(), usage="UNIFORM"),
            "draw": self._draw,
            "reductions": self.reductions,
            "partials": memory.storage(_PARTIAL_BYTES * self._groups * sizes.replicas),
            "digit_counts": memory.storage((4 * records.KEYS << self._bits) * sizes.replicas),
            **dict.fromkeys(["neighbour_counts", "candidates", "gaps", "angles"], self._scratch),
        }
        self._provided: dict[str, str | Source] = {
            "reductions": records.REDUCTIONS_SOURCE,
            "measure_header": records.measure_header(self.models[0].space),
        }
        self._tables = [self._add_table(name) for name in ("snapshot_places", "snapshot_flights")]

        self._copying = [self._over(memory, "measure/take_snapshot"), self._over(memory, "measure/begin", 1)]
        if self.models[0].space.periodic:
            self._copying += self._reduction("phases")
        self._copying += self._reduction("means")
        self._stages: dict[str, list[Kernel]] = {}
        self.done: set[Stage] = set()
        self._finder: ClusterFinder | None = None
        self._numbers: dict[str, tuple[wgpu.GPUBuffer, Kernel]] = {}  # of the fields

    def take_snapshot(self, models: Sequence[Model]) -> None:
        """Copy the flock as it is now, and take its means."""
        self.models = models
        self.done = set()
        submit(self.device, self._copying)

    def copied_birds(self) -> tuple[Array, Array, Array]:
        """Positions from the origin, headings and speeds, read back by replica and id. This waits."""
        shape = self.sizes.replicas, self.sizes.birds, 4
        places, flights = (
            it.read().view(np.float32).reshape(shape).astype(np.float64) for it in self._tables
        )
        return places[..., :3], flights[..., :3], flights[..., 3]

    def copy_fields(self, memory: FlockMemory) -> None:
        """Only users' measures read them, so a queued reading does without."""
        self._numbers = self._numbers or {
            path: label_pass(memory, path) for path, _ in words(memory.key.fields)
        }
        if self._numbers:
            submit(self.device, [kernel for _, kernel in self._numbers.values()])

    def copied_fields(self) -> dict[str, Array]:
        shape = self.sizes.replicas, self.sizes.birds
        numbers = (
            np.frombuffer(read_buffer(self.device, it), np.float32).reshape(shape)
            for it, _ in self._numbers.values()
        )
        return fields_from(numbers, self.models[0].fields)

    def run_stages(self, stages: Iterable[Stage], unchanged: FlockMemory | None) -> None:
        """Those not yet done. `unchanged` is the flock's own memory, if it is still as in the snapshot."""
        due = [stage for stage in dict.fromkeys(stages) if stage not in self.done]
        for stage in due:
            if stage not in self._stages:
                self._stages[stage] = self._stage_kernels(stage)
        if kernels := [kernel for stage in due for kernel in self._stages[stage]]:
            submit(self.device, kernels)
        if "clusters" in due:
            self._count_clusters(unchanged)
        self.done.update(due)

    def tally_pairs(self, of: str, draw: Draw) -> None:
        """After the stages of `correlation_length`."""
        pooled = is_pooled(self.sizes.birds, draw) and bool(self._pooling)
        groups = -(-draw.count // records.PAIRS_A_GROUP)
        pairs = self._kernel("pairs", groups, product=f"measure/product/{'pooled' if pooled else 'own'}")
        data = records.DRAW.record(**vars(draw), kind=FLUCTUATIONS.index(of)).tobytes()
        if data != self._draw_bytes:  # a write would end the batch
            queue_of(self.device).write(self._draw, 0, data)
            self._draw_bytes = data
        pooling = self._pooling if pooled and draw.first == 0 else []
        submit(self.device, [*pooling, self._kernel("clear_pairs", 1), pairs])

    def agitation(self) -> wgpu.GPUBuffer:
        """An f32 a bird, by replica and id; negative for a bird at rest. The next stage overwrites it."""
        submit(self.device, [self._kernel("agitation")])
        return self._scratch

    def _stage_kernels(self, stage: Stage) -> list[Kernel]:
        """Clusters and agitation have methods of their own."""
        if stage == "axes":
            return [*self._reduction("spread"), *self._reduction("axes")]
        if stage == "length":
            digit = [self._kernel("count_digits"), self._kernel("pick_digits", 1)]
            return digit * (records.KEY_BITS // self._bits)
        if stage == "diameter":
            pairs = [self._kernel("diameter_candidates"), self._kernel("diameter", self.sizes.groups)]
            return self._reduction("farthest") * 3 + pairs
        if stage == "nearest":
            return self._reduction("nearest")
        if stage == "gaps":
            memory = NearestSearch(self.device, self.models, self.sizes.birds, self._textured)
            search = [*self._filling(memory), self._over(memory, "measure/gaps")]
            shader = compose("measure/gate", self._provided)
            gates = [
                Kernel(self.device, shader, {**self._resources, "gate": it}, 1)
                for it in memory.gates.values()
            ]
            return [*gates, *search]
        return [self._kernel("speeds")] if stage == "speeds" else []

    @cached_property
    def _pooling(self) -> list[Kernel]:
        """None for a batch whose cubes the device cannot bind; its error bars are then wider."""
        size = 4 * records.POOL_WORDS * POOLS**3 * self.sizes.replicas
        if size > self.device.limits["max-storage-buffer-binding-size"]:
            return []
        self._resources["pools"] = self.device.create_buffer(size=size, usage="STORAGE")
        self._add_table("pooled")
        return [self._kernel(f"pools/{stem}") for stem in ("empty", "fill", "share")]

    def _add_table(self, name: str) -> Table:
        table = Table(self.device, name, self.sizes.total, "vec4f", self._textured)
        self._resources[name] = table.resource
        self._provided |= table.imports()
        return table

    def _count_clusters(self, unchanged: FlockMemory | None) -> None:
        if unchanged is None:
            memory = FlockMemory(self.device, self.models, self.sizes.birds, self._textured)
            memory.slicer.wary = True
            submit(self.device, self._filling(memory))
            ClusterFinder(memory, self._scratch, self.reductions).run()
            return
        self._finder = self._finder or ClusterFinder(unchanged, self._scratch, self.reductions)
        self._finder.run()

    def _filling(self, memory: FlockMemory) -> list[Kernel]:
        """The passes that put the snapshot's birds into new memory and find their neighbours."""
        memory.write_params(memory.models)
        return [self._over(memory, "measure/restore"), *memory.resorting_passes(memory.sorting_passes())]

    def _over(self, memory: FlockMemory, stem: str, groups: int | None = None) -> Kernel:
        return memory.kernel(stem, groups, self._resources, self._provided)

    def _kernel(self, stem: str, groups: int | None = None, **imports: Any) -> Kernel:
        """Made once. By default its workgroups stride over the birds."""
        if (key := (stem, groups, *imports.values())) not in self._kernels:
            shader, groups = compose(f"measure/{stem}", self._provided | imports), groups or self._groups
            self._kernels[key] = Kernel(self.device, shader, self._resources, groups, self.sizes.replicas)
        return self._kernels[key]

    def _reduction(self, name: str) -> list[Kernel]:
        terms = f"measure/sums/{name}"
        return [self._kernel("reduce_partial", sums=terms), self._kernel("reduce_final", 1, sums=terms)]
