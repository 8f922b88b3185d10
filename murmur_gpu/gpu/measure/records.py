"""The structs and constants that the host shares with wgsl/measure/."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from murmur_gpu.gpu.runtime.layout import Struct, declared
from murmur_gpu.gpu.runtime.shader import Source
from murmur_gpu.gpu.step.faults import check_faults
from murmur_gpu.gpu.step.sizes import GROUP
from murmur_gpu.measure import correlation, motion, shape
from murmur_gpu.measure.declaration import Stage
from murmur_gpu.models.model import Model
from murmur_gpu.physics.space import Space

PAIRS_A_GROUP = 2048
PRODUCT_UNIT = 2**30 // PAIRS_A_GROUP  # fixed point: a workgroup's sum fits an i32
SQUARE_UNIT = 2**25 // PAIRS_A_GROUP
KEY_BITS = 30  # of a position along the principal axis
KEYS = 4  # that `length` lies between, a vec4 of them
POOL_WORDS = 4  # of a cube: the sum of its fluctuations in fixed point, and how many

CUT_BITS = {stage: 1 << index for index, stage in enumerate(get_args(Stage))}

# `groups` stride over the birds, and `two` is a 2 that the compiler cannot see.
PLAN = Struct("Plan", dict.fromkeys(["birds", "groups", "digit_bits", "two"], "u32"))
# A `correlation.Draw`, and the index of its fluctuation.
DRAW = Struct("Draw", dict.fromkeys(["first", "count", "exact", "kind"], "u32"))
# The three counts of an indirect dispatch, and what the first is while the gate is open.
GATE = Struct("Gate", {"groups": "Counter", "groups_y": "u32", "groups_z": "u32", "when_open": "u32"})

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
        "cut": "Counter",  # a bit for each stage whose loops a software adapter cut short
        "usual_links": "f32",  # a bird, which `links` leaves out
        "unsure": "f32",  # 1 if some bird's nearest may not be among its neighbours
        "at_seam": "f32",  # birds across a periodic box from the rest
        "spoilt_step": "u32",
        "prefixes": ("Counter", KEYS),  # the leading digits of the keys that `length` lies between
        "ranks": ("Counter", KEYS),  # their ranks among the keys with those digits
        "speeds": ("Counter", motion.SPEED_BINS),
        **dict.fromkeys(
            ["pairs", "sums_low", "sums_high", "squares_low", "squares_high"], ("Counter", correlation.BINS)
        ),
    },
)

_CONSTANTS = {"SPEED_BINS": motion.SPEED_BINS} | {f"CUT_{it.upper()}": bit for it, bit in CUT_BITS.items()}
_BINDING = "@bind var<storage, read_write> reductions: array<Reductions>;"
REDUCTIONS_SOURCE = Source("<reductions>", declared(_CONSTANTS, REDUCTIONS) + _BINDING)


def digit_bits(birds: int) -> int:
    """Small flocks come in large batches, so their histograms must be small."""
    return 10 if birds >= 256 else 5


def measure_header(space: Space) -> Source:
    """All that the passes over a snapshot know of the model, so that models share their pipelines."""
    counts = {"GROUP": GROUP, "KEY_BITS": KEY_BITS, "KEYS": KEYS, "PAIRS_A_GROUP": PAIRS_A_GROUP}
    counts |= {"BINS": correlation.BINS, "POOLS": correlation.POOLS, "POOL_WORDS": POOL_WORDS}
    counts |= {of.upper(): kind for kind, of in enumerate(correlation.FLUCTUATIONS)}
    numbers = {"PRODUCT_UNIT": PRODUCT_UNIT, "SQUARE_UNIT": SQUARE_UNIT, "TAILS": 1 / shape.TAIL}
    numbers |= {"BINS_A_LENGTH": correlation.BINS_A_LENGTH, "BINS_A_POOL": correlation.BINS_A_POOL}
    numbers |= {"POINT": shape.POINT, "SEAM": shape.SEAM}
    constants = counts | {name: float(value) for name, value in numbers.items()}
    periodic = f"const PERIODIC = {str(space.periodic).lower()};"
    return Source("<measure header>", declared(constants, PLAN, DRAW, GATE) + periodic)


def checked_records(data: Any, models: Sequence[Model]) -> Any:
    """From the bytes of a record for each replica. Raises a fault that one reports."""
    records = np.frombuffer(data, REDUCTIONS.dtype)
    check_faults(records, models[0].own_sections)
    return records
