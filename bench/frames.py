"""Whole frames: steps, measurements and drawing, offscreen and in the real window with its panel."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import deque
from dataclasses import replace

from bench.timing import spread, target
from murmur_gpu.gpu.device import is_software, shared_device
from murmur_gpu.presets import PRESETS
from murmur_gpu.render import Look
from murmur_gpu.render.textures import canvas
from murmur_gpu.viewer.gauges import Gauges
from murmur_gpu.viewer.lab import Lab
from murmur_gpu.viewer.staging import lively
from murmur_gpu.viewer.view import View

_FRAMES_A_SAMPLE = 30  # a whole cycle of the gauges' readings
# Bare `murmur`, closed after 12 s. Frames count from the fourth second, when every shader is compiled.
_WINDOW = """
import json, sys, time
from murmur_gpu.cli.main import main
from murmur_gpu.viewer.app import App

frame, ends, steps, qualities = App.frame, [], [], []
def timed(app, elapsed):
    if shown := frame(app, elapsed):
        ends.append(time.time())
        steps.append(app.lab.simulation.steps)
        qualities.append(app.view.look.quality)
        if ends[-1] > ends[0] + 12:
            print(json.dumps([ends, steps, qualities]))
            app.window.ask_to_close()
    return shown
App.frame = timed
main()
"""


def measure(quick):
    if is_software(shared_device()):
        cases = [(24_000, (1280, 720), "low", *view, 10) for view in _views()]
    else:
        cases = [(24_000, (1920, 1080), "high", *view, 120) for view in _views()]
        cases += [] if quick else [(8_000_000, (1920, 1080), "high", "orbit", "plumage", 60)]
    return [*(_offscreen(*case, quick) for case in cases), *_in_window()]


def _views():
    return [("ground", "plumage"), ("ground", "agitation"), ("orbit", "plumage")]


def _offscreen(birds, size, quality, camera, colour, fps, quick):
    """Each frame takes a step, which is real time at 60 fps and more than that above it."""
    device, lab = shared_device(), Lab(replace(lively(PRESETS["starling"]), birds=birds))
    view, gauges = View(lab, Look(quality=quality, colour=colour), camera=camera), Gauges(lab)
    picture = canvas(device, size, "bgra8unorm-srgb")
    lab.simulation.step(100 if quick else 300)

    def frames_a_second():
        start, in_flight = time.perf_counter(), deque()
        for _ in range(_FRAMES_A_SAMPLE):
            lab.simulation.step()
            gauges.update(1 / 60)
            view.aim(size[0] / size[1], 1 / 60)
            view.draw(picture)
            in_flight.append(device.queue.on_submitted_work_done_async())
            if len(in_flight) > 2:  # as a swap chain would
                in_flight.popleft().sync_wait()
        lab.simulation.wait()
        return _FRAMES_A_SAMPLE / (time.perf_counter() - start)

    frames_a_second()
    row = {"name": f"{birds:,} birds, {size[0]} × {size[1]}, {quality}, {camera}, {colour}"}
    row["fps"] = spread([frames_a_second() for _ in range(3 if quick else 5)])
    return row | {"target": target("fps", row, at_least=fps)}


def _in_window():
    command = [sys.executable, "-c", _WINDOW]
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        if not shutil.which("xvfb-run"):
            return [{"name": "the window: not measured, for want of a display or xvfb-run"}]
        command = [
            "xvfb-run",
            "-a",
            "-s",
            "-screen 0 1280x720x24",
            "sh",
            "-c",
            'date +%s.%N; "$@"',
            "-",
            *command,
        ]
    start = time.time()
    *launch, report = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    ends, steps, qualities = json.loads(report)
    first = {"name": "murmur: the first frame", "ms": 1e3 * (ends[0] - float(launch[0] if launch else start))}
    settled = next(index for index, end in enumerate(ends) if end > ends[0] + 3)
    frames = len(ends) - 1 - settled
    steady = {
        "name": f"murmur: window and panel, 1280 × 720, mostly {statistics.mode(qualities[settled:])}",
        "fps": frames / (ends[-1] - ends[settled]),
        "steps_a_frame": (steps[-1] - steps[settled]) / frames,
    }
    least = 10 if is_software(shared_device()) else 57  # a 60 Hz display's full rate
    return [
        first | {"target": target("ms", first, at_most=3000)},
        steady | {"target": target("fps", steady, at_least=least)},
    ]
