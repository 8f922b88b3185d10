"""The causes for which a measurement can be NaN. Each declaration lists its own."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Cause(NamedTuple):
    summary: str  # in the docs' tables
    reason: str  # as `Measurement.why` gives it
    holds: Callable[[Any], Any] = lambda flock: True
    decides: bool = False  # whether it makes the value NaN, where others only explain a NaN


EMPTY = Cause("no birds", "there are no birds", lambda flock: flock.birds == 0, decides=True)
ALONE = Cause("one bird", "it needs two birds", lambda flock: flock.birds == 1, decides=True)
FILLS = Cause(  # its shape would be that of wherever the box was cut
    "round the box",
    "the flock reaches round its periodic box, so it has no shape",
    lambda flock: flock.fills_box,
    decides=True,
)
POINT = Cause("one point", "all the birds are on one point", lambda flock: not flock.spread[0])
PLANE = Cause("2D", "it needs three dimensions", lambda flock: flock.space.dim == 2)
LINE = Cause("in line", "the birds are in line", lambda flock: flock.space.dim == 3 and not flock.spread[1])
FLAT = Cause("no volume", "the birds enclose no volume (in 2D, no area)", lambda flock: not flock.spread[-1])
UNKNOWN = Cause("no velocities", "no velocity is known", lambda flock: np.isnan(flock.speed))
STILL = Cause("none moves", "no bird moves", lambda flock: np.isnan(flock.polarisation))
CUT = Cause("", "the software adapter cut a loop short; measure the snapshot with murmur_gpu.analyse")

CURVELESS = (ALONE, POINT, UNKNOWN, STILL)  # failing these, the curve itself knows why it has no zero
