"""Flocks held on the device, measured further as their fields are read."""

import contextlib
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.errors import DeviceError
from murmur_gpu.gpu.measure.passes import STAGES, MeasurePasses
from murmur_gpu.gpu.measure.records import REDUCTIONS, Reductions, reductions_in
from murmur_gpu.gpu.runtime.readback import read_buffer
from murmur_gpu.gpu.step.faults import check_faults
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.measure.correlation import FLUCTUATIONS, Correlation, Draw, gathered
from murmur_gpu.measure.host import HostFlock, HostFlocks
from murmur_gpu.measure.motion import LEAST_ORDER
from murmur_gpu.measure.result import ON_HOST

# An passes whose measurement is gone serves the next one.
_spares: weakref.WeakKeyDictionary[FlockMemory, list[MeasurePasses]] = weakref.WeakKeyDictionary()

# What holding a flock gives, with no further stage.
_MEANS = (
    "centre",
    "mean_heading",
    "polarisation",
    "speed",
    "neighbour_count",
    "closest_approach",
    "fills_box",
)


@dataclass(frozen=True)
class _CopiedFlocks:
    """What a device measured, and the birds for whatever else is asked."""

    values: dict[str, Sequence[Any]]
    curves: dict[str, list[Correlation]]
    on_host: HostFlocks

    def read(self, name: str) -> Sequence[Any]:
        return self.values[name] if name in self.values else self.on_host.read(name)

    def correlations(self, of: str, pairs: int | None) -> list[Correlation]:
        return self.curves[of] if pairs is None else self.on_host.correlations(of, pairs)


class DeviceSnapshot:
    """`steps` gives the engine's step count, which tells whether its memory is still what was held."""

    def __init__(self, memory: FlockMemory, steps: Callable[[], int]) -> None:
        spare = _spares.setdefault(memory, [])
        self._passes = passes = spare.pop() if spare else MeasurePasses(memory)
        weakref.finalize(self, spare.__setitem__, slice(None), [passes])
        self._memory, self._steps, self._held_at = weakref.ref(memory), steps, steps()
        passes.take_snapshot(memory.models)
        self._reductions = self._fetched()
        if not any(survey.record["unsure"] for survey in self._reductions):
            passes.skip_gaps()

    def read(self, name: str) -> Sequence[Any]:
        if name == "agitation":
            return list(self._agitation())
        if name in ON_HOST:
            return [getattr(flock, name) for flock in self._on_host]
        if self._passes.run_stages([name], self._unchanged_memory()):
            self._reductions = self._fetched()
        if any(survey.was_cut(name) for survey in self._reductions):
            raise DeviceError(
                f"the software adapter cut a loop short while finding the {name} of this flock; "
                "measure its snapshot with murmur_gpu.analyse"
            )
        return [getattr(survey, name) for survey in self._reductions]

    def correlations(self, of: str, pairs: int | None) -> list[Correlation]:
        def tally(draw: Draw) -> Array:
            self._passes.tally_pairs(of, draw)
            return np.array([survey.tally(of) for survey in self._fetched()])

        return gathered(self._passes.sizes.birds, self.read("length"), pairs, tally)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy needs no device, so everything that the device would give is taken now."""
        values = {}
        for name in (*(name for name in STAGES if name != "correlation_length"), *_MEANS, "agitation"):
            with contextlib.suppress(DeviceError):  # the host then finds it
                values[name] = self.read(name)
        curves = {of: self.correlations(of, None) for of in FLUCTUATIONS}
        return _CopiedFlocks, (values, curves, HostFlocks(self._on_host))

    @cached_property
    def _on_host(self) -> list[HostFlock]:
        everyone = np.ones(self._passes.sizes.birds, bool)
        flocks = zip(self._passes.models, *self._passes.copied_birds(), strict=True)
        return [HostFlock(model.space, model.neighbours, x, h, v, everyone) for model, x, h, v in flocks]

    def _unchanged_memory(self) -> FlockMemory | None:
        memory = self._memory()
        unchanged = memory and memory.models is self._passes.models and self._steps() == self._held_at
        return memory if unchanged else None

    def _agitation(self) -> Array:
        data = read_buffer(self._passes.device, self._passes.agitation())
        angles = np.frombuffer(data, np.float32).reshape(len(self._reductions), -1).astype(np.float64)
        ordered = np.array([[survey.polarisation > LEAST_ORDER] for survey in self._reductions])
        return np.where(ordered & (angles >= 0), angles, np.nan)

    def _fetched(self) -> list[Reductions]:
        passes = self._passes
        data = read_buffer(passes.device, passes.reductions)
        check_faults(np.frombuffer(data, REDUCTIONS.dtype), passes.models[0].own_sections)
        return reductions_in(data, [model.space for model in passes.models], passes.sizes.birds)
