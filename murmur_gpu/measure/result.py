"""The result of measuring a flock, whichever device did the arithmetic."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from murmur_gpu.core.params import whole_number
from murmur_gpu.core.state import Array
from murmur_gpu.errors import unknown_name
from murmur_gpu.measure.correlation import FLUCTUATIONS, MAX_PAIRS, Correlation
from murmur_gpu.measure.motion import Histogram
from murmur_gpu.measure.shape import TWO_SIGMA_EXCESS
from murmur_gpu.measure.undefined import CAUSES, OF_SHAPE, reason

# The measurements that are one number, and their units. Density is per m² in 2D.
UNITS = {
    "polarisation": "",
    "milling": "",
    "speed": "m/s",
    "nearest_distance": "m",
    "neighbour_count": "",
    "length": "m",
    "diameter": "m",
    "thickness_ratio": "",
    "density": "m⁻³",
    "correlation_length": "m",
    "clusters": "",
}
# Those that field studies add. The host computes them, from a copy of the flock if that is on a GPU.
STRUCTURE = (
    "middle_axis_ratio",
    "long_axis_ratio",
    "thin_axis_vertical",
    "thin_axis_forward",
    "long_axis_forward",
    "border_ratio",
    "largest_group",
    "rotation_share",
    "dilation_share",
)
ON_HOST = (*STRUCTURE, "axes", "anisotropy")
_LENGTHS = {
    "correlation_length": "heading",
    "velocity_correlation_length": "velocity",
    "speed_correlation_length": "speed",
}


class Flocks(Protocol):
    """Some flocks, held as they were at one moment. Answers have an entry for each."""

    def read(self, name: str) -> Sequence[Any]: ...

    def correlations(self, of: str, pairs: int | None) -> list[Correlation]: ...


class Measurement:
    """What was measured of a flock at one moment. A field is computed when it is first read.

    With replicas a number becomes an array, an array gains a leading axis, and a curve becomes a list.
    What is undefined is NaN, and `why` gives the reason. A measurement holds a copy of the flock, so keep
    `as_dict()` of a long series.
    """

    def __init__(self, flocks: Flocks, batched: bool, time: float = np.nan, step: int | None = None) -> None:
        self.time = time  # s
        self.step = step
        self._flocks = flocks
        self._batched = batched
        self._known: dict[object, Sequence[Any]] = {}

    @property
    def polarisation(self) -> float | Array:
        """Φ, the length of the mean heading of the birds that move."""
        return self._number("polarisation")

    @property
    def milling(self) -> float | Array:
        """|Σ r × ĥ| / Σ |r|, with r from the centroid: 1 for a ring that rotates."""
        return self._number("milling")

    @property
    def speed(self) -> float | Array:
        """The mean speed, m/s."""
        return self._number("speed")

    @property
    def nearest_distance(self) -> float | Array:
        """The mean distance to the nearest other bird, seen or not, m."""
        return self._number("nearest_distance")

    @property
    def neighbour_count(self) -> float | Array:
        """How many birds each attends to, on average."""
        return self._number("neighbour_count")

    @property
    def length(self) -> float | Array:
        """The 5–95 % range of the positions along the principal axis, m."""
        return self._number("length")

    @property
    def diameter(self) -> float | Array:
        """The largest distance between two birds, m."""
        return self._number("diameter")

    @property
    def thickness_ratio(self) -> float | Array:
        """σ₃/σ₁ of the positions; σ₂/σ₁ in 2D."""
        return self._number("thickness_ratio")

    @property
    def density(self) -> float | Array:
        """Birds over the volume of the flock's ellipsoid, or of a periodic box that they fill, m⁻³."""
        return self._number("density")

    @property
    def two_sigma_density(self) -> float | Array:
        """Birds over the ellipsoid with half-axes 2σ: 1.40 times `density` in 3D, and the same in 2D."""
        return self._number("two_sigma_density")

    @property
    def correlation_length(self) -> float | Array:
        """ξ, the first distance at which C(r) of the headings is 0, m."""
        return self._stacked([curve.length for curve in self.curves("heading")])

    @property
    def correlation_length_error(self) -> float | Array:
        """The standard error that sampling the pairs leaves in ξ, m; 0 if every pair was taken."""
        return self._stacked([curve.length_error for curve in self.curves("heading")])

    @property
    def clusters(self) -> float | Array:
        """The connected parts of the neighbour graph, links taken both ways."""
        return self._number("clusters")

    @property
    def closest_approach(self) -> float | Array:
        """The least distance so far between the predator and a bird, m; NaN until one has flown."""
        return self._number("closest_approach")

    @property
    def velocity_correlation_length(self) -> float | Array:
        """ξ of the velocities, m."""
        return self._stacked([curve.length for curve in self.curves("velocity")])

    @property
    def speed_correlation_length(self) -> float | Array:
        """ξ of the speeds, m."""
        return self._stacked([curve.length for curve in self.curves("speed")])

    @property
    def middle_axis_ratio(self) -> float | Array:
        """I₂/I₁ of the axes I₁ ≤ I₂ ≤ I₃, which is σ₂/σ₃; NaN in 2D."""
        return self._number("middle_axis_ratio")

    @property
    def long_axis_ratio(self) -> float | Array:
        """I₃/I₁: the longest axis over the shortest."""
        return self._number("long_axis_ratio")

    @property
    def thin_axis_vertical(self) -> float | Array:
        """|cosine| between the shortest axis and z; NaN in 2D."""
        return self._number("thin_axis_vertical")

    @property
    def thin_axis_forward(self) -> float | Array:
        """|cosine| between the shortest axis and the mean velocity."""
        return self._number("thin_axis_forward")

    @property
    def long_axis_forward(self) -> float | Array:
        """|cosine| between the longest axis and the mean velocity."""
        return self._number("long_axis_forward")

    @property
    def border_ratio(self) -> float | Array:
        """The nearest distance of the fifth nearest the border over that of the deepest fifth."""
        return self._number("border_ratio")

    @property
    def largest_group(self) -> float | Array:
        """The share of the birds in the largest group; a gap of 4 median nearest distances parts two."""
        return self._number("largest_group")

    @property
    def rotation_share(self) -> float | Array:
        """The share of the velocities' variance that a rigid rotation explains."""
        return self._number("rotation_share")

    @property
    def dilation_share(self) -> float | Array:
        """The share that an even swelling or shrinking explains."""
        return self._number("dilation_share")

    @property
    def anisotropy(self) -> Array:
        """γ(n) for n = 1 to 20, corrected for the border. Average it over about 100 snapshots."""
        return self._vector("anisotropy")

    @property
    def axes(self) -> Array:
        """The principal axes as rows of unit vectors, in the order of `spread`."""
        return self._vector("axes")

    @property
    def centre(self) -> Array:
        """The centroid, m."""
        return self._vector("centre")

    @property
    def spread(self) -> Array:
        """σ₁ ≥ σ₂ ≥ σ₃: standard deviations of the positions along the principal axes, m."""
        return self._vector("spread")

    @property
    def mean_heading(self) -> Array:
        """The vector whose length is Φ."""
        return self._vector("mean_heading")

    @property
    def agitation(self) -> Array:
        """Each bird's angle from the mean heading, in radians."""
        return self._vector("agitation")

    @property
    def speed_histogram(self) -> Histogram | list[Histogram]:
        histograms = list(self._read("speed_histogram"))
        return histograms if self._batched else histograms[0]

    def correlation(self, of: str = "heading", pairs: int | None = None) -> Correlation | list[Correlation]:
        """C(r) of the fluctuations of "heading", "velocity" or "speed".

        `pairs` fixes the size of the sample; if the flock has no more than that, all are taken.
        """
        curves = self.curves(of, pairs)
        return curves if self._batched else curves[0]

    def curves(self, of: str = "heading", pairs: int | None = None) -> list[Correlation]:
        """As `correlation`, but a list even for one flock."""
        if of not in FLUCTUATIONS:
            raise unknown_name("fluctuation", of, FLUCTUATIONS)
        size = None if pairs is None else whole_number("pairs", pairs, 1, MAX_PAIRS)
        return list(self._once((of, size), lambda: self._flocks.correlations(of, size)))

    def as_dict(self) -> dict[str, Any]:
        """The basic measurements that are one number, by name."""
        return {name: getattr(self, name) for name in UNITS}

    def why(self, name: str) -> str | list[str]:
        """The reason that a measurement of one number is NaN; empty if it is not."""
        reasons = self._reasons(name)
        return reasons if self._batched else reasons[0]

    @property
    def undefined(self) -> dict[str, str] | list[dict[str, str]]:
        """The reasons for all that are NaN in `as_dict()`, by name."""
        flocks = zip(*map(self._reasons, UNITS), strict=True)
        found = [{name: it for name, it in zip(UNITS, reasons, strict=True) if it} for reasons in flocks]
        return found if self._batched else found[0]

    def __repr__(self) -> str:
        return f"<Measurement polarisation={np.round(self.polarisation, 4)}; as_dict() has the rest>"

    def _reasons(self, name: str) -> list[str]:
        if name in _LENGTHS:
            found = [(curve.length, curve.reason) for curve in self.curves(_LENGTHS[name])]
        elif name in CAUSES:
            found = [(value, "") for value in self._read(name)]
        else:
            raise unknown_name("measurement", name, [*CAUSES, *_LENGTHS])
        return [
            reason(name, partial(self._fact, flock), otherwise) if np.isnan(value) else ""
            for flock, (value, otherwise) in enumerate(found)
        ]

    def _fact(self, flock: int, name: str) -> Any:
        return self._read(name)[flock]

    def _once(self, key: object, compute: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def _read(self, name: str) -> Sequence[Any]:
        return self._once(name, lambda: self._defined(name))

    def _defined(self, name: str) -> Sequence[Any]:
        """The shape of a flock that reaches round its box would be that of wherever the box was cut."""
        if name == "two_sigma_density":
            flocks = zip(self._read("density"), self._read("space"), strict=True)
            values: Sequence[Any] = [it * TWO_SIGMA_EXCESS if space.dim == 3 else it for it, space in flocks]
        else:
            values = self._flocks.read(name)
        if name not in OF_SHAPE:
            return values
        return [
            it * np.nan if fills else it for it, fills in zip(values, self._read("fills_box"), strict=True)
        ]

    def _number(self, name: str) -> float | Array:
        return self._stacked(self._read(name))

    def _stacked(self, values: Sequence[float]) -> float | Array:
        stacked: Array = np.array(values)
        return stacked if self._batched else stacked.item(0)

    def _vector(self, name: str) -> Array:
        rows = self._read(name)
        return np.array(rows if self._batched else rows[0])
