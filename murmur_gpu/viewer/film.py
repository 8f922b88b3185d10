"""Pictures and films of a view, with no window."""

import contextlib
import importlib.util
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from murmur_gpu.errors import InputError
from murmur_gpu.io.atomic import replacing
from murmur_gpu.viewer.view import View

Picture = NDArray[np.uint8]

PICTURE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_AIMS_A_SECOND = 10  # before the first picture, so that the camera has settled as it would in a window
_SETTLING_SECONDS = 3.0


def check_format(path: Path, size: tuple[int, int]) -> None:
    if not is_film(path):
        if path.suffix.lower() not in PICTURE_FORMATS:
            raise InputError(f"cannot tell what to write to {path}; end its name in .png, .jpg or .mp4")
    elif importlib.util.find_spec("av") is None:
        raise InputError("an MP4 needs the extra `video`; in murmur's checkout: pip install '.[video]'")
    elif size[0] % 2 or size[1] % 2:
        raise InputError(f"an MP4's width and height must be even, not {size[0]} × {size[1]}")


def is_film(path: Path) -> bool:
    return path.suffix.lower() == ".mp4"


def shots(view: View, size: tuple[int, int], start: float, frames: int, fps: int) -> Iterator[bool]:
    """Fly for `start` seconds and then through `frames` frames, yielding whether a picture is due.

    The clock stops at fixed times, so the same command always gives the same pictures.
    """
    controller = view.controller
    shown = -math.inf
    settling = _settling_seconds(view)
    stops = [(seconds, False) for seconds in lead_in(view, start)]
    for seconds, due in [*stops, *((start + frame / fps, True) for frame in range(frames))]:
        if not controller.replaying or seconds >= start - settling:
            controller.go_to(seconds * controller.rate)
        if seconds >= start - settling:
            view.aim(size[0] / size[1], seconds - shown, wait=True)
            shown = seconds
            if not due:
                view.extend_trails(size)
        yield due


def lead_in(view: View, start: float) -> list[float]:
    """The times at which the clock stops before the first picture. Trails need them closer together."""
    close = 3 * _AIMS_A_SECOND if view.look.plain else _AIMS_A_SECOND
    return [start - i / close for i in range(int(start * close), 0, -1)]


def _settling_seconds(view: View) -> float:
    return max(_SETTLING_SECONDS, (view.trail or 0.0) / view.controller.rate + 1 / _AIMS_A_SECOND)


def write_picture(path: Path, picture: Picture) -> None:
    with replacing(path) as stream:
        Image.fromarray(picture).save(stream, PICTURE_FORMATS[path.suffix.lower()], quality=90, subsampling=0)


@contextlib.contextmanager
def film_writer(path: Path, size: tuple[int, int], fps: int) -> Iterator[Callable[[Picture], None]]:
    """A function that adds a frame to an H.264 film. The file appears once the block ends well."""
    import av

    # The index goes first, so that a browser can play the film as it arrives. FFmpeg moves it there by name.
    layout = {"movflags": "faststart"}
    with replacing(path) as draft, av.open(draft.name, "w", format="mp4", options=layout) as container:
        video = container.add_stream("libx264", rate=fps, options={"crf": "17"})  # specks need a low one
        codec = video.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
        codec.colorspace = codec.color_primaries = codec.color_trc = 1  # BT.709, which players assume

        def add(picture: Picture) -> None:
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            container.mux(video.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))

        yield add
        container.mux(video.encode(None))
