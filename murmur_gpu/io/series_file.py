"""A time series of measurements as a CSV file that grows with its run, and that a resumed run adds to."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from murmur_gpu.errors import InputError
from murmur_gpu.io.atomic import append_whole, replacing
from murmur_gpu.io.tables import plain
from murmur_gpu.models.ramp import Ramp


class SeriesFile:
    """Rows are due at `first_step` and `every` so many steps after it. Making one touches no file."""

    def __init__(
        self, path: Path, names: Sequence[str], first_step: int, every: int, ramp: Ramp | None
    ) -> None:
        self._path, self._every, self._ramp = path, every, ramp
        self._columns = ["step", "time", *(ramp.columns(0) if ramp else ()), *names]
        self._header = ",".join(self._columns).encode() + b"\n"
        self._length = 0  # in bytes, of what is kept of a file that is there
        self._last_step = first_step - every

    def carry_on(self, first_row: Mapping[str, float], from_step: int) -> None:
        """Keep the file's rows. Raises unless it begins as `first_row` does and reaches to `from_step`."""
        with self._path.open("rb") as file:
            if file.readline(len(self._header)) != self._header:
                raise InputError(f"cannot resume: {self._path} does not have this run's columns")
            self._length = len(self._header)
            while (line := file.readline()).endswith(b"\n"):  # a kill can cut the last one short
                if not line.startswith(b"%d," % (self._last_step + self._every)):
                    if file.readline() or not self._is_closing_row(line):
                        raise InputError(f"cannot resume: the rows of {self._path} are at other steps")
                    break
                if self._length == len(self._header) and not self._holds(line, first_row):
                    raise InputError(f"cannot resume: {self._path} holds the measurements of another run")
                self._length, self._last_step = self._length + len(line), self._last_step + self._every
        if from_step > self._last_step + self._every:
            raise InputError(f"cannot resume: the rows of {self._path} stop before step {from_step:,}")

    def open(self) -> None:
        if not self._length:
            with replacing(self._path) as stream:
                stream.write(self._header)
        self._file = self._path.open("r+b", buffering=0)
        self._file.truncate(self._length or len(self._header))

    def write(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Rows that the file has already are passed over. Undefined is empty."""
        text = io.StringIO()
        new = (
            plain(self._ramp.labelled(row) if self._ramp else row)
            for row in rows
            if row["step"] > self._last_step
        )
        csv.DictWriter(text, self._columns, lineterminator="\n").writerows(new)
        if text.tell():
            try:
                append_whole(self._file, text.getvalue().encode())
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(self._path)) from None

    def close(self) -> None:
        self._file.close()

    def _is_closing_row(self, line: bytes) -> bool:
        """A run that ends between two rows adds one for its end."""
        step = line.partition(b",")[0]
        return step.isdigit() and 0 < int(step) - self._last_step < self._every

    def _holds(self, line: bytes, row: Mapping[str, float]) -> bool:
        cells = dict(zip(self._columns, line.decode(errors="replace").strip().split(","), strict=False))
        try:
            return all(
                not cells[name]
                if math.isnan(value)
                else math.isclose(float(cells[name]), value, rel_tol=1e-3)
                for name, value in row.items()
            )
        except (KeyError, ValueError):
            return False
