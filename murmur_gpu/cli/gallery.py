"""`murmur gallery`."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from murmur_gpu.cli import options
from murmur_gpu.cli.report import print_json, progress_bar, say


def gallery(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="One entry, such as vicsek.  [default: all]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for result.json, gallery.csv and the figures.")
    ] = None,
    quick: options.Quick = False,
    seed: options.StudySeed = 0,
    engine: options.EngineName = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Reproduce published results. The exit status is 1 if any does not come out."""
    from murmur_gpu.gallery.registry import find_entries, run_gallery
    from murmur_gpu.gallery.result import NAME
    from murmur_gpu.io.results import claimed_results

    names = list(find_entries(name))
    with claimed_results(NAME, out, force, names) if out else contextlib.nullcontext():
        engine = options.chosen_engine(engine)
        with progress_bar(counted=False) as bar:
            tasks = {it: bar.add_task(it, total=1, visible=False) for it in names}
            result = run_gallery(
                name,
                quick=quick,
                seed=seed,
                engine=engine,
                progress=lambda entry, share: bar.update(tasks[entry], completed=share, visible=True),
            )
        if as_json:
            print_json(result.as_dict())
        else:
            print(result)
        if out:
            say(f"wrote {len(result.write(out, force))} files into {out}")
    if not result.passed:
        raise typer.Exit(1)
