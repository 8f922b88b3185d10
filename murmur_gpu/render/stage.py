"""The targets and passes of a frame, for one size, format and quality."""

from dataclasses import dataclass

import wgpu

from murmur_gpu.errors import InputError
from murmur_gpu.gpu.runtime.kernel import Resource, Resources
from murmur_gpu.render.bird_meshes import BirdMeshes
from murmur_gpu.render.declarations import BOX_EDGES, MAX_LINKS
from murmur_gpu.render.look import Quality
from murmur_gpu.render.painter import DEPTH_FORMAT, Painter, Style, Surface
from murmur_gpu.render.passes import RenderPass
from murmur_gpu.render.scenery import Plants, Rocks
from murmur_gpu.render.textures import canvas

BACKDROP_FORMAT = "rgb10a2unorm"
TARGET_FORMATS = ("rgba8unorm", "rgba8unorm-srgb", "bgra8unorm", "bgra8unorm-srgb")


@dataclass(frozen=True)
class Setup:
    """What a stage is built for."""

    target_size: tuple[int, int]
    format: str
    quality: Quality
    tinted: bool  # the coverage buffer then holds colour too

    @property
    def size(self) -> tuple[int, int]:
        """Of the picture, which may be smaller than the target."""
        return _divided(self.target_size, self.quality.picture_divisor)

    def divided(self, divisor: int) -> tuple[int, int]:
        return _divided(self.size, divisor)

    @property
    def mirror_size(self) -> tuple[int, int]:
        return self.divided(self.quality.mirror_divisor)

    @property
    def coverage_bytes(self) -> int:
        pixels = self.size[0] * self.size[1] + self.mirror_size[0] * self.mirror_size[1]
        return pixels * (16 if self.tinted else 4)

    def check(self, device: wgpu.GPUDevice) -> None:
        """Refuse a picture that the device cannot draw."""
        if self.format not in TARGET_FORMATS:
            raise InputError(f"cannot draw into {self.format}; choose from {', '.join(TARGET_FORMATS)}")
        width, height = self.target_size
        edge, room = (
            device.limits["max-texture-dimension-2d"],
            device.limits["max-storage-buffer-binding-size"],
        )
        if min(self.size) < 1 or max(self.target_size) > edge or self.coverage_bytes > room:
            raise InputError(
                f"cannot draw {width} × {height} pixels; this adapter allows 1 to {edge} a side "
                f"and about {room / (20 if self.tinted else 5) / 1e6:.0f} million in all"
            )


class Stage:
    """Draws the reflection, then sky and water, then the picture itself."""

    def __init__(
        self,
        device: wgpu.GPUDevice,
        setup: Setup,
        scenery: Plants | Rocks,
        meshes: BirdMeshes,
        shared: Resources,
    ) -> None:
        setup.check(device)
        self._scenery, self._meshes = scenery, meshes
        # Blending and resolving must happen in linear light, so other targets get a copy of an sRGB picture.
        format = setup.format.removesuffix("-srgb") + "-srgb"
        samples = setup.quality.samples
        self._picture = (
            None
            if (format, setup.size) == (setup.format, setup.target_size)
            else canvas(device, setup.size, format)
        )
        multisampled = canvas(device, setup.size, format, samples) if samples > 1 else None
        self._main_pass = RenderPass(canvas(device, setup.size, DEPTH_FORMAT, samples), multisampled)
        self._plain_pass = RenderPass()
        self._mirror = canvas(device, setup.mirror_size, format)
        self._mirror_pass = RenderPass(canvas(device, setup.mirror_size, DEPTH_FORMAT))
        self._backdrop = canvas(device, setup.divided(setup.quality.backdrop_divisor), BACKDROP_FORMAT)
        self.coverage = device.create_buffer(
            size=setup.coverage_bytes, usage=wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_DST
        )
        direct: dict[str, Resource] = {
            **shared,
            **meshes.resources,
            "coverage": self.coverage,
            "mirror": self._mirror,
            "backdrop": self._backdrop,
        }
        mirrored = {**direct, "frames": shared["mirrored_frame"]}
        main, reflection = Surface(format, samples, has_depth=True), Surface(format, has_depth=True)
        specks = Style("specks", "tinted" if setup.tinted else "in_plumage", blended=True)
        self._mirrored_scenery = scenery.painters(reflection, mirrored)
        self._mirrored_specks = Painter(device, specks, reflection, mirrored)
        self._sky_and_water = [
            Painter(device, Style(stem), Surface(BACKDROP_FORMAT), direct) for stem in ("open_sky", "water")
        ]
        self._enlarge = Painter(device, Style("enlarge"), main, direct)
        self._direct_scenery = scenery.painters(main, direct)
        self._specks = Painter(device, specks, main, direct)
        self._birds = meshes.painters(main, direct)
        self._links = Painter(device, Style("link", blended=True), main, direct)
        self._encode = self._picture and Painter(
            device,
            Style("copy", "unchanged" if format == setup.format else "encoded"),
            Surface(setup.format),
            {**shared, "picture": self._picture},
        )

    def record(
        self, encoder: wgpu.GPUCommandEncoder, target: wgpu.GPUTextureView, scenery_in_front: bool
    ) -> None:
        render = self._mirror_pass.begin(encoder, self._mirror)
        self._scenery.record(render, self._mirrored_scenery)
        self._mirrored_specks.bind(render)
        render.draw(6)
        render.end()

        render = self._plain_pass.begin(encoder, self._backdrop)
        for painter in self._sky_and_water:
            painter.bind(render)
            render.draw(6)
        render.end()

        render = self._main_pass.begin(encoder, self._picture or target)
        self._enlarge.bind(render)
        render.draw(3)
        if not scenery_in_front:
            self._scenery.record(render, self._direct_scenery)
        self._specks.bind(render)
        render.draw(6)
        self._meshes.record(render, self._birds)
        if scenery_in_front:
            self._scenery.record(render, self._direct_scenery)
        self._links.bind(render)
        render.draw(6, BOX_EDGES + MAX_LINKS)
        render.end()

        if self._encode:
            render = self._plain_pass.begin(encoder, target)
            self._encode.bind(render)
            render.draw(3)
            render.end()


def _divided(size: tuple[int, int], divisor: int) -> tuple[int, int]:
    return -(-size[0] // divisor), -(-size[1] // divisor)
