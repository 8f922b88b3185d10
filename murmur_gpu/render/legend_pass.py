"""Laying the legend over a finished picture, at the target's full size."""

import numpy as np
import wgpu

from murmur_gpu.gpu.runtime.kernel import Resources
from murmur_gpu.render.declarations import LEGEND
from murmur_gpu.render.legend import HEIGHT, Legend
from murmur_gpu.render.painter import Painter, Style, Surface
from murmur_gpu.render.passes import RenderPass


class LegendPass:
    """For targets of one size and format."""

    def __init__(self, device: wgpu.GPUDevice, size: tuple[int, int], format: str, em: int) -> None:
        self._queue, self._size = device.queue, size
        self._strip = device.create_texture(
            size=(size[0], HEIGHT * em, 1),
            format="rgba8unorm-srgb"
            if format.endswith("-srgb")
            else "rgba8unorm",  # so that texels pass as they are
            usage="TEXTURE_BINDING|COPY_DST",
        )
        self._uniforms = device.create_buffer(size=LEGEND.size, usage="UNIFORM|COPY_DST")
        resources: Resources = {"strip": self._strip.create_view(), "legend": self._uniforms}
        self._painter = Painter(device, Style("legend", blended=True), Surface(format), resources)
        self._pass = RenderPass(over=True)
        self._shown: Legend | None = None

    def record(
        self, encoder: wgpu.GPUCommandEncoder, target: wgpu.GPUTextureView, legend: Legend, bar: float
    ) -> None:
        """`bar` is the scale bar's length, px."""
        (width, height), strip = self._size, self._strip
        if legend != self._shown:
            image, self._middle = legend.image()
            self._queue.write_texture(
                {"texture": strip}, np.array(image), {"bytes_per_row": 4 * width}, strip.size
            )
            self._shown = legend
        left, top = round(self._middle - bar / 2), height - strip.height // 2
        record = LEGEND.record(
            area=(0, height - strip.height, width, height),
            bar=(left, top, left + bar, top + max(legend.em // 5, 2)),
            size=self._size,
        )
        self._queue.write_buffer(self._uniforms, 0, record.tobytes())
        render = self._pass.begin(encoder, target)
        self._painter.bind(render)
        render.draw(6)
        render.end()
