"""The files of an experiment, a scorecard or the gallery: a record, a table and one figure or more."""

import contextlib
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    more_figures: Mapping[str, "Figure"] | None = None,
) -> list[Path]:
    more = more_figures or {}
    with claimed_results(name, folder, force, more) as paths:
        record_path, table_path, *figure_paths = paths
        pictures = {path: io.BytesIO() for path in figure_paths}
        for each, picture in zip([figure, *more.values()], pictures.values(), strict=True):
            each.savefig(picture, format="png", dpi=_DOTS_AN_INCH)
        columns = list(dict.fromkeys(column for row in table for column in row))
        with table_writer(table_path, columns) as write:
            write(table)
        for path, picture in pictures.items():
            with replacing(path) as stream:
                stream.write(picture.getvalue())
        with replacing(record_path) as stream:  # last, so that whoever finds it finds the others
            stream.write(json.dumps(record, indent=2, allow_nan=False).encode() + b"\n")
    return paths


@contextlib.contextmanager
def claimed_results(
    name: str, folder: str | os.PathLike[str], force: bool, more_figures: Iterable[str] = ()
) -> Iterator[list[Path]]:
    """Where a result will go, kept for the block's own writing. Raises if it could not or should not."""
    place = Path(folder).expanduser()
    paths = [
        place / file
        for file in ("result.json", f"{name}.csv", *(f"{it}.png" for it in (name, *more_figures)))
    ]
    with claimed(paths, force, place):
        yield paths
