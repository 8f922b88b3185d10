"""The files of `murmur run`: claiming them, keeping them in step with each other, and resuming them."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from murmur_gpu.cli.report import say
from murmur_gpu.cli.stopping import stop_deferred
from murmur_gpu.errors import DeviceError, InputError
from murmur_gpu.io.claims import check_unused, check_writable, locked

if TYPE_CHECKING:
    from murmur_gpu.engines.readings import Series
    from murmur_gpu.io.series_file import SeriesFile
    from murmur_gpu.simulation import Simulation

_ROW_SECONDS = 1.0  # of the wall clock; a row waits no longer on the device
_TELLING = ("time", "polarisation", "nearest_distance")  # by which a first row is known for this run's


@dataclass(frozen=True)
class Outputs:
    scene: str  # what the run starts from
    out: Path | None
    measures: Path | None
    save: Path | None
    every: int
    checkpoint_seconds: float
    resume: bool

    @property
    def checkpoint(self) -> Path | None:
        named = self.out or self.measures
        return self.save or (named and named.with_name(f"{named.name}.checkpoint.npz"))

    @contextlib.contextmanager
    def claimed(self, force: bool) -> Iterator[None]:
        if self.resume and (force or not self.checkpoint):
            raise InputError("--resume needs --out, --measures or --save, and does not go with --force")
        owners: dict[Path, str] = {}
        for option, path in (files := self._files()):
            if path.resolve() in owners:
                raise InputError(f"{owners[path.resolve()]} and {option} both write {path}")
            if self._is_source(path) and (option != "--save" or self.resume):
                raise InputError(f"{path} is what this run starts from, so {option} cannot write it")
            check_writable(path, may_be_folder=path == self.out and path.suffix.lower() == ".parquet")
            owners[path.resolve()] = option
        with locked(path for _, path in files):
            if not (force or self.resume):
                advice = "add --force to overwrite it, or --resume to carry on with its run"
                check_unused((path for _, path in files), advice)
            elif self.resume:
                check_unused(self._unvouched(), "it is no part of a stopped run that --resume can go on with")
            yield

    @property
    def unbegun(self) -> list[Path]:
        """The outputs for which a resumed flight would have to start again."""
        begun = (self.out, self._has_recording), (self.measures, self.measures and self.measures.exists())
        return [path for path, is_begun in begun if path and not is_begun]

    @contextlib.contextmanager
    def writing(self, start: "Simulation", simulation: "Simulation") -> Iterator[Callable[[int], None]]:
        """A function that takes steps. `simulation` is `start`, or else the same run further on."""
        from murmur_gpu.engines.readings import Series
        from murmur_gpu.measure.declaration import in_set

        hunted = start.models[0].predator.mode != "off"
        names = tuple(map(str, in_set("basic", "series") + in_set("hunt") * hunted))
        checkpoint, table = self.checkpoint, self._table(start, simulation.steps, names)
        with contextlib.ExitStack() as files:
            is_stopped = files.enter_context(stop_deferred()) if checkpoint else lambda: False
            if self.out:
                from murmur_gpu.tracks import Recorder

                adds = self.resume and self._has_recording
                files.enter_context(Recorder(simulation, self.out, self.every, overwrite=True, resume=adds))
            if checkpoint and self._needs_first(checkpoint):
                simulation.save(checkpoint)
            flight = _Flight(self, simulation, is_stopped)
            if table:
                series = Series(simulation, self.every, names, first_step=start.steps)
                files.enter_context(flight.tabulated(series, table))
            yield flight.advance
            flight.finish()
            if self.save:
                simulation.save(self.save)
        if checkpoint and not self.save:
            checkpoint.unlink(missing_ok=True)

    def _needs_first(self, checkpoint: Path) -> bool:
        """Whether the checkpoint must be written before the first step, for --resume to trust the others."""
        if not checkpoint.exists():
            return bool(self.measures)  # nothing else says which run a table is of
        is_of_earlier_run = not (self.resume or self._is_source(checkpoint))
        return is_of_earlier_run and bool(self.out or self.measures)

    @property
    def way_on(self) -> str:
        if not (self.save and self._is_source(self.save)):
            return "--resume carries on from there"
        names = ", with new names for --out and --measures" if self.out or self.measures else ""
        return f"the same command carries on from there{names}"

    def _is_source(self, path: Path) -> bool:
        return path.resolve() == Path(self.scene).expanduser().resolve()

    def _files(self) -> list[tuple[str, Path]]:
        named = [("--save", self.save), ("--measures", self.measures)]
        if not self.save:
            named.append(("--out" if self.out else "--measures", self.checkpoint))
        return [("--out", it) for it in self._recording_files()] + [(name, it) for name, it in named if it]

    def _recording_files(self) -> list[Path]:
        if not self.out:
            return []
        from murmur_gpu.tracks.formats import files_of

        return files_of(self.out)

    @property
    def _has_recording(self) -> bool:
        if not self.out:
            return False
        from murmur_gpu.tracks.formats import is_begun

        return is_begun(self.out)

    def _unvouched(self) -> list[Path]:
        """The files that nothing can show to be of this run. The others are checked against it."""
        sides = [] if self.out and self.out.exists() else self._recording_files()
        is_known = self._has_recording or (self.checkpoint and self.checkpoint.exists())
        return sides + ([self.measures] if self.measures and not is_known else [])

    def _table(self, start: "Simulation", from_step: int, names: tuple[str, ...]) -> "SeriesFile | None":
        from murmur_gpu.io.series_file import SeriesFile

        if not self.measures:
            return None
        table = SeriesFile(self.measures, names, start.steps, self.every, start.ramping)
        if self.resume and self.measures.exists():
            first = start.measure()
            table.carry_on({name: getattr(first, name) for name in _TELLING}, from_step)
        return table


class _Flight:
    """Takes a run's steps, and writes its rows and checkpoints as they fall due."""

    def __init__(self, outputs: Outputs, simulation: "Simulation", is_stopped: Callable[[], bool]) -> None:
        self._outputs, self._simulation, self._is_stopped = outputs, simulation, is_stopped
        self._series: Series | None = None
        self._rows: list[dict[str, Any]] = []
        self._saved_at = self._written_at = time.monotonic()

    @contextlib.contextmanager
    def tabulated(self, series: "Series", table: "SeriesFile") -> Iterator[None]:
        self._series, self._table = series, table
        table.open()
        with contextlib.closing(table):
            try:
                yield
            finally:  # the rows from before a fault or the loss of the device are sound
                with contextlib.suppress(DeviceError):
                    self._write_rows()
                table.write(self._rows)

    def advance(self, steps: int) -> None:
        if self._is_stopped():
            self._save()
            say(f"Stopped at step {self._simulation.steps:,}; {self._outputs.way_on}.")
            raise KeyboardInterrupt
        if self._series:
            self._rows.extend(self._series.step(steps))
        else:
            self._simulation.step(steps)
        if time.monotonic() - self._saved_at >= self._outputs.checkpoint_seconds:
            self._save()
        elif time.monotonic() - self._written_at >= _ROW_SECONDS:
            self._write_rows()

    def finish(self) -> None:
        if self._series:
            self._rows.extend(self._series.finish())
            self._write_rows()

    def _write_rows(self) -> None:
        if self._series:
            self._rows.extend(self._series.waiting())
            rows, self._rows = self._rows, []
            self._table.write(rows)
        self._written_at = time.monotonic()

    def _save(self) -> None:
        self._write_rows()  # a checkpoint must never be ahead of another output
        if checkpoint := self._outputs.checkpoint:
            self._simulation.save(checkpoint)
        self._saved_at = time.monotonic()
