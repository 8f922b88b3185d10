"""Measuring every frame of some tracks."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from murmur_gpu.core.params import whole_number
from murmur_gpu.core.state import Array, Indices
from murmur_gpu.errors import InputError
from murmur_gpu.measure.analyse import analyse, flock_from
from murmur_gpu.measure.correlation import EXACT_PAIRS, MAX_PAIRS, Correlation
from murmur_gpu.measure.declaration import Names, columns_named, in_set, listed
from murmur_gpu.measure.flock import HostFlock
from murmur_gpu.measure.motion import Histogram
from murmur_gpu.measure.result import Measurement
from murmur_gpu.measure.shape import nearest_distances
from murmur_gpu.measure.stack import FlockStack
from murmur_gpu.physics.vectors import length
from murmur_gpu.tracks.analysis.conditions import Condition, conditions_of
from murmur_gpu.tracks.analysis.in_time import track_turn
from murmur_gpu.tracks.analysis.log_histogram import LogHistogram
from murmur_gpu.tracks.analysis.result import OTHER_NAMES, TrackAnalysis
from murmur_gpu.tracks.analysis.screening import screened
from murmur_gpu.tracks.read import Source, read_tracks
from murmur_gpu.tracks.tracks import Frame, Tracks

_ALL_PAIRS = 50_000_000  # over all frames; tracks with no more than this have every pair taken
_LEAST_PAIRS_AN_ANIMAL = 32  # in a frame's sample
_STACK_ROWS = 1 << 14  # with _STACK_PAIRS, keeps a stack's arrays in the cache
_STACK_PAIRS = 1 << 18
_MOST_THREADS = 8
_CURVE_BINS = 32
_HISTOGRAM_BINS = 50

_Stack = tuple[Indices, list[Frame], Condition]


class _Measured(NamedTuple):
    """Of the frames of one stack."""

    numbers: dict[str, Array]
    speeds: Array  # of every animal
    nearest: Array  # every animal's distance to the nearest other
    sums: Array  # (frames, BINS): Σ uᵢ·uⱼ / ⟨u²⟩
    pairs: Any  # in each bin
    distances: Array  # the middles of those bins


def analyse_tracks(
    source: Tracks | Source,
    *,
    measures: Names = (),
    params: Mapping[str, object] | None = None,
    pairs: int | None = None,
    snapshots: int | None = None,
    turn: tuple[float, float] | None = None,
    keep_suspects: bool = False,
    progress: Callable[[int], None] | None = None,
    **reading: Any,
) -> TrackAnalysis:
    """Measure each frame as `analyse` does.

    Args:
        source: tracks, or anything that `read_tracks` reads, with its options in `reading`.
        measures: names, or measures of your own, to take in every frame beside the basic ones.
        params: `neighbours.*` and `space.*` values. A recording brings its own, frame by frame.
        pairs: the most pairs that C(r) takes in a frame. By default all, unless the tracks are long.
        snapshots: how many frames the result's `structure` averages. By default up to 100.
        turn: the start and end of a turn, in seconds from the first frame, whose front is to be measured.
        keep_suspects: measure the jumps and swaps that the result lists in `suspects`, like all else.
        progress: called with each number of frames done.
    """
    if isinstance(source, Tracks) and reading:
        raise InputError(f"{', '.join(reading)} must be given to read_tracks, since these tracks are read")
    wanted = columns_named([*in_set("basic"), *listed(measures)], OTHER_NAMES)
    tracks = source if isinstance(source, Tracks) else read_tracks(source, **reading)
    conditions = conditions_of(tracks, params)
    if snapshots is not None:
        snapshots = whole_number("snapshots", snapshots, 1, 2**53)
    screening = screened(tracks, conditions[0].space, keep_suspects)
    tracks = screening.tracks
    front = None if turn is None else track_turn(screening, conditions, turn)
    most = int(tracks.counts.max())
    if pairs is not None:
        pairs = whole_number("pairs", pairs, 1, MAX_PAIRS)
    elif (share := max(_ALL_PAIRS // len(tracks), _LEAST_PAIRS_AN_ANIMAL * most)) < EXACT_PAIRS:
        pairs = share

    # A recording's groups and fields are for those measures that are not built in.
    individual = [it for it in wanted if not it.is_built_in and not it.stacked] if tracks.provenance else []
    common = [it for it in wanted if it not in individual]

    def measured(indices: Indices, frames: list[Frame], condition: Condition) -> _Measured:
        part = measured_alike(frames, condition)
        if individual and part.numbers:
            flocks = [
                _recorded_flock(tracks, *it, condition, pairs)
                for it in zip(indices.tolist(), frames, strict=True)
            ]
            part.numbers.update(Measurement(flocks, batched=True).as_dict(individual))
        return part

    def measured_alike(frames: list[Frame], condition: Condition) -> _Measured:
        space, neighbourhood = condition
        positions, velocities = np.zeros((2, len(frames), len(frames[0].animals), 3))
        positions[..., : tracks.dim] = [frame.positions for frame in frames]
        velocities[..., : tracks.dim] = [frame.velocities for frame in frames]
        if not positions.size:
            nothing = np.zeros((len(frames), 0))
            return _Measured({}, nothing, nothing, nothing, nothing, nothing)
        arrays = positions[..., : tracks.dim], velocities[..., : tracks.dim]
        taken = _pairs_taken(positions.shape[1], pairs)
        is_small = 0 < taken <= _STACK_PAIRS and _pairs_taken(positions.shape[1], None) <= EXACT_PAIRS
        if is_small and not space.periodic and neighbourhood.rule != "all":  # which would link the frames
            stack = FlockStack(space, neighbourhood, positions, velocities, taken)
            numbers = {it.name: it.evaluate(it.stacked, stack, (len(frames),)) for it in common if it.stacked}
            if others := [it for it in common if not it.stacked]:
                numbers |= analyse(*arrays, condition.params, pairs=pairs).as_dict(others)
            return _Measured(numbers, stack.speeds, stack.nearest, stack.sums, stack.pairs, stack.distances)
        result = analyse(*arrays, condition.params, pairs=pairs)
        curves = result.curves()
        nearest = np.array([nearest_distances(space, frame) for frame in positions])
        counts = np.array([curve.pairs for curve in curves])
        sums = np.array([curve.values for curve in curves]) * counts
        middles = np.array([curve.distances for curve in curves])
        return _Measured(result.as_dict(common), length(velocities), nearest, sums, counts, middles)

    columns = {it.name: np.full(len(tracks), np.nan) for it in wanted}
    animals = np.zeros(len(tracks), np.intp)
    correlated = 0
    distances, speeds, products, separations = LogHistogram(), LogHistogram(), LogHistogram(), LogHistogram()
    for indices, part in _in_threads(measured, _stacks(tracks, conditions, pairs)):
        animals[indices] = part.speeds.shape[1]
        for name, values in part.numbers.items():
            columns[name][indices] = values
        distances.add(part.nearest)
        speeds.add(part.speeds)
        frames, bins = np.nonzero((part.pairs > 0) & ~np.isnan(part.sums))
        correlated += len(np.unique(frames))
        middles = part.distances[frames, bins]
        products.add(middles, part.sums[frames, bins])
        separations.add(middles, part.pairs[frames, bins].astype(np.float64))
        if progress:
            progress(len(indices))

    exact = _pairs_taken(most, pairs or EXACT_PAIRS) == most * (most - 1) // 2
    table = pd.DataFrame(
        {"frame": np.arange(len(tracks)), "time": tracks.times, "animals": animals, **columns}
    )
    edges = separations.edges(_CURVE_BINS, 0.98)
    counts = separations.within(edges)
    curve = products.within(edges) / np.where(counts > 0, counts, np.nan)
    errors = (not exact) / np.sqrt(np.where(counts > 0, counts, np.nan))  # a product has a variance near 1
    return TrackAnalysis(
        tracks,
        table,
        Correlation((edges[1:] + edges[:-1]) / 2, curve, counts.astype(np.intp), errors, exact),
        _histogram(distances),
        _histogram(speeds),
        measured=wanted,
        screening=screening,
        conditions=conditions,
        correlated_frames=correlated,
        pairs=None if exact else pairs,
        snapshots=snapshots,
        turn_front=front,
    )


def _recorded_flock(
    tracks: Tracks, index: int, frame: Frame, condition: Condition, pairs: int | None
) -> HostFlock:
    groups = {
        name: range(*np.searchsorted(frame.animals, (it.start, it.stop)))
        for name, it in tracks.group_ids(index).items()
    }
    fields = {
        name: np.pad(it, [(0, 0), (0, 3 - tracks.dim)]) if it.ndim > 1 else it
        for name, it in frame.fields.items()
    }
    return flock_from(*condition, frame.positions, frame.velocities, pairs, fields=fields, groups=groups)


def _histogram(binned: LogHistogram) -> Histogram:
    edges = binned.edges(_HISTOGRAM_BINS, 0.99)
    return Histogram(edges, binned.within(edges).astype(np.intp))


def _pairs_taken(animals: int, pairs: int | None) -> int:
    return min(animals * (animals - 1) // 2, pairs or MAX_PAIRS)


def _stacks(tracks: Tracks, conditions: list[Condition], pairs: int | None) -> Iterator[_Stack]:
    """The frames, gathered by their condition and their number of animals."""
    for condition, indices in itertools.groupby(range(len(tracks)), conditions.__getitem__):
        waiting: dict[int, dict[int, Frame]] = {}
        for index in indices:
            frame = tracks.read_frame(index)
            animals = len(frame.animals)
            stack = waiting.setdefault(animals, {})
            stack[index] = frame
            rows, taken = len(stack) * animals, len(stack) * _pairs_taken(animals, pairs)
            if rows >= _STACK_ROWS or taken >= _STACK_PAIRS:
                yield np.array(list(stack)), list(waiting.pop(animals).values()), condition
        for stack in waiting.values():
            yield np.array(list(stack)), list(stack.values()), condition


def _in_threads(
    work: Callable[[Indices, list[Frame], Condition], _Measured], stacks: Iterator[_Stack]
) -> Iterator[tuple[Indices, _Measured]]:
    """In order, and reading no further ahead than the threads need."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    pending: deque[tuple[Indices, Future[_Measured]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for indices, frames, condition in stacks:
            pending.append((indices, pool.submit(work, indices, frames, condition)))
            if len(pending) > threads + 1:
                done, future = pending.popleft()
                yield done, future.result()
        for done, future in pending:
            yield done, future.result()
