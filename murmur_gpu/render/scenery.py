"""What stands in the water: plants and rocks."""

import wgpu

from murmur_gpu.gpu.runtime.kernel import Resources
from murmur_gpu.render import landscape
from murmur_gpu.render.asset import load_asset
from murmur_gpu.render.coast import Coast
from murmur_gpu.render.declarations import MAX_PILLARS
from murmur_gpu.render.look import Look
from murmur_gpu.render.mesh import VERTEX_WIDTHS, Mesh
from murmur_gpu.render.painter import Painter, Style, Surface
from murmur_gpu.render.silhouette import silhouette
from murmur_gpu.render.textures import mipmapped

BILLBOARD_SIZE = (2048, 512)
ROW_BYTES = 24
BILLBOARDS = Style("billboard", blended=True, tests_depth=True, instance=(4, 2))
ROCKS = Style("rock", tests_depth=True, instance=(4, 2), vertex=VERTEX_WIDTHS)


class Plants:
    """Reeds and trees as billboards that show their assets' outlines: thin stems filter well that way."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        doubled = (2 * BILLBOARD_SIZE[0], 2 * BILLBOARD_SIZE[1])
        outlines = [silhouette(load_asset(name), 0, doubled).reduce(2) for name in ("reeds", "trees")]
        self._outlines = mipmapped(device, outlines, "r8unorm")
        self._billboards = device.create_buffer_with_data(
            data=landscape.plant_billboards(), usage=wgpu.BufferUsage.VERTEX
        )

    def painters(self, surface: Surface, resources: Resources) -> list[Painter]:
        return [Painter(self._device, BILLBOARDS, surface, {**resources, "outlines": self._outlines})]

    def update(self, look: Look) -> None:
        """Plants stand where they are, whatever the look."""

    def record(self, render: wgpu.GPURenderPassEncoder, painters: list[Painter]) -> None:
        painters[0].bind(render)
        render.set_vertex_buffer(0, self._billboards)
        render.draw(6, self._billboards.size // ROW_BYTES)


class Rocks:
    """A sea stack on each pillar, and the shore."""

    def __init__(self, device: wgpu.GPUDevice, coast: Coast) -> None:
        self._device, self._coast = device, coast
        self._meshes = [Mesh(device, load_asset(name)) for name in ("sea_stack", "shore")]
        usage = wgpu.BufferUsage.VERTEX | wgpu.BufferUsage.COPY_DST
        self._rows = [
            device.create_buffer(size=ROW_BYTES * most, usage=usage)
            for most in (MAX_PILLARS, landscape.SHORE_ROCKS)
        ]
        self._counts = [0, 0]
        self._layout: object = None

    def painters(self, surface: Surface, resources: Resources) -> list[Painter]:
        return [
            Painter(self._device, ROCKS, surface, {**resources, "albedo": m.albedo}) for m in self._meshes
        ]

    def update(self, look: Look) -> None:
        if self._layout == (look.box, look.boundary, look.pillars):
            return
        self._layout = (look.box, look.boundary, look.pillars)
        self._coast.update(look)
        for kind, rows in enumerate((landscape.sea_stacks(look), landscape.shore_rocks(look))):
            self._counts[kind] = len(rows)
            if len(rows):
                self._device.queue.write_buffer(self._rows[kind], 0, rows)

    def record(self, render: wgpu.GPURenderPassEncoder, painters: list[Painter]) -> None:
        for painter, mesh, rows, count in zip(painters, self._meshes, self._rows, self._counts, strict=True):
            painter.bind(render)
            mesh.bind(render)
            render.set_vertex_buffer(0, rows)
            render.draw_indexed(mesh.index_count, count)
