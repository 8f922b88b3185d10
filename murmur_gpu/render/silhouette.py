"""The outline of an asset seen along an axis."""

import numpy as np
from PIL import Image, ImageDraw

from murmur_gpu.render.asset import Asset


def silhouette(asset: Asset, axis: int, size: tuple[int, int]) -> Image.Image:
    """White on black, with the asset's bounds stretched to `size` and the later axis upward."""
    flat = np.delete(asset.positions, axis, axis=1)
    pixels = (flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), 1e-9) * np.subtract(size, 1)
    image = Image.new("L", size)
    draw = ImageDraw.Draw(image)
    for corners in pixels[asset.faces].reshape(-1, 6).tolist():
        draw.polygon(corners, fill=255)
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
