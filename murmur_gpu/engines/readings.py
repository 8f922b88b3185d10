"""Measuring a flock while it flies, without holding it up: live readings, and time series."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from murmur_gpu.core.params import whole_number
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.gpu.measure.queue import MeasureQueue, Moment
from murmur_gpu.measure.correlation import ROUND
from murmur_gpu.measure.host import HostFlocks
from murmur_gpu.measure.result import UNITS, Flocks, Measurement

if TYPE_CHECKING:
    from murmur_gpu.simulation import Simulation

LIVE = (*(name for name in UNITS if name not in ("diameter", "clusters")), "speed_histogram")
SERIES = (*UNITS, "correlation_length_error")

_LIVE_PAIRS = 1 << 16
_MOST_PENDING = 2  # live readings; more would only be stale
_ROWS_A_PAGE = 256


class _Reader:
    def __init__(self, simulation: "Simulation", pairs: int, entries_a_page: int) -> None:
        self._simulation = simulation
        self._pairs = whole_number("pairs", pairs, 1, ROUND)
        self._queue = MeasureQueue(self._pairs, entries_a_page)
        self._on_host: list[tuple[Flocks, Moment]] = []

    def _add(self, names: Collection[str]) -> None:
        simulation = self._simulation
        moment = simulation.time, simulation.steps
        if simulation.engine == "gpu":
            self._queue.add(simulation.gpu.memory, names, moment)
        else:
            flocks = HostFlocks.of_state(simulation.models, simulation.state()).sampling(self._pairs)
            self._on_host.append((flocks, moment))

    def _collect(self, wait: bool) -> Iterator[Measurement]:
        batched = self._simulation.replicas is not None
        while self._on_host:
            flocks, moment = self._on_host.pop(0)
            yield Measurement(flocks, batched, *moment)
        for logged in self._queue.collect(wait):
            yield Measurement(logged, batched, *logged.moment)

    def __reduce__(self) -> NoReturn:
        name = type(self).__name__
        raise TypeError(
            f"a {name} cannot be copied or pickled; do that to its Simulation, and make a new {name}"
        )


class LiveReader(_Reader):
    """Call `request` every few steps and `poll` every frame. Neither waits for the device.

    A reading is a `Measurement` with all but `diameter`, `clusters` and `agitation`. Its C(r) is of the
    headings, from a sample of `pairs`. The reader follows the simulation through any change.
    """

    def __init__(self, simulation: "Simulation", pairs: int = _LIVE_PAIRS) -> None:
        super().__init__(simulation, pairs, entries_a_page=1)
        self.latest: Measurement | None = None

    def request(self, names: Collection[str] = LIVE, *, clusters: bool = False) -> bool:
        """Queue a reading of the flock as it is now, unless two are still waiting to be polled."""
        names = _checked(names, (*UNITS, "speed_histogram"))
        if len(self._queue) + len(self._on_host) >= _MOST_PENDING:
            return False
        self._add((*names, "clusters") if clusters else names)
        return True

    def poll(self, wait: bool = False) -> Measurement | None:
        """The newest reading finished since the last poll, if there is one. It also becomes `latest`."""
        if finished := list(self._collect(wait)):
            self.latest = finished[-1]
            return self.latest
        return None


class Series(_Reader):
    """Rows of measurements from a long run: `step`, `time`, and then `names`.

    They are gathered on the device and read a page at a time, so a row comes out some time after its step.
    Rows are due `every` so many steps from `first_step`, which is by default the present one.
    """

    def __init__(
        self,
        simulation: "Simulation",
        every: int = 10,
        names: Collection[str] = SERIES,
        pairs: int = ROUND,
        first_step: int | None = None,
    ) -> None:
        super().__init__(simulation, pairs, _ROWS_A_PAGE)
        self._every = whole_number("every", every, 1, 2**53)
        self.names = _checked(names, (*SERIES, "closest_approach"))
        self._asked = [name.removesuffix("_error") for name in self.names]
        self._first = self._last = simulation.steps if first_step is None else first_step
        if (simulation.steps - self._first) % self._every == 0:
            self._add_row()

    def step(self, steps: int) -> Iterator[dict[str, Any]]:
        """Advance the simulation, and yield the rows that have arrived."""
        simulation = self._simulation
        end = simulation.steps + whole_number("steps", steps, 0, 2**53)
        while simulation.steps < end:
            due = self._every - (simulation.steps - self._first) % self._every
            simulation.step(min(due, end - simulation.steps))
            if (simulation.steps - self._first) % self._every == 0:
                self._add_row()
                yield from self._rows(wait=False)

    def waiting(self) -> Iterator[dict[str, Any]]:
        """Yield the rows that are due and have not yet come out."""
        return self._rows(wait=True)

    def finish(self) -> Iterator[dict[str, Any]]:
        """Yield the remaining rows, the last being of the flock as it is now."""
        if self._last != self._simulation.steps:
            self._add_row()
        yield from self._rows(wait=True)

    def _add_row(self) -> None:
        self._add(self._asked)
        self._last = self._simulation.steps

    def _rows(self, wait: bool) -> Iterator[dict[str, Any]]:
        for reading in self._collect(wait):
            yield {name: getattr(reading, name) for name in ("step", "time", *self.names)}


def _checked(names: Collection[str], known: Collection[str]) -> tuple[str, ...]:
    if not isinstance(names, Iterable):
        raise InputError(f"names must be a list of measurements' names, not {names!r}")
    names = (names,) if isinstance(names, str) else tuple(names)
    for name in names:
        if name not in known:
            raise unknown_name("measurement", name, known)
    return names
