"""A compute pass: a cached pipeline, and its buffers bound by name."""

import functools
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import wgpu

from murmur_gpu.gpu.interrupts import interrupts_held
from murmur_gpu.gpu.shader import Shader, Variable, compile_module
from murmur_gpu.gpu.slicing import Slicer

Resource: TypeAlias = wgpu.GPUBuffer | wgpu.GPUTextureView | wgpu.GPUSampler
Resources = Mapping[str, Resource]

MAX_GROUPS = 32768  # along x; a dispatch may have 65,535
# Longer ones fold into rows, as in lib/dispatch.wgsl. Short rows leave few idle groups in the last.
FOLDED_ROW = 256


def group_counts(groups: int) -> tuple[int, int]:
    """The x and y counts that cover `groups` workgroups; `group_index` in WGSL undoes the fold."""
    if groups <= MAX_GROUPS:
        return groups, min(groups, 1)
    return FOLDED_ROW, -(-groups // FOLDED_ROW)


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
        slicer: Slicer | None = None,
    ) -> None:
        self.name = shader.name.rpartition("/")[2]
        self._pipeline, layout = _pipeline(device, shader)
        self._bind_group = bind_group(device, shader, layout, resources)
        self._groups, self._replicas, self.slicer = groups, replicas, slicer

    def record(self, compute: wgpu.GPUComputePassEncoder, slices: int = 1) -> None:
        compute.set_pipeline(self._pipeline)
        compute.set_bind_group(0, self._bind_group)
        if isinstance(self._groups, int):
            compute.dispatch_workgroups(*group_counts(-(-self._groups // slices)), self._replicas)
        else:
            compute.dispatch_workgroups_indirect(self._groups, 0)


@interrupts_held()
def submit(device: wgpu.GPUDevice, kernels: list[Kernel], times: int = 1) -> None:
    """Queue `kernels` in order, `times` over, as one compute pass unless some must be sliced."""
    if all(kernel.slicer is None or kernel.slicer.count == 1 for kernel in kernels):
        _submit_pass(device, kernels * times)
        return
    for kernel in kernels * times:
        if kernel.slicer is None:
            _submit_pass(device, [kernel])
        else:
            for _ in kernel.slicer.slices():
                _submit_pass(device, [kernel], kernel.slicer.count)


def _submit_pass(device: wgpu.GPUDevice, kernels: list[Kernel], slices: int = 1) -> None:
    encoder = device.create_command_encoder()
    compute = encoder.begin_compute_pass()
    for kernel in kernels:
        kernel.record(compute, slices)
    compute.end()
    device.queue.submit([encoder.finish()])


@functools.lru_cache(maxsize=512)
def _pipeline(
    device: wgpu.GPUDevice, shader: Shader
) -> tuple[wgpu.GPUComputePipeline, wgpu.GPUBindGroupLayout]:
    module = compile_module(device, shader)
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
