"""Timing finished work, not its submission."""

import statistics
import time

import numpy as np

_SAMPLES = 7
_SLOW_SAMPLES = 3  # of anything that takes over half a second


def spread(samples):
    return {"median": statistics.median(samples), "least": min(samples), "most": max(samples)}


def target(name, row, at_most=None, at_least=None):
    """Whether the row's `name` is within its bound."""
    value = row[name]["median"] if isinstance(row[name], dict) else row[name]
    met = value <= at_most if at_least is None else value >= at_least
    bound = f"≤ {at_most:,}" if at_least is None else f"≥ {at_least:,}"
    return {"aim": f"{name.replace('_', ' ')} {bound}", "met": bool(met)}


def seconds_for(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def call_milliseconds(call):
    """The first call, which may compile, is left out."""
    call()
    first = seconds_for(call)
    rest = [seconds_for(call) for _ in range((_SLOW_SAMPLES if first > 0.5 else _SAMPLES) - 1)]
    return spread([1e3 * seconds for seconds in (first, *rest)])


def step_milliseconds(flock, sample_seconds=0.15):
    """For anything with `step(n)` and `wait()`."""

    def fly():
        flock.step(steps)
        flock.wait()

    flock.wait()
    steps = 1
    while (seconds := seconds_for(fly)) < sample_seconds / 4:
        steps *= 4
    steps = max(1, round(steps * sample_seconds / seconds))
    samples = _SLOW_SAMPLES if seconds > 0.5 else _SAMPLES
    return spread([1e3 * seconds_for(fly) / steps for _ in range(samples)])


def pass_milliseconds(simulation, steps=15):
    """The median time of each pass by the device's own clock, or nothing if it has none.

    Each pass is timed in a compute pass of its own, so on a card these add up to more than a step.
    """
    engine = simulation.gpu
    device, kernels = engine.device, engine.step_passes
    if "timestamp-query" not in device.features:
        return {}
    count = 2 * len(kernels) * steps
    stamps = device.create_query_set(type="timestamp", count=count)
    resolved = device.create_buffer(size=8 * count, usage="QUERY_RESOLVE|COPY_SRC")
    encoder = device.create_command_encoder()
    for index, kernel in enumerate(kernels * steps):
        indices = {"beginning_of_pass_write_index": 2 * index, "end_of_pass_write_index": 2 * index + 1}
        compute = encoder.begin_compute_pass(timestamp_writes={"query_set": stamps, **indices})
        kernel.record(compute)
        compute.end()
    encoder.resolve_query_set(stamps, 0, count, resolved, 0)
    simulation.wait()
    start = time.perf_counter()
    device.queue.submit([encoder.finish()])
    engine.steps += steps
    simulation.wait()
    elapsed = time.perf_counter() - start
    ticks = np.frombuffer(device.queue.read_buffer(resolved), np.int64).reshape(steps, len(kernels), 2)
    # wgpu-py does not give a tick's length. It is 1 ns on most adapters; where it cannot be, use the
    # wall clock.
    wall_tick = elapsed / (ticks.max() - ticks.min())
    tick = 1e-9 if wall_tick < 5e-9 else wall_tick
    medians = np.median(ticks[..., 1] - ticks[..., 0], axis=0) * tick * 1e3
    return {kernel.name: float(median) for kernel, median in zip(kernels, medians, strict=True)}
