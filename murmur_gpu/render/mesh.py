"""An asset on the device."""

import wgpu

from murmur_gpu.render.asset import VERTEX, Asset
from murmur_gpu.render.textures import mipmapped

MAX_TEXTURE_SIZE = 1024
VERTEX_WIDTHS = tuple(VERTEX[name].shape[0] for name in VERTEX.names or ())


class Mesh:
    def __init__(self, device: wgpu.GPUDevice, asset: Asset) -> None:
        self.index_count = asset.faces.size
        self._vertices = device.create_buffer_with_data(
            data=asset.vertices.tobytes(), usage=wgpu.BufferUsage.VERTEX
        )
        self._indices = device.create_buffer_with_data(
            data=asset.faces.tobytes(), usage=wgpu.BufferUsage.INDEX
        )
        widest = max(max(image.size) for image in asset.textures)
        size = min(1 << (widest - 1).bit_length(), MAX_TEXTURE_SIZE)
        layers = [image.resize((size, size)).convert("RGBA") for image in asset.textures]
        self.albedo = mipmapped(device, layers, "rgba8unorm-srgb")

    def bind(self, render: wgpu.GPURenderPassEncoder) -> None:
        render.set_vertex_buffer(1, self._vertices)
        render.set_index_buffer(self._indices, "uint32")
