"""The result of measuring a flock, whichever device did the arithmetic."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from murmur_gpu.core.params import whole_number
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.measure.correlation import FLUCTUATIONS, MAX_PAIRS, Correlation
from murmur_gpu.measure.declaration import MEASURES, Measure, Names, in_set, measure_named, measures_named
from murmur_gpu.measure.flock import Flock

_T = TypeVar("_T")


class Measurement:
    """What was measured of a flock at one moment. A field is computed when it is first read.

    Every built-in measure is an attribute, and `found[measure]` takes a name or a measure of your own.
    With replicas a number becomes an array, an array gains a leading axis, and a curve becomes a list.
    What is undefined is NaN, and `why` gives the reason. A measurement holds a copy of the flock, so keep
    `as_dict()` of a long series.
    """

    def __init__(
        self, flocks: Sequence[Flock], batched: bool, time: float = np.nan, step: int | None = None
    ) -> None:
        self.time = time  # s
        self.step = step
        self._flocks = flocks
        self._batched = batched

    __iter__ = None  # or Python would try found[0]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __getitem__(self, name: str | Measure) -> Any:
        measure = measure_named(name)
        values = [flock[measure] for flock in self._flocks]
        if measure.is_number:
            return np.array(values) if self._batched else np.array(values).item(0)
        is_array = all(isinstance(value, np.ndarray) for value in values)
        return np.array(self._shown(values)) if is_array else self._shown(values)

    def correlation(self, of: str = "heading", pairs: int | None = None) -> Correlation | list[Correlation]:
        """C(r) of the fluctuations of "heading", "velocity" or "speed".

        `pairs` fixes the size of the sample; if the flock has no more than that, all are taken.
        """
        return self._shown(self.curves(of, pairs))

    def curves(self, of: str = "heading", pairs: int | None = None) -> list[Correlation]:
        """As `correlation`, but a list even for one flock."""
        if of not in FLUCTUATIONS:
            raise unknown_name("fluctuation", of, FLUCTUATIONS)
        size = None if pairs is None else whole_number("pairs", pairs, 1, MAX_PAIRS)
        return [flock.correlation(of, size) for flock in self._flocks]

    def as_dict(self, names: Names | None = None) -> dict[str, Any]:
        """These measurements by name; by default the basic ones."""
        return {it.name: self[it] for it in (in_set("basic") if names is None else measures_named(names))}

    def why(self, name: str | Measure) -> str | list[str]:
        """The reason that a measurement of one number is NaN; empty if it is not."""
        if not (measure := measure_named(name)).is_number:
            raise InputError(f"reasons are given for measurements of one number, and {measure} is not one")
        return self._shown([flock.why(measure) for flock in self._flocks])

    @property
    def undefined(self) -> dict[str, str] | list[dict[str, str]]:
        """The reasons for all that are NaN in `as_dict()`, by name."""
        reasons = [{it.name: flock.why(it) for it in in_set("basic")} for flock in self._flocks]
        return self._shown([{name: why for name, why in each.items() if why} for each in reasons])

    def __repr__(self) -> str:
        return f"<Measurement polarisation={np.round(self.polarisation, 4)}; as_dict() has the rest>"

    def _shown(self, values: list[_T]) -> _T | list[_T]:
        return values if self._batched else values[0]


for _measure in MEASURES.values():
    setattr(Measurement, _measure.name, property(_measure, doc=_measure.help))
