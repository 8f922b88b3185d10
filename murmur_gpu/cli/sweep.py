"""`murmur sweep`."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from murmur_gpu.cli import options
from murmur_gpu.cli.report import print_json, progress_bar, say
from murmur_gpu.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MOST_PRINTED = 40  # points


def sweep(
    scene: options.SceneArgument = "starling",
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES",
            help="An axis: a parameter or birds, and a,b,c or FIRST:LAST:COUNT or FIRST:LAST:COUNT:log. "
            "Give it again for a grid. 'birds=100,400;space.box=5,10' changes two together.",
        ),
    ] = None,
    ramps: options.Ramps = None,
    out: Annotated[Path, typer.Option(help="The folder to write into and continue from.")] = Path("sweep"),
    repeats: Annotated[int, typer.Option(min=1, help="Runs at each point, with different seeds.")] = 4,
    steps: Annotated[int, typer.Option(min=0, help="Steps that are measured, after the burn-in.")] = 300,
    burn_in: Annotated[
        int | None, typer.Option(min=0, help="Steps before those.  [default: --steps]")
    ] = None,
    every: Annotated[int, typer.Option(min=1, help="Steps from one measurement to the next.")] = 10,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="What to measure, or all.  [default: the cheap ones]"),
    ] = None,
    plot: Annotated[
        str | None, typer.Option(metavar="NAME", help="The measurement to draw.  [default: the first]")
    ] = None,
    birds: options.Birds = None,
    seed: options.Seed = None,
    engine: options.EngineName = None,
    settings: options.Settings = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask scheduler; its file will do too.")
    ] = None,
    wait: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Give up after this long with no worker.  [default: 600]"),
    ] = None,
    batch: Annotated[
        int | None, typer.Option(min=1, help="The most runs flown together.  [default: as suits the device]")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Discard the sweep that the folder holds.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Fly a grid of parameter values, and write a table and a figure.

    If it is stopped, the same command continues it.
    """
    from murmur_gpu import sweeps
    from murmur_gpu.io.tables import plain

    if not (vary or ramps):
        raise InputError("a sweep needs --vary NAME=a,b,c or --ramp NAME=A:B")
    with _progress(out) as progress:
        table = sweeps.sweep(
            scene,
            _parsed_axes(vary or []),
            ramp=options.parsed_ramps(ramps),
            repeats=repeats,
            steps=steps,
            burn_in=burn_in,
            every=every,
            measures=",".join(measure) if measure else None,
            birds=birds,
            seed=seed,
            params=options.parsed_settings(settings),
            # With a scheduler it is the workers' adapters that count, and a login node has none.
            engine=options.chosen_engine(engine) if scheduler is None else engine or "gpu",
            out=out,
            plot=plot,
            force=force,
            scheduler=scheduler,
            wait=wait,
            batch=batch,
            progress=progress,
        )
    plotted = plot or table.attrs["sweep"]["measures"][0]
    if as_json:
        rows = {"summary": sweeps.summary(table).to_dict("records"), "table": table.to_dict("records")}
        print_json(table.attrs["sweep"] | plain(rows))
    else:
        _print_means(sweeps.summary(table, [plotted]))
    runs = table["ramp_stage"].value_counts().max() if ramps else len(table)
    say(f"{runs:,} runs are in {out / 'sweep.csv'}, and their figure is {out / plotted}.png")


def _parsed_axes(axes: list[str]) -> dict[tuple[str, ...], list[tuple[str, ...]]]:
    from murmur_gpu.sweeps.grid import written_values

    parsed = {}
    for axis in axes:
        parts = [part.partition("=") for part in axis.split(";")]
        if not all(equals for _, equals, _ in parts):
            raise InputError(f"--vary takes NAME=a,b,c, not {axis!r}")
        names = tuple(name.strip().lower() for name, _, _ in parts)
        values = [written_values(name, part[2]) for name, part in zip(names, parts, strict=True)]
        if len(set(map(len, values))) > 1:
            raise InputError(f"{' and '.join(names)} change together, so each needs as many values")
        if names in parsed:
            raise InputError(f"{names[0]} is varied twice")
        parsed[names] = list(zip(*values, strict=True))
    return parsed


@contextlib.contextmanager
def _progress(out: Path) -> Iterator[Callable[[int, int], None]]:
    """A bar that appears once the arguments have passed, and a word on what is kept."""
    bar = progress_bar()

    def update(finished: int, total: int) -> None:
        if not bar.tasks:
            if finished:
                say(f"{finished:,} of {total:,} runs were already finished in {out}")
            bar.add_task("Runs", total=total, completed=finished)
            bar.start()
        bar.update(bar.task_ids[0], completed=finished)

    try:
        yield update
    finally:
        if bar.tasks:
            bar.stop()
            if (kept := bar.tasks[0].completed) and not bar.finished:
                say(f"{kept:,} runs are kept in {out}; start again, without --force, to go on")


def _print_means(means: "pd.DataFrame") -> None:
    rounded: Any = "{:.4g}".format
    print(means.to_string(index=False, max_rows=_MOST_PRINTED, float_format=rounded, na_rep="undefined"))
