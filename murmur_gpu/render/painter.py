"""One kind of thing in a render pass: a cached pipeline, and its resources bound by name."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import wgpu

from murmur_gpu.gpu.runtime.failures import refusal_named
from murmur_gpu.gpu.runtime.kernel import Resources, bind_group, bind_group_layout
from murmur_gpu.gpu.runtime.shader import Shader, compile_module, compose
from murmur_gpu.render.declarations import DECLARATIONS

DEPTH_FORMAT = "depth32float"  # reversed: 1 is near and 0 infinitely far


@dataclass(frozen=True)
class Surface:
    """The attachments of a pass."""

    format: str
    samples: int = 1
    has_depth: bool = False


@dataclass(frozen=True)
class Style:
    """The shader wgsl/render/`stem`.wgsl, and the fixed-function state that goes with it."""

    stem: str
    fragment: str = "fragment"  # the entry point
    blended: bool = False  # with premultiplied alpha
    tests_depth: bool = False  # and writes it, unless blended
    hides: bool = False  # writes depth even so
    instance: tuple[int, ...] = ()  # floats in each attribute of vertex buffer 0
    vertex: tuple[int, ...] = ()  # and of vertex buffer 1


class Painter:
    def __init__(self, device: wgpu.GPUDevice, style: Style, surface: Surface, resources: Resources) -> None:
        with refusal_named(device, f"render/{style.stem}"):
            shader, _, layout = _compiled(device, style.stem)
            self._pipeline = _pipeline(device, style, surface)
        self._bind_group = bind_group(device, shader, layout, resources)

    def bind(self, render: wgpu.GPURenderPassEncoder) -> None:
        render.set_pipeline(self._pipeline)
        render.set_bind_group(0, self._bind_group)


@functools.cache
def _compiled(
    device: wgpu.GPUDevice, stem: str
) -> tuple[Shader, wgpu.GPUShaderModule, wgpu.GPUBindGroupLayout]:
    shader = compose(f"render/{stem}", DECLARATIONS)
    stages = wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT
    return shader, compile_module(device, shader), bind_group_layout(device, shader, stages)


@functools.cache
def _pipeline(device: wgpu.GPUDevice, style: Style, surface: Surface) -> wgpu.GPURenderPipeline:
    _, module, layout = _compiled(device, style.stem)
    over = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}
    target: Any = {
        "format": surface.format,
        "blend": {"color": over, "alpha": over} if style.blended else None,
    }
    depth: Any = {
        "format": DEPTH_FORMAT,
        "depth_write_enabled": style.tests_depth and (style.hides or not style.blended),
        "depth_compare": "greater" if style.tests_depth else "always",
    }
    return device.create_render_pipeline(
        label=style.stem,
        layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
        vertex={"module": module, "entry_point": "vertex", "buffers": _vertex_buffers(style)},
        fragment={"module": module, "entry_point": style.fragment, "targets": [target]},
        depth_stencil=depth if surface.has_depth else None,
        multisample={"count": surface.samples},
    )


def _vertex_buffers(style: Style) -> list[Any]:
    locations = itertools.count()
    return [
        {
            "array_stride": 4 * sum(widths),
            "step_mode": step_mode,
            "attributes": [
                {
                    "format": f"float32x{width}",
                    "offset": 4 * sum(widths[:i]),
                    "shader_location": next(locations),
                }
                for i, width in enumerate(widths)
            ],
        }
        for step_mode, widths in (("instance", style.instance), ("vertex", style.vertex))
        if widths
    ]
