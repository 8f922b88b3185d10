"""The birds that are near enough to be drawn as meshes, listed by the GPU and drawn indirectly."""

import numpy as np
import wgpu

from murmur_gpu.core.state import MAX_PREDATORS
from murmur_gpu.gpu.runtime.kernel import Resource, Resources
from murmur_gpu.render.asset import load_asset
from murmur_gpu.render.bird import Bird, unit_span
from murmur_gpu.render.declarations import COARSE_CAPACITY, DRAW_WORDS, FINE_CAPACITY, FIRST_BOUND, POSE
from murmur_gpu.render.mesh import VERTEX_WIDTHS, Mesh
from murmur_gpu.render.painter import Painter, Style, Surface

CAPACITIES = (FINE_CAPACITY, COARSE_CAPACITY, MAX_PREDATORS)
BIRDS = Style("bird", tests_depth=True, instance=(4, 4, 4, 4), vertex=VERTEX_WIDTHS)


class BirdMeshes:
    def __init__(self, device: wgpu.GPUDevice, bird: Bird, predator: str) -> None:
        self._device = device
        self._meshes = [
            Mesh(device, asset) for asset in (bird.fine, bird.coarse, unit_span(load_asset(predator)))
        ]
        words = np.zeros(FIRST_BOUND + 2 * 4, np.uint32)
        words[:FIRST_BOUND:DRAW_WORDS] = [mesh.index_count for mesh in self._meshes]
        self._empty = device.create_buffer_with_data(data=words, usage="COPY_SRC")
        self._tally = device.create_buffer(size=words.nbytes, usage="STORAGE|INDIRECT|COPY_DST")
        self._poses = device.create_buffer(size=POSE.size * sum(CAPACITIES), usage="STORAGE|VERTEX")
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
            render.set_vertex_buffer(0, self._poses, POSE.size * sum(CAPACITIES[:level]))
            render.draw_indexed_indirect(self._tally, 4 * DRAW_WORDS * level)
