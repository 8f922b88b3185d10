"""A batch of flocks in device memory, and the kernels that can be made over it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from murmur_gpu.gpu.runtime.kernel import Kernel, Resource, Resources
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.runtime.readback import read_buffer
from murmur_gpu.gpu.runtime.shader import Provided, Shader, compose
from murmur_gpu.gpu.runtime.table import Table
from murmur_gpu.gpu.step.codegen import model_imports
from murmur_gpu.gpu.step.faults import check_faults
from murmur_gpu.gpu.step.records import SIZES, flock_struct, packed_params
from murmur_gpu.gpu.step.shader_key import ShaderKey
from murmur_gpu.gpu.step.sizes import Sizes
from murmur_gpu.gpu.step.slicing import Slicer
from murmur_gpu.gpu.step.uniforms import uniform_imports, uniform_rows
from murmur_gpu.models.model import Model
from murmur_gpu.physics.probes import probe_ids

_SLICED = ("search/grid/starts", "search/neighbourhood/all")  # their work grows with the birds in sight


class FlockMemory:
    """Between steps the birds lie sorted by cell, a replica after another, with their neighbours found.

    places    position from the origin as f32 bits, and id
    motion    every bird's flight, then its spin, each row of its fields and, in id order, of its traits;
              one table, since a pass may bind only eight buffers
    starts    the first slot of each cell
    lists     the slots of each bird's k nearest, nearest first
    moved_*   birds on their way from steering to sorting, then the search's queues; free between steps
    flocks    a `Flock` record for each replica
    """

    def __init__(self, device: wgpu.GPUDevice, models: Sequence[Model], birds: int, textured: bool) -> None:
        self.device, self.models, self.textured = device, models, textured
        self._queue = queue_of(device)
        self.key = key = ShaderKey.of(models)
        self.sizes = sizes = Sizes.of(models, birds)
        self.flock_dtype = flock_struct(key).dtype
        buffer_bytes = sizes.buffer_bytes | {"flocks": sizes.replicas * self.flock_dtype.itemsize}
        if key.predator.hunts_nearest:
            buffer_bytes["quarries"] = 16 * sizes.replicas * key.predators * sizes.quarry_groups
        uniforms = self.flock_dtype["uniforms"]
        table_rows = sizes.table_rows
        if textured:
            table_rows |= {name: sizes.replicas * rows for name, rows in uniform_rows(uniforms).items()}
        else:
            buffer_bytes["step_uniforms"] = sizes.replicas * uniforms.itemsize
        self.tables = {
            name: Table(device, name, rows, "vec4f" if name == "motion" else "vec4u", textured)
            for name, rows in table_rows.items()
        }
        self.buffers = {name: self.storage(size) for name, size in buffer_bytes.items()}
        self.bytes = sum(buffer_bytes.values()) + sum(table.bytes for table in self.tables.values())

        probes = probe_ids(sizes.birds)
        counts = sizes.birds, sizes.total, sizes.cells, sizes.scan_blocks, len(probes), probes.step, 2
        uniform = device.create_buffer_with_data(
            data=np.array([(*counts, sizes.quarry_groups, 0, 1)], SIZES.dtype).tobytes(),
            usage="UNIFORM|COPY_DST",
        )
        self.slicer = Slicer(device, sizes, uniform)
        self.resources: dict[str, Resource] = {"sizes": uniform, **self.buffers}
        self.provided = model_imports(key) | uniform_imports(uniforms, textured)
        for name, table in self.tables.items():
            self.resources[name] = table.resource
            self.provided |= table.imports()

    def storage(self, size: int) -> wgpu.GPUBuffer:
        """A new storage buffer of `size` zero bytes."""
        return self.device.create_buffer(size=size, usage="STORAGE|INDIRECT|COPY_SRC|COPY_DST")

    def kernel(
        self,
        stem: str,
        groups: int | None = None,
        extra: Resources | None = None,
        imports: Provided | None = None,
    ) -> Kernel:
        """The pass wgsl/`stem`.wgsl over every replica; by default with a thread a bird."""
        resources, replicas = {**self.resources, **(extra or {})}, self.sizes.replicas
        shader = compose(stem, {**self.provided, **(imports or {})})
        slicer = self._slicer_for(shader) if groups is None else None
        dispatch = self._dispatch(groups or self.sizes.groups, replicas)
        return Kernel(self.device, shader, resources, dispatch, replicas, slicer)

    def batch_kernel(self, stem: str, groups: int | wgpu.GPUBuffer, extra: Resources | None = None) -> Kernel:
        """A pass whose workgroups take no notice of where replicas begin."""
        shader, resources = compose(stem, self.provided), {**self.resources, **(extra or {})}
        dispatch = self._dispatch(groups, 1) if isinstance(groups, int) else groups
        return Kernel(self.device, shader, resources, dispatch, slicer=self._slicer_for(shader))

    def _dispatch(self, groups: int, replicas: int) -> int | wgpu.GPUBuffer:
        """Where a pass takes its size from."""
        return groups

    def _slicer_for(self, shader: Shader) -> Slicer | None:
        """Such a shader takes its workgroup's number from `unsliced`, as lib/bird_pass.wgsl does."""
        return self.slicer if any(map(shader.includes, _SLICED)) else None

    def sorting_passes(self) -> list[Kernel]:
        """From birds that are counted into cells to birds that are sorted and know their neighbours."""
        if self.models[0].neighbours.rule == "all":
            return [self.kernel("search/scatter")]
        scan = [
            self.batch_kernel(f"search/{stem}", self.sizes.scan_blocks) for stem in ("scan_reduce", "scan")
        ]
        if not self.sizes.kept:
            return [*scan, self.kernel("search/cell_list"), self.kernel("search/scatter")]
        coarse = self.batch_kernel("search/search_coarse", self.sizes.coarse_groups)
        fallback = self.batch_kernel("search/search_fallback", self.buffers["marks"])
        return [*scan, self.kernel("search/scatter"), self.kernel("search/search"), coarse, fallback]

    def resorting_passes(self, sorting: list[Kernel]) -> list[Kernel]:
        """The same from birds in any order, without taking a step."""
        return [self.kernel("search/replan", groups=1), self.kernel("search/recount"), *sorting]

    def write_params(self, models: Sequence[Model]) -> None:
        self.models = models
        records = packed_params(models, self.key, self.sizes.birds, self.flock_dtype["uniforms"]["params"])
        for buffer in (self.buffers[name] for name in ("flocks", "step_uniforms") if name in self.buffers):
            for replica, record in enumerate(records):
                self._queue.write(buffer, replica * buffer.size // len(records), record.tobytes())
        if self.textured:
            self._write_constants(records)

    def write_flocks(self, flocks: NDArray[Any]) -> None:
        self._queue.write(self.buffers["flocks"], 0, flocks.view(np.uint8))
        if self.textured:
            self._write_constants(flocks["uniforms"]["params"])
        else:
            self._queue.write(self.buffers["step_uniforms"], 0, flocks["uniforms"].tobytes())

    def _write_constants(self, params: NDArray[Any]) -> None:
        self.tables["constants"].write(np.frombuffer(params.tobytes(), np.uint32).reshape(-1, 4))

    def read_flocks(self) -> NDArray[Any]:
        """The replicas' records. Raises if a pass has reported that its results are wrong."""
        flocks = np.frombuffer(read_buffer(self.device, self.buffers["flocks"]), self.flock_dtype)
        check_faults(flocks, self.models[0].own_sections)
        return flocks
