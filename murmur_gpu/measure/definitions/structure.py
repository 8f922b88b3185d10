"""What field studies of starlings add. I₁ ≤ I₂ ≤ I₃ are the flock's axes, in proportion to the σ."""

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.measure import motion, shape
from murmur_gpu.measure import undefined as when
from murmur_gpu.measure.declaration import measure
from murmur_gpu.measure.flock import Flock, HostFlock
from murmur_gpu.measure.packing import LEAST_BIRDS, Packing
from murmur_gpu.measure.stack import ratio
from murmur_gpu.measure.undefined import Cause

_SETS = ("structure",)
_AIMLESS = (*when.MOTIONLESS, Cause("no mean velocity", "the flock has no mean velocity"))
_ALIKE = (*when.SHAPELESS, when.UNKNOWN, Cause("equal velocities", "it needs velocities that differ"))
_LEAST = 5 * LEAST_BIRDS
_FEW = Cause(f"under {_LEAST} birds", f"it needs {_LEAST} birds", lambda flock: flock.birds < _LEAST)
_HOLLOW = Cause("few inside the border", "too few birds lie inside the border, or they share their places")


@measure(sets=_SETS, unit="m", nan_when=when.CURVELESS, curve="velocity", stages=("axes", "length"))
def velocity_correlation_length(flock: Flock) -> float:
    """ξ of the velocities."""
    return flock.correlation("velocity").length


@measure(sets=_SETS, unit="m", nan_when=when.CURVELESS, curve="speed", stages=("axes", "length"))
def speed_correlation_length(flock: Flock) -> float:
    """ξ of the speeds."""
    return flock.correlation("speed").length


@measure(sets=_SETS, nan_when=(when.FILLS, when.PLANE, when.ALONE, when.POINT, when.FLAT))
def middle_axis_ratio(flock: HostFlock) -> float:
    """I₂/I₁; near 1 with no structure."""
    return float(ratio(flock.spread[1], flock.spread[2])) if flock.space.dim == 3 else np.nan


@measure(sets=_SETS, nan_when=(*when.SHAPELESS, when.FLAT))
def long_axis_ratio(flock: HostFlock) -> float:
    """I₃/I₁, the longest axis over the shortest; near 1 with no structure."""
    return float(ratio(flock.spread[0], flock.spread[-1]))


@measure(sets=_SETS, nan_when=(when.FILLS, when.PLANE, when.ALONE, when.POINT, when.LINE))
def thin_axis_vertical(flock: HostFlock) -> float:
    """|cos| between the shortest axis and z; 0.5 on average with no structure."""
    return float(abs(flock.axes[2, 2])) if flock.space.dim == 3 else np.nan


@measure(sets=_SETS, nan_when=(*when.SHAPELESS, when.LINE, *_AIMLESS))
def thin_axis_forward(flock: HostFlock) -> float:
    """|cos| between the shortest axis and V̂; 0.5 on average with no structure, in 3D."""
    return float(abs(flock.axes[-1] @ flock.course))


@measure(sets=_SETS, nan_when=(*when.SHAPELESS, *_AIMLESS))
def long_axis_forward(flock: HostFlock) -> float:
    """The same of the longest axis."""
    return float(abs(flock.axes[0] @ flock.course))


@measure(sets=_SETS, nan_when=(when.FILLS, _FEW, when.FLAT, _HOLLOW))
def border_ratio(flock: HostFlock) -> float:
    """The mean nearest distance of the fifth of the birds nearest the border (or of all that are on it, if
    they are more), over that of the deepest fifth; above 1 even with no structure."""
    return flock.packing.border_ratio


@measure(sets=_SETS, nan_when=(when.ALONE,))
def largest_group(flock: HostFlock) -> float:
    """The share of the birds in the largest group, each being linked to those of its 20 nearest that are
    within 4 median nearest distances; 1 with no structure."""
    space = flock.space
    if flock.fills_box:
        return Packing(space.wrapped(flock.positions)[:, : space.dim], space.box[: space.dim]).largest_group
    return flock.packing.largest_group


@measure(sets=_SETS, nan_when=_ALIKE)
def rotation_share(flock: HostFlock) -> float:
    """The share of velocity's variance that ω × rᵢ explains (least squares); near 0 with no structure."""
    return motion.rigid_shares(flock.offsets, flock.velocities)[0]


@measure(sets=_SETS, nan_when=_ALIKE)
def dilation_share(flock: HostFlock) -> float:
    """The share that an even swelling or shrinking, λ rᵢ, explains."""
    return motion.rigid_shares(flock.offsets, flock.velocities)[1]


@measure(sets=_SETS, is_number=False, nan_when=when.SHAPELESS)
def axes(flock: HostFlock) -> Array:
    """The principal axes as rows of unit vectors, the longest first."""
    return shape.principal_axes(flock.offsets, flock.spread)


@measure(sets=_SETS, is_number=False, nan_when=_AIMLESS)
def anisotropy(flock: HostFlock) -> Array:
    """γ(n) for n = 1 to 20, corrected for the border; 1/3 with no structure, and 1/2 in 2D."""
    return flock.packing.anisotropy(flock.course)
