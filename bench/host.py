"""The host's share of the work on a GPU's path, which bounds how fast a quick GPU can go.

It is the processor time of the calling thread, with wgpu's and the driver's part, while the device has room
in its queue. A step costs the host the same at any size, so small flocks stand in for a quick GPU.
"""

import os
import time
from unittest import mock

import murmur_gpu as mg
from bench.display import NO_WINDOW, run_with_display
from bench.targets import target
from murmur_gpu.bench.timing import seconds_for, spread
from murmur_gpu.gpu.runtime.device import is_software, shared_device
from murmur_gpu.gpu.runtime.queue import queue_of

_BURST = 64  # steps
# The window as a GPU that holds 60 fps has it: a step a frame, and a reading every sixth. Nobody touches it.
_WINDOW = """
import json, time
from murmur_gpu.cli.main import main
from murmur_gpu.gpu.runtime.queue import Queue
from murmur_gpu.viewer.app import App
from murmur_gpu.viewer.window import Window

def summed(owner, name, into):
    usual = getattr(owner, name)
    def call(*arguments):
        start = time.thread_time()
        result = usual(*arguments)
        into.append(time.thread_time() - start)
        return result
    setattr(owner, name, call)

frame, presents, submits, frames = App.frame, [], [], []
summed(Window, "present", presents)
summed(Queue, "_submit", submits)
def timed(app, elapsed):
    app.controller.simulation.wait()
    submits.clear()
    start = time.thread_time()
    if shown := frame(app, 1 / 60):
        frames.append([time.thread_time() - start - presents[-1], presents[-1], len(submits)])
    if len(frames) == 150:
        print(json.dumps(frames[60:]))
        app.window.ask_to_close()
    return shown
App.frame = timed
main()
"""


def measure(quick):
    with mock.patch.dict(os.environ, MURMUR_STORAGE="buffers"):
        yield from _steps()
        yield _behind_a_read()
        yield _now_and_then()
        yield _frame()


def _host_seconds(simulation, steps):
    simulation.wait()
    start = time.thread_time()
    simulation.step(steps)
    return (time.thread_time() - start) / steps


def _steps():
    simulation = mg.Simulation(birds=64)
    simulation.step(1000)
    for name, steps, limit in (f"a step within step({_BURST})", _BURST, 20), ("step(1)", 1, 120):
        samples = [1e6 * _host_seconds(simulation, steps) for _ in range(101)]
        row = {"name": f"host: {name}", "µs": spread(samples)}
        yield row | {"target": target("µs", row, at_most=limit)}


def _behind_a_read():
    """By the wall clock. A read is asked for after slow work, and another flock is stepped 1 ms later."""
    device = shared_device()
    slow, quick = mg.Simulation(birds=60_000 if is_software(device) else 4_000_000), mg.Simulation(birds=64)
    reader, samples = mg.LiveReader(slow), []
    for _ in range(9):
        slow.step(2)
        reader.request(["polarisation"])
        behind = queue_of(device).fence()
        time.sleep(0.001)
        seconds = seconds_for(quick.step)
        samples += [] if behind.passed else [1e3 * seconds]
        reader.poll(wait=True)
        quick.wait()
    name = "host: a step's submit behind a pending read"
    if not samples:
        return {
            "name": name,
            "skipped": "the device was done before the submit returned",
            "ms": 1e3 * seconds,
        }
    row = {"name": name, "ms": spread(samples), "samples": len(samples)}
    return row | {"target": target("ms", row, at_most=1)}


def _now_and_then():
    """A software adapter takes so long over a million birds that their steps are rightly sliced."""
    birds = 100_000 if is_software(shared_device()) else 1_000_000
    simulation, samples = mg.Simulation(birds=birds), []
    simulation.wait()
    for _ in range(8):
        start = time.thread_time()
        simulation.step()
        samples.append(1e3 * (time.thread_time() - start))
        time.sleep(0.6)
    row = {"name": f"host: {birds:,} birds, a step every 0.6 s", "first_ms": samples[0]}
    row |= {"ms": spread(samples[3:]), "slices": simulation.gpu.memory.slicer.count}
    return row | {"target": target("slices", row, at_most=1)}


def _frame():
    """Presenting is given apart, since a software driver copies the picture in it."""
    name = "host: a frame of the window, panel open"
    if not (shown := run_with_display(_WINDOW, "view", "--birds", "1000", "--quality", "high")):
        return {"name": name, "skipped": NO_WINDOW}
    seconds, presenting, submits = zip(*shown[1], strict=True)
    cycles = [1e3 * sum(seconds[first : first + 30]) / 30 for first in range(0, len(seconds), 30)]
    row = {"name": name, "ms": spread(cycles), "presenting_ms": 1e3 * sum(presenting) / len(presenting)}
    row["submits"] = max(submits)
    aims = target("ms", row, at_most=2.5), target("submits", row, at_most=2)
    return row | {
        "target": {"aim": ", ".join(it["aim"] for it in aims), "met": all(it["met"] for it in aims)}
    }
