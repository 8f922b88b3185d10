"""Flocks copied on the device at one moment, and measured further as their fields are read."""

import weakref
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from murmur_gpu.errors import DeviceError
from murmur_gpu.gpu.measure.passes import MeasurePasses
from murmur_gpu.gpu.measure.records import checked_records
from murmur_gpu.gpu.measure.reductions import ReducedBatch
from murmur_gpu.gpu.runtime.readback import read_buffer
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.measure.correlation import FLUCTUATIONS, Correlation, Draw
from murmur_gpu.measure.declaration import MEASURES, Measure, Stage
from murmur_gpu.measure.flock import HostFlock, flocks_of

# Passes whose measurement is gone serve the next one.
_spares: weakref.WeakKeyDictionary[FlockMemory, list[MeasurePasses]] = weakref.WeakKeyDictionary()


class DeviceSnapshot(ReducedBatch):
    """`steps` gives the engine's step count, which tells whether its memory is still what was copied."""

    def __init__(self, memory: FlockMemory, steps: Callable[[], int]) -> None:
        spare = _spares.setdefault(memory, [])
        self._passes = passes = spare.pop() if spare else MeasurePasses(memory)
        weakref.finalize(self, spare.__setitem__, slice(None), [passes])
        self._memory, self._steps, self._taken_at = weakref.ref(memory), steps, steps()
        passes.take_snapshot(memory.models)
        passes.copy_fields(memory)
        super().__init__(memory.sizes.birds, self._fetched(), set())
        if not self.records["unsure"].any():
            passes.done.add("gaps")  # every bird's nearest is a neighbour, so no second search is built

    def prepare(self, stages: Collection[Stage]) -> bool:
        if "agitation" in stages and self.angles is None:
            angles = np.frombuffer(read_buffer(self._passes.device, self._passes.agitation()), np.float32)
            self.angles = np.where(angles >= 0, angles, np.nan).reshape(-1, self.birds).astype(np.float64)
            self.stages.add("agitation")
        if not self.stages.issuperset(stages):
            memory = self._memory()
            is_unchanged = memory and memory.models is self._passes.models and self._steps() == self._taken_at
            self._passes.run_stages(stages, memory if is_unchanged else None)
            self.records = self._fetched()
            self.stages.update(stages)
        return True

    def correlations(self, of: str, pairs: int | None) -> list[Correlation]:
        def run(draw: Draw) -> None:
            self._passes.tally_pairs(of, draw)
            self.records = self._fetched()

        if (of, pairs) not in self.curves:
            self.prepare(("axes", "length"))
            self.curves[of, pairs] = self.gather(of, pairs, run)
        return self.curves[of, pairs]

    def host_flocks(self, wanted: object) -> Sequence[HostFlock]:
        if not self.on_host:
            places, *flight = self._passes.copied_birds()
            places += self.records["origin"][:, None]
            fields = self._passes.copied_fields()
            self.on_host = flocks_of(self._passes.models, (places, *flight), fields, self.records["closest"])
        return self.on_host

    def cut_short(self, measure: Measure, replica: int) -> Any:
        raise DeviceError(
            f"the software adapter cut a loop short while finding the {measure} of this flock; "
            "measure its snapshot with murmur_gpu.analyse"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy needs no device, so everything that the device would give is taken now."""
        for measure in MEASURES.values():
            self.prepare(measure.stages or ())
        for of in FLUCTUATIONS:
            self.correlations(of, None)
        on_host = self.host_flocks("a copy")
        return ReducedBatch, (self.birds, self.records, self.stages, self.curves, self.angles, on_host)

    def _fetched(self) -> Any:
        return checked_records(read_buffer(self._passes.device, self._passes.reductions), self._passes.models)
