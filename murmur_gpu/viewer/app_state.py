"""What the keys and the panel read and act on in the live window."""

import contextlib
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

from murmur_gpu.errors import DeviceError, InputError
from murmur_gpu.gpu.runtime.device import shared_device
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.io.scene_file import write_scene
from murmur_gpu.viewer.film import write_picture
from murmur_gpu.viewer.gauges import Gauges
from murmur_gpu.viewer.pace import Pace
from murmur_gpu.viewer.paths import unused_path
from murmur_gpu.viewer.step_timer import StepTimer
from murmur_gpu.viewer.view import View
from murmur_gpu.viewer.window import Window


class AppState:
    """`quality` is None to let it adapt."""

    def __init__(self, view: View, size: tuple[int, int], quality: str | None, with_panel: bool) -> None:
        device = shared_device()
        self._queue = queue_of(device)
        self.view, self.controller = view, view.controller
        self.window = Window(device, size)
        self.fixed_quality = quality
        self.pace = Pace()
        self.step_timer = StepTimer(device)
        self.gauges = Gauges(self.controller)
        self.notice = ("", 0.0)  # the last thing said to the user, and when
        self.shows_panel, self.shows_keys = with_panel, False

    def tell(self, message: str) -> None:
        if message != self.notice[0]:
            print(f"murmur: {message}", file=sys.stderr)
        self.notice = message, time.perf_counter()

    @contextlib.contextmanager
    def refusals_told(self) -> Iterator[None]:
        """What the user asks for may be refused; that is no reason to close the window."""
        try:
            yield
        except (InputError, OSError) as error:
            self.tell(str(error))
        except (DeviceError, MemoryError) as error:  # a flock too large, or too dense to step exactly
            self._queue.check_not_lost()
            self.controller.paused = True
            self.tell(f"Paused: {str(error) or 'out of memory'}")

    def toggle_panel(self) -> None:
        self.shows_panel = not self.shows_panel

    def next_colour(self) -> None:
        names = list(self.view.look.colourings)
        colour = names[(names.index(self.view.look.colour) + 1) % len(names)]
        self.view.look = replace(self.view.look, colour=colour)
        self.tell(f"Colour: {colour}")

    def save_picture(self) -> None:
        path = unused_path("murmur", ".png")
        self.view.look = replace(self.view.look, quality="high")
        self.view.aim(self.window.size[0] / self.window.size[1], 0.0)
        write_picture(path, self.view.picture(self.window.size))
        self.tell(f"Saved {path}")

    def save_scene(self) -> None:
        path = unused_path("murmur", ".toml")
        write_scene(path, self.controller.scene)
        self.tell(f"Saved {path}")
