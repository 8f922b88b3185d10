"""Drawing a flock, straight from the simulation's buffers."""

import numpy as np
import wgpu
from numpy.typing import NDArray

from murmur_gpu.core.state import MAX_PREDATORS
from murmur_gpu.gpu.runtime.kernel import Kernel, Resource, submit
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.runtime.readback import read_texture
from murmur_gpu.gpu.runtime.shader import compose
from murmur_gpu.render.bird import Bird, starling
from murmur_gpu.render.bird_meshes import BirdMeshes
from murmur_gpu.render.camera import Camera
from murmur_gpu.render.coast import Coast
from murmur_gpu.render.declarations import DECLARATIONS, FRAMES, LINKS, POSING_GROUP
from murmur_gpu.render.flock import FlockBuffers
from murmur_gpu.render.frame import frame_uniforms
from murmur_gpu.render.look import QUALITIES, Look
from murmur_gpu.render.scenery import Plants, Rocks
from murmur_gpu.render.sky import Sky
from murmur_gpu.render.stage import Setup, Stage

REED_HEIGHT = 3.8  # m


class Renderer:
    """Creates resources only when the size, format, flock or kind of look changes, and reads nothing back.

    `links` holds a `LINKS` record of line segments to highlight. It starts empty.
    """

    def __init__(self, device: wgpu.GPUDevice, bird: Bird | None = None) -> None:
        self._device = device
        self._bird = bird or starling()
        self.links = device.create_buffer(size=LINKS.size, usage="STORAGE|COPY_SRC|COPY_DST")
        self._no_labels = device.create_buffer(size=4, usage="STORAGE")
        self._frames = [device.create_buffer(size=FRAMES.size, usage="UNIFORM|COPY_DST") for _ in range(2)]
        self._sky = Sky(device, self._frames[0])
        self._coast = Coast(device)
        self._shared: dict[str, Resource] = {
            **self._sky.resources,
            "frames": self._frames[0],
            "mirrored_frame": self._frames[1],
            "coast": self._coast.view,
            "links": self.links,
        }
        self._sceneries: dict[str, Plants | Rocks] = {}
        self._meshes: dict[str, BirdMeshes] = {}
        self._stage: tuple[object, Stage] | None = None
        self._posing: tuple[object, Kernel] | None = None
        self._offscreen: wgpu.GPUTextureView | None = None

    def draw(
        self,
        target: wgpu.GPUTextureView,
        flock: FlockBuffers,
        camera: Camera,
        look: Look,
        time: float = 0.0,
        lead: float = 0.0,
    ) -> None:
        """Queue one frame, the only one of its batch.

        `time` (s) drives wings and water; birds move `lead` s along their velocity.
        """
        setup = _setup(target.size[:2], target.texture.format, look)
        stage = self._stage_for(setup, look)
        meshes = self._meshes[look.predator]
        self._sceneries[look.scene].update(look)
        frames = frame_uniforms(setup, camera, look, self._bird, flock.birds, time, lead)
        for mirrored, buffer in enumerate(self._frames):
            frames["slots"]["mirrored"] = mirrored
            self._device.queue.write_buffer(buffer, 0, frames.tobytes())

        with queue_of(self._device).recording() as encoder:
            self._sky.update(encoder, look, time)
            meshes.clear(encoder)
            encoder.clear_buffer(stage.coverage)
            submit(self._device, [self._posing_for(flock, stage, meshes)])
            # Specks have no depth. Reeds can hide them only from an eye that is down among the reeds.
            among_reeds = look.scene == "dusk" and camera.eye[2] < REED_HEIGHT
            stage.record(encoder, target, scenery_in_front=among_reeds)

    def picture(
        self,
        size: tuple[int, int],
        flock: FlockBuffers,
        camera: Camera,
        look: Look,
        time: float = 0.0,
        lead: float = 0.0,
    ) -> NDArray[np.uint8]:
        """Draw offscreen at `size` (width, height) and wait for the sRGB image, (height, width, 3)."""
        setup = _setup(size, "rgba8unorm-srgb", look)
        self.check_size(size, look)
        if self._offscreen is None or self._offscreen.size[:2] != setup.target_size:
            usage = wgpu.TextureUsage.RENDER_ATTACHMENT | wgpu.TextureUsage.COPY_SRC
            self._offscreen = self._device.create_texture(
                size=(*size, 1), format=setup.format, usage=usage
            ).create_view()
        self.draw(self._offscreen, flock, camera, look, time, lead)
        texels = read_texture(self._device, {"texture": self._offscreen.texture}, (*size, 1), 4)
        return texels.reshape(size[1], size[0], 4)[..., :3].copy()

    def check_size(self, size: tuple[int, int], look: Look) -> None:
        """Refuse a picture that is too large for the device."""
        _setup(size, "rgba8unorm-srgb", look).check(self._device)

    def _stage_for(self, setup: Setup, look: Look) -> Stage:
        key = (setup, look.scene, look.predator)
        if self._stage is None or self._stage[0] != key:
            if look.scene not in self._sceneries:
                self._sceneries[look.scene] = (
                    Plants(self._device) if look.scene == "dusk" else Rocks(self._device, self._coast)
                )
            if look.predator not in self._meshes:
                self._meshes[look.predator] = BirdMeshes(self._device, self._bird, look.predator)
            parts = self._sceneries[look.scene], self._meshes[look.predator]
            shared = {**self._shared, "panorama": self._sky.panorama(setup.quality)}
            self._stage = key, Stage(self._device, setup, *parts, shared)
        return self._stage[1]

    def _posing_for(self, flock: FlockBuffers, stage: Stage, meshes: BirdMeshes) -> Kernel:
        key = (flock, stage)
        if self._posing is None or self._posing[0] != key:
            resources = {
                **flock.resources,
                **meshes.resources,
                "frames": self._frames[0],
                "coverage": stage.coverage,
                "bird_labels": flock.labels or self._no_labels,
            }
            shader = compose("render/pose_birds", {**flock.provided, **DECLARATIONS})
            groups = -(-(flock.birds + MAX_PREDATORS) // POSING_GROUP)  # the predators come after the birds
            self._posing = key, Kernel(self._device, shader, resources, groups)
        return self._posing[1]


def _setup(size: tuple[int, ...], format: str, look: Look) -> Setup:
    return Setup((size[0], size[1]), format, QUALITIES[look.quality], tinted=look.colour != "plumage")
