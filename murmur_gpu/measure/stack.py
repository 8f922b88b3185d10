"""What a stacked form receives: many small frames of tracks, which share numpy's cost a call."""

from dataclasses import replace
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.measure import correlation, shape
from murmur_gpu.measure.correlation import BINS
from murmur_gpu.measure.flock import read_only
from murmur_gpu.measure.motion import STILL
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import dot, length, unit

_FEW = 48  # animals; up to here, comparing every pair is the quickest way to the diameter
_MIDDLES = np.arange(BINS, dtype=np.float64) + 0.5


class FlockStack:
    """Arrays are read-only, by frame and animal. Each frame has `birds`, at least two, and no wrap."""

    def __init__(
        self, space: Space, neighbourhood: Neighbourhood, positions: Array, velocities: Array, pairs: int
    ) -> None:
        self.space, self.birds, dim = space, positions.shape[1], space.dim
        offsets = positions - positions[:, :1]
        offsets -= offsets.mean(axis=1, keepdims=True)
        self.positions, self.velocities, self.offsets = map(read_only, (positions, velocities, offsets))
        self.speeds, facings = read_only(length(velocities)), np.nan_to_num(unit(velocities))
        moving = self.speeds > 0
        self.mean_heading = mean = ratio(facings.sum(axis=1), moving.sum(axis=1)[:, None])
        self.turning = np.cross(offsets, facings).sum(axis=1)
        self.arms = (length(offsets) * moving).sum(axis=1)

        variances, axes = np.linalg.eigh(offsets.swapaxes(1, 2) @ offsets / self.birds)
        spread = np.sqrt(np.maximum(variances[:, ::-1][:, :dim], 0))
        self.spread = spread * (spread > np.maximum(shape.FLAT * spread[:, :1], shape.POINT))
        low, high = np.quantile(dot(offsets, axes[:, None, :, -1]), [shape.TAIL, 1 - shape.TAIL], axis=1)
        self.extent, self.diameter = high - low, _diameters(offsets)
        self.sight_known = moving | (neighbourhood.field_of_view == 360)  # a cone needs a heading
        self.nearest, self.link_count, self.components = _neighbours(
            space, neighbourhood, positions, facings, self.sight_known, self.diameter.max()
        )

        fluctuations = np.where(moving[..., None], facings - mean[:, None], 0.0)
        variance = ratio(dot(fluctuations, fluctuations).sum(axis=1), moving.sum(axis=1))
        variance[~(variance > STILL**2 * dot(mean, mean))] = np.nan
        self._widths = np.where(self.extent > shape.POINT, self.extent / correlation.BINS_A_LENGTH, np.nan)
        sums, self.pairs = _tally(offsets[..., :dim], fluctuations[..., :dim], moving, self._widths, pairs)
        self.sums = sums / variance[:, None]  # Σ uᵢ·uⱼ / ⟨u²⟩ over the `pairs` of each bin of C(r)
        self.distances = np.outer(self._widths, _MIDDLES)

    def first_zeros(self) -> Array:
        """ξ of each frame, as `Correlation.length` finds it."""
        enough = np.minimum(correlation.LEAST_PAIRS, self.pairs.sum(axis=1, keepdims=True) / 200)
        curves = np.where(self.pairs >= enough, ratio(self.sums, self.pairs), np.nan)
        return correlation.resolved_zeros(curves, _MIDDLES) * self._widths


def ratio(above: Any, below: Any) -> Array:
    """NaN where `below` is not positive."""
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
    from scipy.spatial import KDTree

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
    members = np.unique(shape.components(len(laid), birds, others), return_index=True)[1]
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
