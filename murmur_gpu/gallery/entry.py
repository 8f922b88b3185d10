"""What an entry of the gallery is, and how its rows are judged."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike

from murmur_gpu.gallery.flight import Flight, Sample
from murmur_gpu.measure.statistics import mean_and_error
from murmur_gpu.plotting import plots

# Where an expected value comes from. None has been read off a paper's figure.
EQUATIONS = "the equations"
NUMPY = "an independent numpy run"

Samples = Mapping[Any, Sample]  # by the keys of the entry's flights
Panel = Callable[["plots.Axes", Samples], None]


@dataclass(frozen=True)
class Band:
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def around(cls, value: float, share: float) -> Self:
        return cls(value * (1 - share), value * (1 + share))

    def __contains__(self, value: float) -> bool:
        """Never NaN."""
        return self.low <= value <= self.high

    def __str__(self) -> str:
        if self.low == -math.inf:
            return f"≤ {self.high:.4g}"
        return f"≥ {self.low:.4g}" if self.high == math.inf else f"{self.low:.4g} to {self.high:.4g}"


@dataclass(frozen=True)
class Row:
    """It passes if the mean over the seeds is in the band."""

    quantity: str
    expected: str
    source: str
    band: Band
    by_seed: ArrayLike  # NaN for a flock that does not count

    @property
    def ours(self) -> tuple[float, float]:
        """The mean and its standard error."""
        mean, error = mean_and_error(self.by_seed)
        return float(mean), float(error)

    @property
    def passed(self) -> bool:
        return self.ours[0] in self.band


@dataclass(frozen=True)
class Entry:
    title: str
    paper: str
    flights: Callable[[bool], Mapping[Any, Flight]]  # of the quick protocol, or the full one
    judge: Callable[[Samples], list[Row]]
    panels: Sequence[Panel]  # the first is in the overview too
    protocol: str
    quick: str  # how the quick protocol differs, and why the bands should still hold
