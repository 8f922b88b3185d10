"""The record in which the device leaves a replica's measurements, and how the host reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from murmur_gpu.core.state import NEVER, Array
from murmur_gpu.gpu.runtime.layout import Struct
from murmur_gpu.gpu.runtime.shader import Source
from murmur_gpu.gpu.step.sizes import GROUP
from murmur_gpu.measure import correlation, motion, shape
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import length

PAIRS_A_GROUP = 2048
PRODUCT_UNIT = 2**30 // PAIRS_A_GROUP  # fixed point: a workgroup's sum fits an i32
SQUARE_UNIT = 2**25 // PAIRS_A_GROUP
KEY_BITS = 30  # of a position along the principal axis

REDUCTIONS = Struct(
    "Reductions",
    {
        "origin": "vec3f",
        "closest": "f32",
        "box": "vec3f",
        "faults": "Counter",
        "reference": "vec3f",  # a point inside the flock, from the origin
        "moving": "f32",  # birds
        "mean_offset": "vec3f",  # the centroid, from the reference
        "links": "f32",
        "mean_heading": "vec3f",
        "mean_speed": "f32",
        "mean_velocity": "vec3f",
        "fastest": "f32",
        "turning": "vec3f",  # Σ r × ĥ
        "arms": "f32",  # Σ |r|
        "variances": "vec3f",  # ⟨u²⟩ of heading, velocity and speed
        "key_scale": "f32",  # keys a metre
        "largest": "vec3f",  # the greatest u² of each
        "length": "f32",
        "axis_0": "vec3f",  # the principal one
        "nearest": "f32",  # Σ distance to the nearest bird
        "axis_1": "vec3f",
        "radius": "f32",  # of the farthest bird from the centroid
        "axis_2": "vec3f",
        "digits_found": "u32",
        "squares": "vec3f",  # the covariance along those axes: xx, yy, zz
        "first_diameter": "f32",
        "products": "vec3f",  # xy, yz, zx
        "diameter": "Counter",  # bits of an f32, which order as it does
        "low": "vec3f",  # the bounding box along those axes
        "candidate_count": "Counter",
        "high": "vec3f",
        "clusters": "Counter",
        "extreme": "vec3f",  # the offset of the bird last found farthest
        "cut": "Counter",  # a bit for each of CUTTABLE
        "usual_links": "f32",  # a bird, which `links` leaves out
        "unsure": "f32",  # 1 if some bird's nearest may not be among its neighbours
        "at_seam": "f32",  # birds across a periodic box from the rest
        "spoilt_step": "u32",
        "prefixes": 4,  # the leading digits of the keys that `length` lies between
        "ranks": 4,  # their ranks among the keys with those digits
        "speeds": motion.SPEED_BINS,
        "pairs": correlation.BINS,
        "sums_low": correlation.BINS,
        "sums_high": correlation.BINS,
        "squares_low": correlation.BINS,
        "squares_high": correlation.BINS,
    },
)

CUTTABLE = ("diameter", "clusters", "nearest_distance")  # whose loops a software adapter may cut short


def digit_bits(birds: int) -> int:
    """Small flocks come in large batches, so their histograms must be small."""
    return 10 if birds >= 256 else 5


def measure_header(space: Space) -> Source:
    """All that the passes over a held flock know of the model, so that models share their pipelines."""
    counts = {"GROUP": GROUP, "BINS": correlation.BINS}
    counts |= {"PAIRS_A_GROUP": PAIRS_A_GROUP, "KEY_BITS": KEY_BITS, "POOLS": correlation.POOLS}
    numbers = {"PRODUCT_UNIT": PRODUCT_UNIT, "BINS_A_LENGTH": correlation.BINS_A_LENGTH, "POINT": shape.POINT}
    numbers |= {"TAILS": 1 / shape.TAIL, "SQUARE_UNIT": SQUARE_UNIT, "BINS_A_POOL": correlation.BINS_A_POOL}
    numbers |= {"SEAM": shape.SEAM}
    lines = [f"const {name} = {value}u;" for name, value in counts.items()]
    lines += [f"const {name} = {float(value)};" for name, value in numbers.items()]
    lines += [f"const PERIODIC = {str(space.periodic).lower()};"]
    return Source("<survey header>", "\n".join(lines))


def reductions_source() -> Source:
    bits = [f"const CUT_{name.upper()} = {1 << index}u;" for index, name in enumerate(CUTTABLE)]
    bits.append(f"const SPEED_BINS = {motion.SPEED_BINS}u;")
    binding = "@bind var<storage, read_write> reductions: array<Reductions>;"
    return Source(
        "<survey>", "\n".join([REDUCTIONS.wgsl.replace("array<u32", "array<Counter"), binding, *bits])
    )


@dataclass(frozen=True, eq=False)
class Reductions:
    """One record. Its attributes have the names of `Measurement`'s."""

    record: Any
    space: Space
    birds: int

    def _value(self, field: str) -> Any:
        return self.record[field].astype(np.float64)

    def _of_two_or_more(self, value: float) -> float:
        return float(value) if self.birds > 1 else np.nan

    def was_cut(self, name: str) -> bool:
        return name in CUTTABLE and bool(self.record["cut"] >> CUTTABLE.index(name) & 1)

    @property
    def fills_box(self) -> bool:
        return bool(self._value("at_seam") > shape.FILLING * self.birds)

    @property
    def mean_heading(self) -> Array:
        mean: Array = self._value("mean_heading")[: self.space.dim]
        return mean if self.record["moving"] else mean * np.nan

    @property
    def polarisation(self) -> float:
        return float(np.minimum(length(self.mean_heading), 1.0))

    @property
    def milling(self) -> float:
        arms = self._value("arms")
        return motion.milling_order(self._value("turning"), arms if self.spread[0] else 0)

    @property
    def speed(self) -> float:
        return float(self.record["mean_speed"])

    @property
    def speed_histogram(self) -> motion.Histogram:
        edges = motion.speed_edges(self.speed, self._value("fastest"))
        return motion.Histogram(edges, self.record["speeds"].astype(np.intp))

    @property
    def centre(self) -> Array:
        point = self._value("origin") + self._value("reference") + self._value("mean_offset")
        return self.space.wrapped(point)[: self.space.dim]

    @cached_property
    def spread(self) -> Array:
        (xx, yy, zz), (xy, yz, zx) = self._value("squares"), self._value("products")
        return shape.principal_spread(np.array([[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]]), self.space.dim)

    @property
    def length(self) -> float:
        return self._of_two_or_more(self.record["length"])

    @property
    def diameter(self) -> float:
        return self._of_two_or_more(self.record["diameter"].view(np.float32))

    @property
    def thickness_ratio(self) -> float:
        return shape.thickness_ratio(self.spread)

    @property
    def density(self) -> float:
        if self.fills_box:
            return shape.box_density(self.birds, self.space)
        nearest = np.inf if self.was_cut("nearest_distance") else self.nearest_distance
        return float(shape.density(self.birds, self.spread, nearest))

    @property
    def nearest_distance(self) -> float:
        return self._of_two_or_more(self._value("nearest") / self.birds)

    @property
    def neighbour_count(self) -> float:
        return float((self._value("links") + self._value("usual_links") * self.birds) / self.birds)

    @property
    def clusters(self) -> int:
        return int(self.record["clusters"])

    @property
    def closest_approach(self) -> float:
        return float(self.record["closest"]) if self.record["closest"] < NEVER / 2 else np.nan

    def tally(self, of: str) -> Array:
        """Of the latest draw, as `Correlation.from_tally` takes it."""
        kind = correlation.FLUCTUATIONS.index(of)
        mean = self._value(f"mean_{of}")
        variance = correlation.usable_variance(self._value("variances")[kind], np.sum(mean**2))
        sums = self.record["sums_high"].view(np.int32) * 2.0**32 + self.record["sums_low"]
        scale = self._value("largest")[kind] / PRODUCT_UNIT / variance
        squares = (self._value("squares_high") * 2.0**32 + self._value("squares_low")) / SQUARE_UNIT
        return np.array([self._value("pairs"), sums * scale, squares])


def reductions_in(data: Any, spaces: Sequence[Space], birds: int) -> list[Reductions]:
    """From the bytes of a record for each replica."""
    records = np.frombuffer(data, REDUCTIONS.dtype)
    return [Reductions(record, space, birds) for record, space in zip(records, spaces, strict=True)]
