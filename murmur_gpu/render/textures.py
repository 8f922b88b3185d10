"""Making textures, empty to draw into or mipmapped from images, and their samplers."""

from collections.abc import Sequence

import numpy as np
import wgpu
from PIL import Image

from murmur_gpu.gpu.runtime.device import takes_gpu_path


def canvas(
    device: wgpu.GPUDevice, size: tuple[int, int], format: str, samples: int = 1
) -> wgpu.GPUTextureView:
    """A texture that one pass draws and, unless it is multisampled, another may read."""
    usage = wgpu.TextureUsage.RENDER_ATTACHMENT | (wgpu.TextureUsage.TEXTURE_BINDING if samples == 1 else 0)
    return device.create_texture(
        size=(*size, 1), format=format, usage=usage, sample_count=samples
    ).create_view()


def mipmapped(device: wgpu.GPUDevice, images: Sequence[Image.Image], format: str) -> wgpu.GPUTextureView:
    """An array texture with a layer for each image. All have one size, in powers of two."""
    levels = min(images[0].size).bit_length()
    texture = device.create_texture(
        size=(*images[0].size, _layers(len(images))),
        format=format,
        mip_level_count=levels,
        usage=wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST,
    )
    for layer, image in enumerate(images):
        bands = image.split()  # reduced one by one, since Pillow would weight colour by the fourth
        for level in range(levels):
            texels = np.dstack([np.asarray(band) for band in bands])
            device.queue.write_texture(
                {"texture": texture, "mip_level": level, "origin": (0, 0, layer)},
                texels,
                {"bytes_per_row": texels.strides[0]},
                (*bands[0].size, 1),
            )
            bands = tuple(band.reduce(2) for band in bands)
    return texture.create_view(dimension="2d-array")


def samplers(device: wgpu.GPUDevice) -> dict[str, wgpu.GPUSampler]:
    """Those of wgsl/render/filtering.wgsl."""
    blend_levels = "linear" if takes_gpu_path(device) else "nearest"
    filters = {"mag_filter": "linear", "min_filter": "linear", "mipmap_filter": blend_levels}
    return {
        "clamped": device.create_sampler(**filters),
        "tiled": device.create_sampler(**filters, address_mode_u="repeat", address_mode_v="repeat"),
    }


def _layers(images: int) -> int:
    """Under OpenGL, wgpu takes one layer for a plain texture, and square ones in sixes for cubes."""
    return images + (images == 1 or images % 6 == 0)
