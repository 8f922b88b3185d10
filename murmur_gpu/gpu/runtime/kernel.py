"""A compute pass: a cached pipeline, and its buffers bound by name."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, TypeAlias

import wgpu
from wgpu.backends.wgpu_native import ffi, lib

from murmur_gpu.gpu.runtime.dispatch import group_counts
from murmur_gpu.gpu.runtime.failures import refusal_named
from murmur_gpu.gpu.runtime.queue import Queue, queue_of
from murmur_gpu.gpu.runtime.shader import Shader, Variable, compile_module

Resource: TypeAlias = wgpu.GPUBuffer | wgpu.GPUTextureView | wgpu.GPUSampler
Resources = Mapping[str, Resource]
_Command = tuple[
    Any, Any, int, int, int, Any
]  # pipeline, bind group, three counts, or a buffer that has them


def bind_group_layout(device: wgpu.GPUDevice, shader: Shader, stages: int) -> wgpu.GPUBindGroupLayout:
    """The layout of the shader's `@bind` variables. An automatic one would drop those it does not use."""
    entries: list[Any] = [
        {"binding": binding, "visibility": stages, **_layout_of(variable)}
        for binding, variable in enumerate(shader.variables)
    ]
    return device.create_bind_group_layout(entries=entries)


def bind_group(
    device: wgpu.GPUDevice, shader: Shader, layout: wgpu.GPUBindGroupLayout, resources: Resources
) -> wgpu.GPUBindGroup:
    """Give each `@bind` variable the resource of the same name."""
    entries: list[Any] = [
        {"binding": binding, "resource": resources[variable.name]}
        for binding, variable in enumerate(shader.variables)
    ]
    return device.create_bind_group(layout=layout, entries=entries)


class Slices(Protocol):
    """What cuts a pass into several submits."""

    @property
    def count(self) -> int: ...

    def slices(self) -> Iterator[int]: ...


class Kernel:
    """The `main` of a shader, ready to record.

    `groups` is the number of workgroups a replica, or a buffer that holds the three counts. A `slicer`
    may cut the pass into several submits.
    """

    def __init__(
        self,
        device: wgpu.GPUDevice,
        shader: Shader,
        resources: Resources,
        groups: int | wgpu.GPUBuffer,
        replicas: int = 1,
        slicer: Slices | None = None,
    ) -> None:
        self.name = shader.name.rpartition("/")[2]
        self._pipeline, layout = _pipeline(device, shader)
        self._bind_group = bind_group(device, shader, layout, resources)
        self._groups, self._replicas, self.slicer = groups, replicas, slicer
        self._whole = self._command(1)

    def _command(self, slices: int) -> _Command:
        bound = self._pipeline._internal, self._bind_group._internal
        if isinstance(self._groups, int):
            return *bound, *group_counts(-(-self._groups // slices)), self._replicas, None
        return *bound, 0, 0, 0, self._groups._internal


def submit(device: wgpu.GPUDevice, kernels: list[Kernel], times: int = 1) -> None:
    """Queue `kernels` in order, `times` over, as one compute pass unless some must be sliced."""
    queue = queue_of(device)
    with queue.batch():
        if all(kernel.slicer is None or kernel.slicer.count == 1 for kernel in kernels):
            _record_pass(queue, [kernel._whole for kernel in kernels] * times)
            return
        for kernel in kernels * times:
            if kernel.slicer is None:
                _record_pass(queue, [kernel._whole])
            else:
                command = kernel._command(kernel.slicer.count)
                for _ in kernel.slicer.slices():
                    _record_pass(queue, [command])


def _record_pass(queue: Queue, commands: list[_Command]) -> None:
    """Straight to wgpu-native: wgpu-py's methods take five times as long, and a GPU would wait."""
    encoder, no_offsets = queue.begin_compute_pass(), ffi.NULL
    set_pipeline, set_bind_group = (
        lib.wgpuComputePassEncoderSetPipeline,
        lib.wgpuComputePassEncoderSetBindGroup,
    )
    dispatch = lib.wgpuComputePassEncoderDispatchWorkgroups
    for pipeline, bound, x, y, z, indirect in commands:
        set_pipeline(encoder, pipeline)
        set_bind_group(encoder, 0, bound, 0, no_offsets)
        if indirect is None:
            dispatch(encoder, x, y, z)
        else:
            lib.wgpuComputePassEncoderDispatchWorkgroupsIndirect(encoder, indirect, 0)
    lib.wgpuComputePassEncoderEnd(encoder)
    lib.wgpuComputePassEncoderRelease(encoder)


@functools.lru_cache(maxsize=512)
def _pipeline(
    device: wgpu.GPUDevice, shader: Shader
) -> tuple[wgpu.GPUComputePipeline, wgpu.GPUBindGroupLayout]:
    module = compile_module(device, shader)
    with refusal_named(device, shader.name):
        layout = bind_group_layout(device, shader, wgpu.ShaderStage.COMPUTE)
        pipeline = device.create_compute_pipeline(
            label=shader.name,
            layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
            compute={"module": module, "entry_point": "main"},
        )
    return pipeline, layout


def _layout_of(variable: Variable) -> dict[str, Any]:
    buffers = {"uniform": "uniform", "storage,read": "read-only-storage", "storage,read_write": "storage"}
    if variable.address_space:
        return {"buffer": {"type": buffers[variable.address_space]}}
    if stored := re.fullmatch(r"texture_storage_2d<(\w+), (read|write)>", variable.type):
        return {"storage_texture": {"access": f"{stored[2]}-only", "format": stored[1]}}
    if variable.type == "sampler":
        return {"sampler": {"type": "filtering"}}
    filtered = {"FilteredTexture": "2d", "texture_2d_array<f32>": "2d-array"}  # see render/filtering.wgsl
    if variable.type in filtered:
        return {"texture": {"sample_type": "float", "view_dimension": filtered[variable.type]}}
    sample_types = {"texture_2d<f32>": "unfilterable-float", "texture_2d<u32>": "uint"}
    return {"texture": {"sample_type": sample_types[variable.type]}}
