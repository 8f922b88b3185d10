"""The measurements that are more than one number."""

from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.measure import motion, shape
from murmur_gpu.measure.declaration import measure
from murmur_gpu.measure.flock import HostFlock, Reductions
from murmur_gpu.measure.undefined import FILLS, MOTIONLESS
from murmur_gpu.physics.vectors import dot, length


def _centre(sums: Reductions) -> Array:
    point = sums.field("origin") + sums.field("reference") + sums.field("mean_offset")
    return sums.space.wrapped(point)[: sums.space.dim]


@measure(unit="m", is_number=False, nan_when=(FILLS,), stages=(), gpu=_centre)
def centre(flock: HostFlock) -> Array:
    """The centroid."""
    return flock.centred[0][: flock.space.dim]


def _spread(sums: Reductions) -> Array:
    (xx, yy, zz), (xy, yz, zx) = sums.field("squares"), sums.field("products")
    return shape.principal_spread(np.array([[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]]), sums.space.dim)


@measure(unit="m", is_number=False, nan_when=(FILLS,), stages=("axes",), gpu=_spread)
def spread(flock: HostFlock) -> Array:
    """σ₁ ≥ σ₂ ≥ σ₃, the standard deviations of the positions along the principal axes."""
    if not flock.birds:
        return np.full(flock.space.dim, np.nan)
    return shape.principal_spread(flock.offsets.T @ flock.offsets / flock.birds, flock.space.dim)


@measure(
    is_number=False,
    nan_when=MOTIONLESS,
    stages=(),
    gpu=lambda sums: sums.field("mean_heading")[: sums.space.dim] * (1 if sums.record["moving"] else np.nan),
)
def mean_heading(flock: HostFlock) -> Array:
    """⟨ĥᵢ⟩, the vector whose length is Φ."""
    return motion.known_mean(flock.headings)[: flock.space.dim]


@measure(
    unit="rad",
    is_number=False,
    nan_when=MOTIONLESS,
    stages=("agitation",),
    gpu=lambda sums: np.where(
        (sums.angles >= 0) & (sums.polarisation > motion.LEAST_ORDER), sums.angles, np.nan
    ),
)
def agitation(flock: HostFlock) -> Array:
    """Each bird's angle from the mean heading."""
    angles, mean = np.full(len(flock.present), np.nan), motion.known_mean(flock.headings)
    if length(mean) > motion.LEAST_ORDER:
        angles[flock.present] = np.arctan2(length(np.cross(flock.headings, mean)), dot(flock.headings, mean))
    return angles


def _speed_edges(mean: float, fastest: Any) -> Array:
    return np.linspace(0, max(2 * mean, fastest) if fastest > 0 else 1.0, motion.SPEED_BINS + 1)


@measure(
    is_number=False,
    sets=("live",),
    stages=("speeds",),
    gpu=lambda sums: motion.Histogram(
        _speed_edges(sums.speed, sums.field("fastest")), sums.record["speeds"].astype(np.intp)
    ),
)
def speed_histogram(flock: HostFlock) -> motion.Histogram:
    """`edges` and `counts`: 33 bins from 0 to twice the mean speed, or to the fastest bird."""
    known = flock.speeds[~np.isnan(flock.speeds)]
    edges = _speed_edges(flock.speed, known.max(initial=0))
    return motion.Histogram(edges, np.histogram(known, edges)[0])
