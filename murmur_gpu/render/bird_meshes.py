"""The birds that are near enough to be drawn as meshes, listed by the GPU and drawn indirectly."""

import numpy as np
import wgpu

from murmur_gpu.core.state import MAX_PREDATORS
from murmur_gpu.gpu.runtime.kernel import Resource, Resources
from murmur_gpu.render.asset import load_asset
from murmur_gpu.render.bird import Bird, unit_span
from murmur_gpu.render.mesh import VERTEX_WIDTHS, Mesh
from murmur_gpu.render.painter import Painter, Style, Surface

CAPACITIES = (4096, 131072, MAX_PREDATORS)  # fine, coarse, predators, as in pose_birds.wgsl
POSE_BYTES = 64
DRAW_BYTES = 20
BOUNDS_WORDS = 8
BIRDS = Style("bird", tests_depth=True, instance=(4, 4, 4, 4), vertex=VERTEX_WIDTHS)


class BirdMeshes:
    def __init__(self, device: wgpu.GPUDevice, bird: Bird, predator: str) -> None:
        self._device = device
        self._meshes = [
            Mesh(device, asset) for asset in (bird.fine, bird.coarse, unit_span(load_asset(predator)))
        ]
        usage = wgpu.BufferUsage
        words = [word for mesh in self._meshes for word in (mesh.index_count, 0, 0, 0, 0)] + [
            0
        ] * BOUNDS_WORDS
        self._empty = device.create_buffer_with_data(data=np.array(words, np.uint32), usage=usage.COPY_SRC)
        self._tally = device.create_buffer(
            size=self._empty.size, usage=usage.STORAGE | usage.INDIRECT | usage.COPY_DST
        )
        self._poses = device.create_buffer(
            size=POSE_BYTES * sum(CAPACITIES), usage=usage.STORAGE | usage.VERTEX
        )
        self.resources: dict[str, Resource] = {"tally": self._tally, "poses": self._poses}

    def painters(self, surface: Surface, resources: Resources) -> list[Painter]:
        return [
            Painter(self._device, BIRDS, surface, {**resources, "albedo": m.albedo}) for m in self._meshes
        ]

    def clear(self, encoder: wgpu.GPUCommandEncoder) -> None:
        encoder.copy_buffer_to_buffer(self._empty, 0, self._tally, 0, self._empty.size)

    def record(self, render: wgpu.GPURenderPassEncoder, painters: list[Painter]) -> None:
        for level, (painter, mesh) in enumerate(zip(painters, self._meshes, strict=True)):
            painter.bind(render)
            mesh.bind(render)
            render.set_vertex_buffer(0, self._poses, POSE_BYTES * sum(CAPACITIES[:level]))
            render.draw_indexed_indirect(self._tally, DRAW_BYTES * level)
