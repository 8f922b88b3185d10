"""The three files of an experiment or a scorecard: its record, its table and its figure."""

import contextlib
import io
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from murmur_gpu.io.atomic import replacing
from murmur_gpu.io.claims import claimed
from murmur_gpu.io.tables import table_writer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_AN_INCH = 200


def write_results(
    name: str,
    folder: str | os.PathLike[str],
    force: bool,
    record: Mapping[str, Any],
    table: Sequence[Mapping[str, Any]],
    figure: "Figure",
) -> list[Path]:
    with claimed_results(name, folder, force) as paths:
        record_path, table_path, figure_path = paths
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=_DOTS_AN_INCH)
        columns = list(dict.fromkeys(column for row in table for column in row))
        with table_writer(table_path, columns) as write:
            write(table)
        with replacing(figure_path) as stream:
            stream.write(picture.getvalue())
        with replacing(record_path) as stream:  # last, so that whoever finds it finds the others
            stream.write(json.dumps(record, indent=2, allow_nan=False).encode() + b"\n")
    return paths


@contextlib.contextmanager
def claimed_results(name: str, folder: str | os.PathLike[str], force: bool) -> Iterator[list[Path]]:
    """Where a result will go, kept for the block's own writing. Raises if it could not or should not."""
    place = Path(folder).expanduser()
    paths = [place / file for file in ("result.json", f"{name}.csv", f"{name}.png")]
    with claimed(paths, force, place):
        yield paths
