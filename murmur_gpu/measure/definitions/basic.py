"""The measurements of one number that every run reports."""

from typing import Any

import numpy as np

from murmur_gpu.core.state import NEVER
from murmur_gpu.measure import motion, shape
from murmur_gpu.measure import undefined as when
from murmur_gpu.measure.declaration import EVERYWHERE, measure
from murmur_gpu.measure.flock import Flock, HostFlock
from murmur_gpu.measure.stack import ratio
from murmur_gpu.measure.undefined import Cause
from murmur_gpu.physics import vectors

_BLIND = Cause(
    "a view cone and no headings", "a view cone needs headings, and none is known", when.STILL.holds
)
_APART = Cause("flocks apart", "the birds leave most of their ellipsoid empty, as separate flocks do")


@measure(
    label="polarisation Φ",
    sets=EVERYWHERE,
    nan_when=when.MOTIONLESS,
    stages=(),
    stacked=lambda stack: np.minimum(vectors.length(stack.mean_heading), 1.0),
)
def polarisation(flock: Flock) -> float:
    """Φ, the length of the mean heading of the birds that move."""
    return float(np.minimum(vectors.length(flock.mean_heading), 1.0))


@measure(
    sets=("basic", "sweep", "live"),
    nan_when=(*when.SHAPELESS, *when.MOTIONLESS, Cause("", "only a bird at the centroid moves")),
    stages=("axes",),
    gpu=lambda sums: motion.milling(sums.field("turning"), sums.field("arms") if sums.spread[0] else 0),
    stacked=lambda stack: motion.milling(stack.turning, stack.arms),
)
def milling(flock: HostFlock) -> Any:
    """|Σ rᵢ × ĥᵢ| / Σ |rᵢ|: 1 for a ring that rotates."""
    moving = flock.speeds > 0
    offsets, headings = flock.offsets[moving], flock.headings[moving]
    return motion.milling(np.cross(offsets, headings).sum(axis=0), vectors.length(offsets).sum())


@measure(
    unit="m/s",
    sets=("basic", "sweep", "live"),
    nan_when=(when.UNKNOWN,),
    stages=(),
    gpu=lambda sums: sums.field("mean_speed"),
    stacked=lambda stack: ratio(np.nansum(stack.speeds, axis=1), (~np.isnan(stack.speeds)).sum(axis=1)),
)
def speed(flock: HostFlock) -> float:
    """The mean speed."""
    return float(motion.known_mean(flock.speeds))


@measure(
    unit="m",
    sets=EVERYWHERE,
    nan_when=(when.ALONE, when.CUT),
    stages=("gaps", "nearest"),
    gpu=lambda sums: sums.field("nearest") / sums.birds,
    stacked=lambda stack: stack.nearest.mean(axis=1),
)
def nearest_distance(flock: HostFlock) -> float:
    """The mean distance to the nearest other bird, seen or not."""
    return shape.nearest_distance(flock.space, flock.positions)


@measure(
    label="neighbours",
    sets=EVERYWHERE,
    nan_when=(_BLIND,),
    stages=(),
    gpu=lambda sums: (sums.field("links") + sums.field("usual_links") * sums.birds) / sums.birds,
    stacked=lambda stack: ratio(stack.link_count, stack.sight_known.sum(axis=1)),
)
def neighbour_count(flock: HostFlock) -> float:
    """How many birds each attends to, on average."""
    return float(ratio(len(flock.links[0]), flock.sight_known.sum()))


@measure(
    unit="m",
    sets=EVERYWHERE,
    nan_when=(when.FILLS, when.ALONE),
    stages=("axes", "length"),
    gpu=lambda sums: sums.field("length"),
    stacked=lambda stack: stack.extent,
)
def length(flock: HostFlock) -> float:
    """The 5–95 % range of the positions along the principal axis."""
    return flock.extent


@measure(
    unit="m",
    sets=("basic",),
    nan_when=(when.FILLS, when.ALONE, when.CUT),
    stages=("axes", "diameter"),
    gpu=lambda sums: float(sums.record["diameter"].view(np.float32)),
    stacked=lambda stack: stack.diameter,
)
def diameter(flock: HostFlock) -> float:
    """The largest distance between two birds; the field papers' L."""
    return shape.diameter(flock.offsets)


@measure(
    sets=EVERYWHERE,
    nan_when=when.SHAPELESS,
    stages=("axes",),
    stacked=lambda stack: ratio(stack.spread[:, -1], stack.spread[:, 0]),
)
def thickness_ratio(flock: Flock) -> float:
    """σ₃/σ₁ of the positions; σ₂/σ₁ in 2D."""
    return float(ratio(flock.spread[-1], flock.spread[0]))


@measure(
    unit="m⁻³",
    sets=EVERYWHERE,
    nan_when=(when.ALONE, when.POINT, when.FLAT, _APART),
    stages=("axes", "gaps", "nearest"),
    stacked=lambda stack: shape.density(stack.birds, stack.spread, stack.nearest.mean(axis=1)),
)
def density(flock: Flock) -> float:
    """Birds over the volume of the flock's ellipsoid, or of a periodic box that they reach round."""
    if flock.fills_box:
        return flock.birds / float(np.prod(flock.space.box[: flock.space.dim]))
    nearest = (
        np.inf if np.isnan(flock.nearest_distance) else flock.nearest_distance
    )  # NaN if it was cut short
    return float(shape.density(flock.birds, flock.spread, nearest))


@measure(
    unit="m",
    label="correlation length ξ",
    sets=("basic", "live", "panel"),
    nan_when=when.CURVELESS,
    curve="heading",
    stages=("axes", "length"),
    stacked=lambda stack: stack.first_zeros(),
)
def correlation_length(flock: Flock) -> float:
    """ξ, the first distance at which C(r) of the headings is 0."""
    return flock.correlation("heading").length


@measure(
    sets=("basic", "panel"),  # the window asks for it now and then
    nan_when=(_BLIND, when.CUT),
    stages=("clusters",),
    gpu=lambda sums: int(sums.record["clusters"]),
    stacked=lambda stack: np.where(stack.sight_known.any(axis=1), stack.components, np.nan),
)
def clusters(flock: HostFlock) -> float:
    """The connected parts of the neighbour graph, links taken both ways."""
    return int(shape.components(flock.birds, *flock.links).max()) + 1 if flock.sight_known.any() else np.nan


@measure(unit="m", sets=("series",), nan_when=when.CURVELESS, curve="heading", stages=("axes", "length"))
def correlation_length_error(flock: Flock) -> float:
    """The standard error that sampling leaves in ξ; 0 if every pair was taken. `murmur run` prints it."""
    return flock.correlation("heading").length_error


@measure(
    unit="m",
    sets=("hunt", "live", "panel"),
    nan_when=(Cause("no predator has flown", "no predator has flown"),),
    is_cumulative=True,
    stages=(),
)
def closest_approach(flock: Flock) -> float:
    """The least distance so far between a predator and a bird."""
    return float(flock.closest) if flock.closest < NEVER / 2 else np.nan


@measure(unit="m⁻³", nan_when=(when.FILLS, *density.nan_when), stages=density.stages)
def two_sigma_density(flock: Flock) -> float:
    """N / (4π/3 · 2σ₁ · 2σ₂ · 2σ₃), which is 1.40 times `density`; in 2D they are equal."""
    return float(flock.density * (shape.TWO_SIGMA_EXCESS if flock.space.dim == 3 else 1))
