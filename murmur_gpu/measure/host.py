"""The measurements of flocks in host memory. These are the definitions; gpu/measure has their twins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from murmur_gpu.core.state import NEVER, Array, Indices, State
from murmur_gpu.measure import motion, shape
from murmur_gpu.measure.correlation import Correlation, correlation
from murmur_gpu.measure.packing import Packing
from murmur_gpu.models.model import Model
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import length, scaled, unit


@dataclass(frozen=True, eq=False)
class HostFlock:
    """Its attributes have the names of `Measurement`'s. Arrays are (birds, 3), of the birds present."""

    space: Space
    neighbourhood: Neighbourhood
    positions: Array
    facings: Array  # unit vectors, which aim the view cone even of a bird at rest
    speeds: Array  # NaN where unknown
    present: Any  # which of the caller's rows these birds are
    closest_approach: float = np.nan

    @cached_property
    def _headings(self) -> Array:
        return np.where(self.speeds[:, None] > 0, self.facings, np.nan)

    @cached_property
    def _centred(self) -> tuple[Array, Array]:
        """The centroid, and the offsets from it of a flock mended across any face that cuts it."""
        if not len(self.positions):
            return np.full(3, np.nan), self.positions
        whole = self.space.unwrapped(self.positions)
        offsets = whole - whole[0]  # exactly 0 for birds on one point
        mean = offsets.mean(axis=0)
        return self.space.wrapped(whole[0] + mean), offsets - mean

    @cached_property
    def _links(self) -> tuple[Indices, Indices]:
        birds, others = self.neighbourhood.links(self.space, self.positions, self.facings)
        known = self._sight_known[birds]
        return birds[known], others[known]

    @cached_property
    def _sight_known(self) -> Any:
        """Under a view cone, nobody can say whom an animal with no heading sees."""
        return self.facings.any(axis=1) | (self.neighbourhood.field_of_view == 360)

    @property
    def birds(self) -> int:
        return len(self.positions)

    @cached_property
    def fills_box(self) -> bool:
        return shape.birds_at_seam(self.space, self.positions) > shape.FILLING * self.birds

    @property
    def mean_heading(self) -> Array:
        return motion.known_mean(self._headings)[: self.space.dim]

    @property
    def polarisation(self) -> float:
        return float(np.minimum(length(self.mean_heading), 1.0))

    @property
    def milling(self) -> float:
        return motion.milling(self._centred[1], self._headings)

    @property
    def speed(self) -> float:
        return float(motion.known_mean(self.speeds))

    @property
    def speed_histogram(self) -> motion.Histogram:
        return motion.speed_histogram(self.speeds)

    @property
    def agitation(self) -> Array:
        angles = np.full(len(self.present), np.nan)
        angles[self.present] = motion.agitation(self._headings, motion.known_mean(self._headings))
        return angles

    @property
    def centre(self) -> Array:
        return self._centred[0][: self.space.dim]

    @cached_property
    def spread(self) -> Array:
        offsets = self._centred[1]
        if not len(offsets):
            return np.full(self.space.dim, np.nan)
        return shape.principal_spread(offsets.T @ offsets / len(offsets), self.space.dim)

    @cached_property
    def length(self) -> float:
        return shape.principal_length(self._centred[1])

    @property
    def diameter(self) -> float:
        return shape.diameter(self._centred[1])

    @property
    def thickness_ratio(self) -> float:
        return shape.thickness_ratio(self.spread)

    @property
    def density(self) -> float:
        if self.fills_box:
            return shape.box_density(self.birds, self.space)
        return float(shape.density(self.birds, self.spread, self.nearest_distance))

    @cached_property
    def nearest_distance(self) -> float:
        return shape.nearest_distance(self.space, self.positions)

    @property
    def neighbour_count(self) -> float:
        birds = int(self._sight_known.sum())
        return len(self._links[0]) / birds if birds else np.nan

    @property
    def clusters(self) -> float:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        if not self._sight_known.any():
            return np.nan
        birds = len(self.positions)
        graph = csr_array((np.ones(len(self._links[0])), self._links), shape=(birds, birds))
        return int(connected_components(graph, directed=False)[0])

    @cached_property
    def axes(self) -> Array:
        return shape.principal_axes(self._centred[1], self.spread)

    @property
    def middle_axis_ratio(self) -> float:
        return shape.axis_ratios(self.spread)[0]

    @property
    def long_axis_ratio(self) -> float:
        return shape.axis_ratios(self.spread)[1]

    @property
    def thin_axis_vertical(self) -> float:
        return float(abs(self.axes[2, 2])) if self.space.dim == 3 else np.nan

    @property
    def thin_axis_forward(self) -> float:
        return float(abs(self.axes[-1] @ self._course))

    @property
    def long_axis_forward(self) -> float:
        return float(abs(self.axes[0] @ self._course))

    @property
    def border_ratio(self) -> float:
        return self._packing.border_ratio

    @property
    def anisotropy(self) -> Array:
        return self._packing.anisotropy(self._course)

    @property
    def largest_group(self) -> float:
        if not self.fills_box:
            return self._packing.largest_group
        dim = self.space.dim
        return Packing(self.space.wrapped(self.positions)[:, :dim], self.space.box[:dim]).largest_group

    @property
    def rotation_share(self) -> float:
        return self._rigid_shares[0]

    @property
    def dilation_share(self) -> float:
        return self._rigid_shares[1]

    @cached_property
    def _velocities(self) -> Array:
        return scaled(self.facings, self.speeds)

    @cached_property
    def _course(self) -> Array:
        """The direction of the mean velocity; NaN if that points nowhere."""
        mean = motion.known_mean(self._velocities)[: self.space.dim]
        return unit(mean) if length(mean) > motion.LEAST_ORDER * self.speed else np.full_like(mean, np.nan)

    @cached_property
    def _packing(self) -> Packing:
        return Packing(self._centred[1][:, : self.space.dim])

    @cached_property
    def _rigid_shares(self) -> tuple[float, float]:
        return motion.rigid_shares(self._centred[1], self._velocities)

    def correlation(self, of: str, pairs: int | None) -> Correlation:
        values = {"heading": self._headings, "velocity": self._velocities, "speed": self.speeds[:, None]}
        return correlation(self.space, self._centred[1], values[of], self.length, pairs)


@dataclass(frozen=True)
class HostFlocks:
    flocks: Sequence[HostFlock]
    pairs: int | None = None  # the size of C(r)'s sample, unless the reader names one

    @classmethod
    def of_state(cls, models: Sequence[Model], state: State) -> Self:
        closest = np.where(state.tallies["closest"] < NEVER / 2, state.tallies["closest"], np.nan)
        positions = state.positions + state.origins[:, None]
        everyone = np.ones(state.birds, bool)
        arrays = zip(models, positions, state.headings, state.speeds, closest, strict=True)
        return cls([HostFlock(m.space, m.neighbours, x, h, v, everyone, c) for m, x, h, v, c in arrays])

    def sampling(self, pairs: int) -> Self:
        return replace(self, pairs=pairs)

    def read(self, name: str) -> Sequence[Any]:
        return [getattr(flock, name) for flock in self.flocks]

    def correlations(self, of: str, pairs: int | None) -> list[Correlation]:
        return [flock.correlation(of, pairs or self.pairs) for flock in self.flocks]
