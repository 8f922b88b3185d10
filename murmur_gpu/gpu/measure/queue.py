"""Measuring without waiting: reductions are copied into pages, and a page is read once the device is done."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from murmur_gpu.errors import InputError
from murmur_gpu.gpu.measure.passes import STAGES, MeasurePasses
from murmur_gpu.gpu.measure.records import REDUCTIONS, Reductions, reductions_in
from murmur_gpu.gpu.runtime.interrupts import interrupts_held
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.runtime.readback import Staging
from murmur_gpu.gpu.step.faults import check_faults
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.measure.correlation import Correlation, gathered, pair_draws
from murmur_gpu.measure.result import ON_HOST
from murmur_gpu.models.model import Model

_PAGE_BYTES = 4 << 20

Moment = tuple[float, int]  # the simulated time, s, and the step
_Entry = tuple[Sequence[Model], Collection[str], Moment]


@dataclass(frozen=True)
class QueuedReading:
    """Flocks of which only the reductions are left."""

    reductions: Sequence[Reductions]
    names: Collection[str]
    pairs: int
    moment: Moment

    def read(self, name: str) -> Sequence[Any]:
        taken = {stage for asked in self.names for stage in STAGES.get(asked, ())}
        if name in ("agitation", *ON_HOST) or not taken.issuperset(STAGES.get(name, ())):
            raise InputError(f"{name} was not asked for in this reading; Simulation.measure gives everything")
        return [np.nan if survey.was_cut(name) else getattr(survey, name) for survey in self.reductions]

    def correlations(self, of: str, pairs: int | None) -> list[Correlation]:
        if "correlation_length" not in self.names or of != "heading" or pairs not in (None, self.pairs):
            raise InputError(
                "this C(r) was not asked for in this reading; Simulation.measure gives everything"
            )
        tallies = np.array([survey.tally(of) for survey in self.reductions])
        return gathered(self.reductions[0].birds, self.read("length"), self.pairs, lambda draw: tallies)


@dataclass
class _Page:
    staging: Staging
    entry_bytes: int
    birds: int
    entries: list[_Entry] = field(default_factory=list)


class MeasureQueue:
    """`pairs`, at most one round, is the size of C(r)'s sample. A page holds up to `entries_a_page`."""

    def __init__(self, pairs: int, entries_a_page: int) -> None:
        self._pairs, self._entries_a_page = pairs, entries_a_page
        self._fitted: tuple[FlockMemory, MeasurePasses] | None = None
        self._open: _Page | None = None
        self._closed: deque[_Page] = deque()
        self._arrived: deque[tuple[memoryview, int, _Entry]] = deque()  # with its bytes, and birds

    def __len__(self) -> int:
        """Entries not yet collected."""
        return len(self._arrived) + sum(len(page.entries) for page in (*self._closed, self._open) if page)

    def add(self, memory: FlockMemory, names: Collection[str], moment: Moment) -> None:
        """Queue a survey of the flock as it is now."""
        if self._fitted is None or self._fitted[0] is not memory:
            self._close_page()
            self._fitted = memory, MeasurePasses(memory)
        passes, birds, queue = self._fitted[1], memory.sizes.birds, queue_of(memory.device)
        size = passes.reductions.size
        if self._open is None:
            entries = max(min(self._entries_a_page, _PAGE_BYTES // size), 1)
            self._open = _Page(Staging(memory.device, entries * size), size, birds)
        page = self._open
        with queue.batch():
            passes.take_snapshot(memory.models)
            passes.run_stages(names, memory)
            if "correlation_length" in names:
                for draw in pair_draws(birds, self._pairs):
                    passes.tally_pairs("heading", draw)
            queue.copy(passes.reductions, page.staging.buffer, size * len(page.entries))
            page.entries.append((memory.models, names, moment))
            if size * len(page.entries) == page.staging.buffer.size:
                self._close_page()

    def collect(self, wait: bool) -> Iterator[QueuedReading]:
        """The entries that the device has finished, oldest first; with `wait`, all of them.

        One that reports a fault raises it, after those before.
        """
        if wait:
            self._close_page()
            for page in self._closed:
                page.staging.wait()  # Ctrl-C here loses nothing
        elif self._closed and self._fitted:
            queue_of(self._fitted[0].device).poll()
        with interrupts_held():
            while self._closed and self._closed[0].staging.has_arrived:
                self._read(self._closed.popleft())
        while self._arrived:
            data, birds, (models, names, moment) = self._arrived.popleft()
            check_faults(np.frombuffer(data, REDUCTIONS.dtype), models[0].own_sections)
            reductions = reductions_in(data, [model.space for model in models], birds)
            yield QueuedReading(reductions, names, self._pairs, moment)

    @interrupts_held()
    def _close_page(self) -> None:
        page, self._open = self._open, None
        if page is not None:
            page.staging.send()
            self._closed.append(page)

    def _read(self, page: _Page) -> None:
        data, size = memoryview(page.staging.read()), page.entry_bytes
        for index, entry in enumerate(page.entries):
            self._arrived.append((data[index * size :][:size], page.birds, entry))
