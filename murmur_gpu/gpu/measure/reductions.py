"""Flocks as the device has reduced them, which is what a measure's GPU form receives."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError
from murmur_gpu.gpu.measure.records import CUT_BITS, PRODUCT_UNIT, SQUARE_UNIT
from murmur_gpu.measure import correlation, shape
from murmur_gpu.measure.correlation import Correlation, Draw
from murmur_gpu.measure.declaration import Measure, Stage
from murmur_gpu.measure.flock import Flock, HostFlock
from murmur_gpu.measure.undefined import CUT
from murmur_gpu.physics.space import Space


@dataclass(eq=False)
class ReducedBatch:
    """What has been read back of the replicas. By itself it can find nothing more; a `DeviceSnapshot` can."""

    birds: int
    records: Any  # of REDUCTIONS
    stages: set[Stage]  # that they hold
    curves: dict[tuple[str, int | None], list[Correlation]] = field(default_factory=dict)
    angles: Any = None  # from "agitation", by replica and id
    on_host: Sequence[HostFlock] = ()

    def prepare(self, stages: Collection[Stage]) -> bool:
        return self.stages.issuperset(stages)

    def correlations(self, of: str, pairs: int | None) -> list[Correlation] | None:
        return self.curves.get((of, pairs))

    def host_flocks(self, wanted: object) -> Sequence[HostFlock]:
        if not self.on_host:
            raise InputError(
                f"{wanted} was not asked for in this reading; Simulation.measure gives everything"
            )
        return self.on_host

    def cut_short(self, measure: Measure, replica: int) -> Any:
        return self.on_host[replica][measure] if self.on_host else np.nan

    def gather(self, of: str, pairs: int | None, run: Callable[[Draw], Any]) -> list[Correlation]:
        """`run` must leave a draw's sums in the records."""

        def tally(draw: Draw) -> Array:
            run(draw)
            return np.array([_tally(record, of) for record in self.records])

        lengths = self.records["length"].astype(np.float64) * (1 if self.birds > 1 else np.nan)
        return correlation.gathered(self.birds, lengths.tolist(), pairs, tally)


class Reductions(Flock):
    """One replica of a batch."""

    def __init__(self, batch: ReducedBatch, replica: int, space: Space) -> None:
        self.batch, self.replica = batch, replica
        super().__init__(space, batch.birds, self.field("closest"))
        self.fills_box = bool(self.field("at_seam") > shape.FILLING * batch.birds)

    @property
    def record(self) -> Any:
        return self.batch.records[self.replica]

    @property
    def angles(self) -> Any:
        return self.batch.angles[self.replica]

    def field(self, name: str) -> Any:
        return self.record[name].astype(np.float64)

    def was_cut(self, *stages: Stage) -> bool:
        """Whether a software adapter cut a loop short in one of them."""
        return any(self.record["cut"] & CUT_BITS[stage] for stage in stages)

    def correlation(self, of: str, pairs: int | None = None) -> Correlation:
        if curves := self.batch.correlations(of, pairs):
            return curves[self.replica]
        return self.batch.host_flocks("this C(r)")[self.replica].correlation(of, pairs)

    def why(self, measure: Measure) -> str:
        return (
            self.batch.host_flocks(measure)[self.replica].why(measure)
            if measure.group
            else super().why(measure)
        )

    def _evaluate(self, measure: Measure) -> Any:
        if measure.stages is None or not self.batch.prepare(measure.stages):
            return self.batch.host_flocks(measure)[self.replica][measure]
        if CUT in measure.nan_when and self.was_cut(*measure.stages):
            return self.batch.cut_short(measure, self.replica)
        return measure.evaluate(measure.gpu or measure.definition, self)


def _tally(record: Any, of: str) -> Array:
    """Of the latest draw, as `Correlation.from_tally` takes it."""
    kind, mean = correlation.FLUCTUATIONS.index(of), record[f"mean_{of}"].astype(np.float64)
    variance = correlation.usable_variance(float(record["variances"][kind]), np.sum(mean**2))
    sums = record["sums_high"].view(np.int32) * 2.0**32 + record["sums_low"]
    scale = float(record["largest"][kind]) / PRODUCT_UNIT / variance
    squares = (record["squares_high"] * 2.0**32 + record["squares_low"]) / SQUARE_UNIT
    return np.array([record["pairs"], sums * scale, squares])
