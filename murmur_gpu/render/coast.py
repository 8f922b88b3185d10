"""A map of the sea round the rocks, from which the water gets its shallows, surf and shadows."""

import numpy as np
import wgpu

from murmur_gpu.render import landscape
from murmur_gpu.render.declarations import COAST_FARTHEST, COAST_SPAN, SEA_SUN
from murmur_gpu.render.look import Look

_SIZE = 384
_WATERLINE = 0.8  # of a rock's radius
_SHADOW = np.round(np.divide(SEA_SUN[:2], -np.hypot(*SEA_SUN[:2])), 3)  # away from the sun
_SHADOW_LENGTH = 3.3  # heights


class Coast:
    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._queue = device.queue
        self._texture = device.create_texture(
            size=(_SIZE, _SIZE, 1), format="rg8unorm", usage="TEXTURE_BINDING|COPY_DST"
        )
        self.view = self._texture.create_view()

    def update(self, look: Look) -> None:
        """Red is the distance to the nearest rock, and green the depth of its shadow."""
        metres = ((np.arange(_SIZE, dtype=np.float32) + 0.5) / _SIZE - 0.5) * COAST_SPAN * max(look.box[:2])
        x, y = metres[None, :] + look.box[0] / 2, metres[:, None] + look.box[1] / 2
        distance, shade = np.full((_SIZE, _SIZE), COAST_FARTHEST), np.zeros((_SIZE, _SIZE))
        for east, north, radius, height, *_ in (*landscape.sea_stacks(look), *landscape.shore_rocks(look)):
            dx, dy = x - east, y - north
            distance = np.minimum(distance, np.hypot(dx, dy) - _WATERLINE * radius)
            along = (dx * _SHADOW[0] + dy * _SHADOW[1]) / (_SHADOW_LENGTH * height)
            aside = np.abs(dx * _SHADOW[1] - dy * _SHADOW[0]) / radius
            shade = np.maximum(
                shade, np.clip(3 * (0.9 - aside), 0, 1) * (along > 0) * np.clip(1 - along, 0, 1)
            )
        texels = (255 * np.dstack([distance / COAST_FARTHEST, shade]).clip(0, 1)).astype(np.uint8)
        texels[[0, -1]] = texels[:, [0, -1]] = (255, 0)  # the sea beyond the map repeats its edges
        self._queue.write_texture(
            {"texture": self._texture}, texels, {"bytes_per_row": 2 * _SIZE}, self._texture.size
        )
