"""The arguments that `view` and `render` share, and the view that they describe."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import typer

from murmur_gpu.cli.options import described_scene
from murmur_gpu.errors import InputError, unknown_name

if TYPE_CHECKING:
    from murmur_gpu.models.scene import Scene
    from murmur_gpu.render import Bird, Look
    from murmur_gpu.tracks import Tracks
    from murmur_gpu.viewer.controller import Controller
    from murmur_gpu.viewer.replay import Replay
    from murmur_gpu.viewer.view import View

Size = Annotated[str, typer.Option(metavar="WxH", help="Width and height in pixels.")]
CameraName = Annotated[
    str | None, typer.Option("--camera", help="ground, orbit, bird or predator.  [default: the scene's]")
]
Colour = Annotated[str, typer.Option(help="plumage, agitation, heading, speed, neighbours or cluster.")]
BirdFile = Annotated[
    Path | None, typer.Option("--bird", help="A GLB model to draw in place of the starling.")
]
BirdScale = Annotated[
    float | None, typer.Option(help="Draw birds 1 to 10 times life size.  [default: the scene's]")
]


def parsed_size(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,6})\s*[xX×]\s*([0-9]{1,6})\s*", size)
    if not match or not (int(match[1]) and int(match[2])):
        raise InputError(f"--size takes a width and a height, such as 1920x1080, not {size!r}")
    return int(match[1]), int(match[2])


def shown_scene(scene: str, birds: int | None, seed: int | None, settings: list[str] | None) -> "Scene":
    """A preset is shown at its liveliest, and a scene file as it is written."""
    from murmur_gpu.models.presets import PRESETS
    from murmur_gpu.viewer.staging import lively

    preset = PRESETS.get(scene.lower())
    return described_scene(lively(preset) if preset else scene, birds, seed, settings)


def replay_of(tracks: "Tracks", frame: int | None, scene: "Scene") -> "Replay":
    """With a `frame`, it is already simulating from there."""
    from murmur_gpu.viewer.replay import Replay

    replay = Replay(tracks, scene)
    if frame is not None:
        replay.seek_frame(frame)
        replay.simulate()
    return replay


@dataclass(frozen=True)
class Choices:
    look: "Look"
    camera: str | None
    bird: "Bird | None"
    bird_scale: float | None

    @classmethod
    def checked(
        cls, camera: str | None, colour: str, bird: Path | None, bird_scale: float | None, quality: str | None
    ) -> Self:
        from murmur_gpu.render import Look, load_bird
        from murmur_gpu.viewer.rig import CAMERAS

        if camera is not None and camera not in CAMERAS:
            raise unknown_name("camera", camera, CAMERAS)
        scale = 1.0 if bird_scale is None else bird_scale
        look = Look(colour=colour, quality=quality or "high", bird_scale=scale)
        return cls(look, camera, None if bird is None else load_bird(bird), bird_scale)

    def view_of(self, shown: "Scene | Controller") -> "View":
        from murmur_gpu.viewer.controller import Controller
        from murmur_gpu.viewer.view import View

        return View(
            shown if isinstance(shown, Controller) else Controller(shown),
            self.look,
            self.bird,
            self.camera,
            self.bird_scale,
        )
