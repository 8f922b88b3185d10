"""Leading a few birds of each flock through a turn, and filming how the rest follow."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from murmur_gpu.core.state import Array
from murmur_gpu.interventions import led
from murmur_gpu.measure.packing import Packing
from murmur_gpu.measure.turn_front import TurnFront, run_means, turn_front
from murmur_gpu.physics.vectors import UP, length, rotated
from murmur_gpu.scorecards.film import Flock
from murmur_gpu.scorecards.protocol import Protocol
from murmur_gpu.simulation import Simulation

_CURVE_POINTS = 40


def led_turns(
    simulation: Simulation, stride: int, protocol: Protocol, progress: Callable[[float], None]
) -> list[Flock]:
    """Each replica's front, from a frame every `stride` steps."""
    interval = stride * simulation.models[0].clock.dt
    frames = [simulation.snapshot().positions]

    def film_a_frame() -> None:
        simulation.step(stride)
        frames.append(simulation.snapshot().positions)

    for _ in range(round(protocol.calm / interval)):
        film_a_frame()
    start = simulation.state()
    count = min(max(round(protocol.leaders * start.birds), protocol.least_leaders), start.birds)
    groups = [Packing(positions).in_largest_group for positions in start.positions]
    plans = [_plan(*flock, count) for flock in zip(start.positions, start.headings, groups, strict=True)]
    leaders, sides, reaches = map(np.array, zip(*plans, strict=True))
    crossings = np.minimum(reaches / protocol.slowest_front, protocol.longest_crossing)
    ends = len(frames) + np.ceil((protocol.turn_time + crossings) / interval).astype(np.intp)
    whole_turns = np.outer(np.repeat(sides, count) * math.radians(protocol.turn_angle), UP)
    leading = round(protocol.turn_time / interval)
    for frame in range(ends.max() - len(frames)):
        if frame <= leading:
            phase = 2 * math.pi * frame / leading
            done, rate = (
                (phase - math.sin(phase)) / (2 * math.pi),
                (1 - math.cos(phase)) / (leading * interval),
            )
            headings = rotated(start.headings[leaders], done * whole_turns)
            simulation.set_state(led(simulation.state(), leaders, headings, rate * whole_turns))
        film_a_frame()
        progress(len(frames) / ends.max())
    return [
        _values(turn_front(np.array([frame[replica, groups[replica]] for frame in frames[:end]]), interval))
        for replica, end in enumerate(ends)
    ]


def _plan(
    positions: Array, headings: Array, group: NDArray[np.bool_], count: int
) -> tuple[NDArray[np.bool_], float, float]:
    """The leaders, their side (1 for a turn to the left) and the distance of the farthest bird from them.

    They are at the foremost tip of the long axis, where birds that look ahead can see them.
    """
    offsets, course = positions - positions[group].mean(axis=0), headings[group].mean(axis=0)
    members = offsets[group]
    axis = np.linalg.eigh(members.T @ members)[1][:, -1]
    tip = members[(members @ axis * math.copysign(1, axis @ course)).argmax()]
    ranges = length(offsets - tip)
    leaders = np.zeros(len(positions), bool)
    leaders[np.argsort(ranges, kind="stable")[:count]] = True
    return leaders, -math.copysign(1, tip @ np.cross(UP, course)), float(ranges[group].max())


def _values(front: TurnFront) -> Flock:
    """With the curve of distance against delay thinned to the means of equal runs of ranks."""
    values: Flock = {f"turn_{name}": float(value) for name, value in front.as_dict().items()}
    for name, curve in (("turn_delays", front.delays), ("turn_distances", front.distances)):
        values[name] = run_means(curve, _CURVE_POINTS)
    return values
