"""What field studies of starlings add. I₁ ≤ I₂ ≤ I₃ are the flock's axes, in proportion to the σ."""

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.measure import motion
from murmur_gpu.measure.declaration import measure, on_gpu
from murmur_gpu.measure.flock import Flock, HostFlock
from murmur_gpu.measure.packing import LEAST_BIRDS, Packing
from murmur_gpu.measure.stack import ratio
from murmur_gpu.measure.undefined import (
    ALONE,
    CURVELESS,
    FILLS,
    FLAT,
    LINE,
    PLANE,
    POINT,
    STILL,
    UNKNOWN,
    Cause,
)

_SETS = ("structure",)
_SHAPELESS = (FILLS, ALONE, POINT)
_AIMLESS = (UNKNOWN, STILL, Cause("no mean velocity", "the flock has no mean velocity"))
_ALIKE = (*_SHAPELESS, UNKNOWN, Cause("equal velocities", "it needs velocities that differ"))
_LEAST = 5 * LEAST_BIRDS
_FEW = Cause(f"under {_LEAST} birds", f"it needs {_LEAST} birds", lambda flock: flock.birds < _LEAST)
_HOLLOW = Cause("few inside the border", "too few birds lie inside the border, or they share their places")


@on_gpu("axes", "length")
@measure(sets=_SETS, unit="m", nan_when=CURVELESS, curve="velocity")
def velocity_correlation_length(flock: Flock) -> float:
    """ξ of the velocities."""
    return flock.correlation("velocity").length


@on_gpu("axes", "length")
@measure(sets=_SETS, unit="m", nan_when=CURVELESS, curve="speed")
def speed_correlation_length(flock: Flock) -> float:
    """ξ of the speeds."""
    return flock.correlation("speed").length


@measure(sets=_SETS, nan_when=(FILLS, PLANE, ALONE, POINT, FLAT))
def middle_axis_ratio(flock: HostFlock) -> float:
    """I₂/I₁; near 1 with no structure."""
    return float(ratio(flock.spread[1], flock.spread[2])) if flock.space.dim == 3 else np.nan


@measure(sets=_SETS, nan_when=(*_SHAPELESS, FLAT))
def long_axis_ratio(flock: HostFlock) -> float:
    """I₃/I₁, the longest axis over the shortest; near 1 with no structure."""
    return float(ratio(flock.spread[0], flock.spread[-1]))


@measure(sets=_SETS, nan_when=(FILLS, PLANE, ALONE, POINT, LINE))
def thin_axis_vertical(flock: HostFlock) -> float:
    """|cos| between the shortest axis and z; 0.5 on average with no structure."""
    return float(abs(flock.axes[2, 2])) if flock.space.dim == 3 else np.nan


@measure(sets=_SETS, nan_when=(*_SHAPELESS, LINE, *_AIMLESS))
def thin_axis_forward(flock: HostFlock) -> float:
    """|cos| between the shortest axis and V̂; 0.5 on average with no structure, in 3D."""
    return float(abs(flock.axes[-1] @ flock.course))


@measure(sets=_SETS, nan_when=(*_SHAPELESS, *_AIMLESS))
def long_axis_forward(flock: HostFlock) -> float:
    """The same of the longest axis."""
    return float(abs(flock.axes[0] @ flock.course))


@measure(sets=_SETS, nan_when=(FILLS, _FEW, FLAT, _HOLLOW))
def border_ratio(flock: HostFlock) -> float:
    """The mean nearest distance of the fifth of the birds nearest the border (or of all that are on it, if
    they are more), over that of the deepest fifth; above 1 even with no structure."""
    if flock.birds < _LEAST or np.isnan((depths := flock.packing.depths)[0]):
        return np.nan
    fifth = flock.birds // 5
    gaps, inwards = flock.packing.nearest[0][:, 0], np.sort(depths)
    outer, inner = gaps[depths <= inwards[fifth - 1]], gaps[depths >= inwards[-fifth]]
    return float(outer.mean() / inner.mean()) if inwards[-fifth] > 0 and inner.any() else np.nan


@measure(sets=_SETS, nan_when=(ALONE,))
def largest_group(flock: HostFlock) -> float:
    """The share of the birds in the largest group, each being linked to those of its 20 nearest that are
    within 4 median nearest distances; 1 with no structure."""
    space, dim, packing = flock.space, flock.space.dim, flock.packing
    if flock.fills_box:
        packing = Packing(space.wrapped(flock.positions)[:, :dim], space.box[:dim])
    return float(packing.in_largest_group.mean())


@measure(sets=_SETS, nan_when=_ALIKE)
def rotation_share(flock: HostFlock) -> float:
    """The share of velocity's variance that ω × rᵢ explains (least squares); near 0 with no structure."""
    return motion.rigid_shares(flock.offsets, flock.velocities)[0]


@measure(sets=_SETS, nan_when=_ALIKE)
def dilation_share(flock: HostFlock) -> float:
    """The share that an even swelling or shrinking, λ rᵢ, explains."""
    return motion.rigid_shares(flock.offsets, flock.velocities)[1]


@measure(sets=_SETS, is_number=False, nan_when=_SHAPELESS)
def axes(flock: HostFlock) -> Array:
    """The principal axes as rows of unit vectors, the longest first."""
    offsets, flat = flock.offsets[:, : flock.space.dim], flock.spread == 0
    if not flock.spread[0] > 0:
        return np.full((len(flat), len(flat)), np.nan)
    arbitrary = flat[:, None] & (flat.sum() > 1)  # rounding error would choose these
    return np.where(arbitrary, np.nan, np.linalg.eigh(offsets.T @ offsets)[1].T[::-1])


@measure(sets=_SETS, is_number=False, nan_when=_AIMLESS)
def anisotropy(flock: HostFlock) -> Array:
    """γ(n) for n = 1 to 20, corrected for the border; 1/3 with no structure, and 1/2 in 2D."""
    return flock.packing.anisotropy(flock.course)
