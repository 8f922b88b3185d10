"""Velocities from positions."""

import numpy as np

from murmur_gpu.core.state import Array, Indices
from murmur_gpu.errors import InputError
from murmur_gpu.physics.space import Space


def usual_step(times: Array) -> float:
    """The time from one frame to the next, where none is missing."""
    steps = np.diff(times)
    usual = np.quantile(steps, 0.5, method="lower")
    return float(steps[np.abs(steps - usual) < usual / 2].mean())  # finer than times rounded for print


def displacements(space: Space, starts: Array, ends: Array) -> Array:
    """`Space.separation`, for rows that have only the space's own axes."""
    if not space.periodic:
        return ends - starts
    padded = (np.pad(rows, [(0, 0), (0, 3 - space.dim)]) for rows in (starts, ends))
    return space.separation(*padded)[:, : space.dim]


def differenced(
    times: Array, frames: Indices, animals: Indices, positions: Array, space: Space, interval: float | None
) -> tuple[Array, float]:
    """Central differences, and the interval that they span: by default two frames.

    Rows are sorted by frame and then by animal. Where an animal is missing at one end of the interval, the
    difference is one-sided; where it is missing at both, NaN.
    """
    if len(times) < 2:
        return np.full_like(positions, np.nan), np.nan
    step = usual_step(times)
    lag = round(interval / step) if interval else 2
    if not 1 <= lag < max(2 * len(times) - 1, 3):
        raise InputError(f"interval must be from one frame ({step:.4g}) to the whole track, not {interval:g}")
    width = int(animals.max()) + 1
    keys, rows = frames * width + animals, np.arange(len(frames))

    def shifted(count: int) -> Indices:
        """Each row's animal `count` frames on, or the row itself if it is not there."""
        goals = times + count * step
        nearest = np.searchsorted((times[1:] + times[:-1]) / 2, goals)
        near = np.abs(times[nearest] - goals) < 0.75 * step
        wanted = nearest[frames] * width + animals
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(near[frames] & (keys[found] == wanted), found, rows)

    after = shifted(lag - lag // 2)
    before = shifted(-(lag // 2)) if lag > 1 else np.where(after == rows, shifted(-1), rows)
    moves = displacements(space, positions[before], positions[after])
    spans = np.where(after == before, np.nan, times[frames[after]] - times[frames[before]])
    return moves / spans[:, None], lag * step
