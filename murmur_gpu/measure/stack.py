"""The twin of measure/host.py for many small frames at once, where numpy's cost a call would be all there is.

Arrays are (frames, animals, 3): the frames of a stack have one number of animals, in a space with no wrap.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from murmur_gpu.core.state import Array
from murmur_gpu.measure import correlation, shape
from murmur_gpu.measure.correlation import BINS
from murmur_gpu.measure.motion import STILL
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import TINY, dot, length, unit

_FEW = 48  # animals; up to here, comparing every pair is the quickest way to the diameter
_MIDDLES = np.arange(BINS, dtype=np.float64) + 0.5


@dataclass(frozen=True)
class Measured:
    """Of some frames."""

    numbers: dict[str, Array]
    nearest: Array  # every animal's distance to the nearest other
    sums: Array  # (frames, BINS): Σ uᵢ·uⱼ / ⟨u²⟩
    pairs: Any  # in each bin
    distances: Array  # the middles of those bins


def measure_stack(
    space: Space, neighbourhood: Neighbourhood, positions: Array, velocities: Array, pairs: int
) -> Measured:
    """There must be at least two animals."""
    animals, dim = positions.shape[1], space.dim
    speeds, facings = length(velocities), np.nan_to_num(unit(velocities))
    moving = speeds > 0
    mean_heading = _ratio(facings.sum(axis=1), moving.sum(axis=1)[:, None])
    offsets = positions - positions[:, :1]
    offsets -= offsets.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(offsets.swapaxes(1, 2) @ offsets / animals)
    spread = np.sqrt(np.maximum(variances[:, ::-1][:, :dim], 0))
    spread *= spread > np.maximum(shape.FLAT * spread[:, :1], shape.POINT)
    low, high = np.quantile(dot(offsets, axes[:, None, :, -1]), [shape.TAIL, 1 - shape.TAIL], axis=1)
    arms = (length(offsets) * moving).sum(axis=1)
    diameters = _diameters(offsets)
    seeing = moving | (neighbourhood.field_of_view == 360)  # a cone needs a heading
    nearest, links, clusters = _neighbours(space, neighbourhood, positions, facings, seeing, diameters.max())
    fluctuations = np.where(moving[..., None], facings - mean_heading[:, None], 0.0)
    variance = _ratio(dot(fluctuations, fluctuations).sum(axis=1), moving.sum(axis=1))
    variance[~(variance > STILL**2 * dot(mean_heading, mean_heading))] = np.nan
    widths = _bin_widths(high - low)
    sums, counts = _tally(offsets[..., :dim], fluctuations[..., :dim], moving, widths, pairs)
    sums /= variance[:, None]
    numbers = {
        "polarisation": np.minimum(length(mean_heading), 1.0),
        "milling": np.minimum(
            _ratio(length(np.cross(offsets, facings).sum(axis=1)), arms * (arms > TINY)), 1
        ),
        "speed": _ratio(np.nansum(speeds, axis=1), (~np.isnan(speeds)).sum(axis=1)),
        "nearest_distance": nearest.mean(axis=1),
        "neighbour_count": _ratio(links, seeing.sum(axis=1)),
        "length": high - low,
        "diameter": diameters,
        "thickness_ratio": _ratio(spread[:, -1], spread[:, 0]),
        "density": shape.density(animals, spread, nearest.mean(axis=1)),
        "correlation_length": _first_zeros(_ratio(sums, counts), counts) * widths,
        "clusters": np.where(seeing.any(axis=1), clusters, np.nan),
    }
    return Measured(numbers, nearest, sums, counts, np.outer(widths, _MIDDLES))


def _bin_widths(lengths: Array) -> Array:
    return np.where(lengths > shape.POINT, lengths / correlation.BINS_A_LENGTH, np.nan)


def _ratio(above: Any, below: Any) -> Array:
    quotient: Array = above / np.where(below > 0, below, np.nan)
    return quotient


def _diameters(offsets: Array) -> Array:
    if offsets.shape[1] > _FEW:
        return np.array([shape.diameter(frame) for frame in offsets])
    squares = dot(offsets, offsets)
    apart = (squares[:, None] - 2 * offsets @ offsets.swapaxes(1, 2)).max(axis=2) + squares
    diameters: Array = np.sqrt(np.maximum(apart.max(axis=1), 0))
    return diameters


def _neighbours(
    space: Space, neighbourhood: Neighbourhood, positions: Array, facings: Array, seeing: Any, widest: float
) -> tuple[Array, Any, Any]:
    """Each animal's nearest distance, and each frame's links and clusters.

    The frames are laid side by side, out of each other's sight, so that one search serves them all.
    """
    frames, animals, _ = positions.shape
    sight = 2.0 ** np.ceil(np.log2(1.01 * widest + shape.POINT))  # a power of two keeps ties tied
    laid = positions - positions[:, :1]
    laid[..., 0] += 4 * sight * np.arange(frames)[:, None]
    laid = laid.reshape(-1, 3)
    near = replace(
        neighbourhood,
        max_distance=min(neighbourhood.max_distance, sight),
        radius=min(neighbourhood.radius, sight),
    )
    if near.topological and near.field_of_view == 360:  # then the tree's answer is the links as they stand
        points = laid[:, : space.dim]
        ranges, found = map(
            np.asarray, KDTree(points, balanced_tree=False).query(points, min(near.k + 2, animals))
        )
        nearest, kept = ranges[:, 1], min(near.k + 1, animals)
        seen = ranges[:, :kept] <= near.reach
        birds, others = np.nonzero(seen)[0], found[:, :kept][seen]
        links = seen.reshape(frames, -1).sum(axis=1) - animals  # each has found itself
        if kept < animals and (ranges[:, -1] == ranges[:, -2]).any():  # a tie, which ids must settle
            birds, others = near.links(space, laid, facings.reshape(-1, 3))
    else:
        nearest = shape.nearest_distances(space, laid)
        birds, others = near.links(space, laid, facings.reshape(-1, 3))
        known = seeing.ravel()[birds]
        birds, others = birds[known], others[known]
        links = np.bincount(birds // animals, minlength=frames)
    graph = csr_array((np.ones(len(birds)), (birds, others)), shape=(len(laid), len(laid)))
    members = np.unique(connected_components(graph, directed=False)[1], return_index=True)[1]
    return nearest.reshape(frames, animals), links, np.bincount(members // animals, minlength=frames)


def _tally(offsets: Array, fluctuations: Array, moving: Any, widths: Array, pairs: int) -> tuple[Array, Any]:
    frames, animals, _ = offsets.shape
    draws = correlation.pair_draws(animals, pairs)
    i, j = correlation.numbered_pairs(animals, np.arange(sum(draw.count for draw in draws)), draws[0].exact)
    # With frames along the last axis, taking a pair copies whole rows.
    scaled = (offsets / np.nan_to_num(widths, nan=1.0)[:, None, None]).T.copy()
    squares = sum((axis[i] - axis[j]) ** 2 for axis in scaled)
    products = sum(axis[i] * axis[j] for axis in fluctuations.T.copy())
    bins = np.minimum(np.sqrt(squares), BINS).astype(np.intp)
    if not (usable := moving.T & ~np.isnan(widths)).all():
        bins[~(usable[i] & usable[j])] = BINS
    bins += (BINS + 1) * np.arange(frames)
    sums, counts = (
        np.bincount(bins.ravel(), weights, frames * (BINS + 1)).reshape(frames, -1)[:, :BINS]
        for weights in (np.ravel(products), None)
    )
    return sums.astype(np.float64), counts


def _first_zeros(curves: Array, pairs: Any) -> Array:
    """ξ of each row, in bins, as `Correlation.length` finds it."""
    enough = np.minimum(correlation.LEAST_PAIRS, pairs.sum(axis=1, keepdims=True) / 200)
    return correlation.resolved_zeros(np.where(pairs >= enough, curves, np.nan), _MIDDLES)
