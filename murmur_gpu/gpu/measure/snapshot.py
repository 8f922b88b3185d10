"""Flocks copied on the device at one moment, and measured further as their fields are read."""

import contextlib
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from murmur_gpu.errors import DeviceError
from murmur_gpu.gpu.measure.passes import MeasurePasses
from murmur_gpu.gpu.measure.records import correlate, read_reductions
from murmur_gpu.gpu.runtime.readback import read_buffer
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.measure.correlation import FLUCTUATIONS, Draw
from murmur_gpu.measure.declaration import MEASURES, Measure
from murmur_gpu.measure.flock import Flock, HostFlock, Reductions

# Passes whose measurement is gone serve the next one.
_spares: weakref.WeakKeyDictionary[FlockMemory, list[MeasurePasses]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class _CopiedSnapshot:
    """What a device measured, and the birds for whatever else is asked."""

    reduced: Sequence[Reductions]
    on_host: Sequence[HostFlock]

    def prepared(self, measure: Measure) -> Sequence[Flock]:
        is_lacking = measure.stages is None or any(flock.was_cut(measure) for flock in self.reduced)
        return self.on_host if is_lacking else self.reduced

    def correlated(self, of: str, pairs: int | None) -> Sequence[Flock]:
        return self.reduced if (of, pairs) in self.reduced[-1].curves else self.on_host


class DeviceSnapshot:
    """`steps` gives the engine's step count, which tells whether its memory is still what was copied."""

    _reduced: Sequence[Reductions] = ()

    def __init__(self, memory: FlockMemory, steps: Callable[[], int]) -> None:
        spare = _spares.setdefault(memory, [])
        self._passes = passes = spare.pop() if spare else MeasurePasses(memory)
        weakref.finalize(self, spare.__setitem__, slice(None), [passes])
        self._memory, self._steps, self._taken_at = weakref.ref(memory), steps, steps()
        passes.take_snapshot(memory.models)
        self._fetch()
        if not any(flock.record["unsure"] for flock in self._reduced):
            passes.skip_gaps()

    def prepared(self, measure: Measure) -> Sequence[Flock]:
        if measure.stages is None:
            return self._on_host
        if any(stage not in self._reduced[-1].stages for stage in measure.stages):
            self._passes.run_stages([measure], self._unchanged_memory())
            self._fetch()
        if "agitation" in measure.stages and self._reduced[-1].angles is None:
            angles = np.frombuffer(read_buffer(self._passes.device, self._passes.agitation()), np.float32)
            for flock, row in zip(self._reduced, angles.reshape(len(self._reduced), -1), strict=True):
                flock.angles = row.astype(np.float64)
        if any(flock.was_cut(measure) for flock in self._reduced):
            raise DeviceError(
                f"the software adapter cut a loop short while finding the {measure} of this flock; "
                "measure its snapshot with murmur_gpu.analyse"
            )
        return self._reduced

    def correlated(self, of: str, pairs: int | None) -> Sequence[Flock]:
        def run(draw: Draw) -> None:
            self._passes.tally_pairs(of, draw)
            self._fetch()

        self.prepared(MEASURES["length"])
        correlate(self._reduced, (of, pairs), pairs, run)
        return self._reduced

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy needs no device, so everything that the device would give is taken now."""
        for measure in MEASURES.values():
            with contextlib.suppress(DeviceError):  # the host then finds it
                self.prepared(measure)
        for of in FLUCTUATIONS:
            self.correlated(of, None)
        return _CopiedSnapshot, (self._reduced, self._on_host)

    @cached_property
    def _on_host(self) -> list[HostFlock]:
        rows = zip(self._passes.models, self._reduced, *self._passes.copied_birds(), strict=True)
        return [
            HostFlock(model.space, model.neighbours, x + sums.field("origin"), h, v, closest=sums.closest)
            for model, sums, x, h, v in rows
        ]

    def _unchanged_memory(self) -> FlockMemory | None:
        memory = self._memory()
        unchanged = memory and memory.models is self._passes.models and self._steps() == self._taken_at
        return memory if unchanged else None

    def _fetch(self) -> None:
        passes = self._passes
        data = read_buffer(passes.device, passes.reductions)
        self._reduced = read_reductions(
            data, passes.models, passes.sizes.birds, {*passes.done}, self._reduced
        )
