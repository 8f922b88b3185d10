"""The measurements that are more than one number."""

from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.measure import motion, shape
from murmur_gpu.measure.declaration import measure, on_gpu
from murmur_gpu.measure.flock import HostFlock
from murmur_gpu.measure.motion import Histogram
from murmur_gpu.measure.undefined import FILLS, STILL, UNKNOWN
from murmur_gpu.physics.vectors import dot, length


def _centre(it: Any) -> Any:
    point = it.field("origin") + it.field("reference") + it.field("mean_offset")
    return it.space.wrapped(point)[: it.space.dim]


@on_gpu(read=_centre)
@measure(unit="m", is_number=False, nan_when=(FILLS,))
def centre(flock: HostFlock) -> Array:
    """The centroid."""
    return flock.centred[0][: flock.space.dim]


def _spread(it: Any) -> Array:
    (xx, yy, zz), (xy, yz, zx) = it.field("squares"), it.field("products")
    return shape.principal_spread(np.array([[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]]), it.space.dim)


@on_gpu("axes", read=_spread)
@measure(unit="m", is_number=False, nan_when=(FILLS,))
def spread(flock: HostFlock) -> Array:
    """σ₁ ≥ σ₂ ≥ σ₃, the standard deviations of the positions along the principal axes."""
    if not flock.birds:
        return np.full(flock.space.dim, np.nan)
    return shape.principal_spread(flock.offsets.T @ flock.offsets / flock.birds, flock.space.dim)


@on_gpu(read=lambda it: it.field("mean_heading")[: it.space.dim] * (1 if it.record["moving"] else np.nan))
@measure(is_number=False, nan_when=(UNKNOWN, STILL))
def mean_heading(flock: HostFlock) -> Array:
    """⟨ĥᵢ⟩, the vector whose length is Φ."""
    return motion.known_mean(flock.headings)[: flock.space.dim]


@on_gpu("agitation", read=lambda it: np.where(it.polarisation > motion.LEAST_ORDER, it.angles, np.nan))
@measure(unit="rad", is_number=False, nan_when=(UNKNOWN, STILL))
def agitation(flock: HostFlock) -> Array:
    """Each bird's angle from the mean heading."""
    angles, mean = np.full(len(flock.present), np.nan), motion.known_mean(flock.headings)
    if length(mean) > motion.LEAST_ORDER:
        angles[flock.present] = np.arctan2(length(np.cross(flock.headings, mean)), dot(flock.headings, mean))
    return angles


def _edges(flock: Any, fastest: Any) -> Array:
    return np.linspace(0, max(2 * flock.speed, fastest) if fastest > 0 else 1.0, motion.SPEED_BINS + 1)


@on_gpu(
    "speeds", read=lambda it: Histogram(_edges(it, it.field("fastest")), it.record["speeds"].astype(np.intp))
)
@measure(is_number=False, sets=("live",))
def speed_histogram(flock: HostFlock) -> Histogram:
    """`edges` and `counts`: 33 bins from 0 to twice the mean speed, or to the fastest bird."""
    known = flock.speeds[~np.isnan(flock.speeds)]
    edges = _edges(flock, known.max(initial=0))
    return Histogram(edges, np.histogram(known, edges)[0])
