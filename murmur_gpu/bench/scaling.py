"""The whole starling step, k = 7, against the number of birds."""

import time
from collections.abc import Iterator

from murmur_gpu.bench.flocks import flown
from murmur_gpu.bench.results import Row
from murmur_gpu.bench.submission import pass_milliseconds
from murmur_gpu.bench.timing import step_milliseconds
from murmur_gpu.gpu.runtime.device import shared_device
from murmur_gpu.gpu.step.sizes import largest_flock
from murmur_gpu.simulation import Simulation

_SIZES = (1000, 2400, 24_000, 100_000, 240_000, 1_000_000, 2_400_000)  # the last takes 400 MB of the device
_FLIGHT_SECONDS = 2.0
# A row takes its flight, its samples, and about so many steps more when steps are slow.
_ROW_SECONDS, _ROW_STEPS = _FLIGHT_SECONDS + 1.5, 12
_SLOWEST_STEP_SECONDS = 1.0  # timing the passes submits whole steps, and Windows resets a GPU after 2 s


def step_row(simulation: Simulation, steps_flown: int) -> Row:
    birds, milliseconds = simulation.birds, step_milliseconds(simulation)
    return {
        "name": f"{birds:,} starlings",
        "birds": birds,
        "steps_flown": steps_flown,
        "ms": milliseconds,
        "ns_a_bird": 1e6 * milliseconds["median"] / birds,
        "bytes_a_bird": simulation.gpu.memory.bytes / birds,
        "pass_ms": pass_milliseconds(simulation, 3 if milliseconds["median"] > 100 else 15),
    }


def rows_within(seconds: float) -> Iterator[Row]:
    """Ever larger flocks, for as long as the next should end in time. The smallest is always timed."""
    deadline, most = time.perf_counter() + seconds, largest_flock(shared_device().limits)
    row = None
    for birds in (size for size in _SIZES if size <= most):
        if row:
            step_seconds = 1e-9 * row["ns_a_bird"] * birds
            end = time.perf_counter() + _ROW_SECONDS + _ROW_STEPS * step_seconds
            if end > deadline or step_seconds > _SLOWEST_STEP_SECONDS:
                yield {"name": f"{birds:,} starlings or more", "skipped": "it would take too long"}
                return
        simulation = flown(birds, seconds=min(_FLIGHT_SECONDS, seconds / 10))
        row = step_row(simulation, simulation.steps)
        del simulation  # before the next is made
        yield row
