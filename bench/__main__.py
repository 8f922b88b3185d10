"""Run the bench and write results.json, results.md and scaling.png."""

import importlib
import json
import os
import platform
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from bench.report import scaling_plot, table
from murmur_gpu import __version__
from murmur_gpu.errors import unknown_name
from murmur_gpu.gpu.device import describe, shared_device

SECTIONS = [
    "scaling",
    "shapes",
    "extremes",
    "peers",
    "models",
    "measuring",
    "frames",
    "recording",
    "sweeps",
    "calls",
]


def main(
    sections: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(SECTIONS)}; all by default.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Larger flocks, up to the device's limit.")] = False,
    out: Annotated[Path, typer.Option(help="The folder for the three files.")] = Path("bench/out"),
    plot: Annotated[
        list[Path] | None, typer.Option(help="Measure nothing; plot these results files.")
    ] = None,
):
    """Time murmur on this machine. The default run takes about five minutes."""
    for name in sections or []:
        if name not in SECTIONS:
            raise typer.BadParameter(str(unknown_name("section", name, SECTIONS)))
    out.mkdir(parents=True, exist_ok=True)
    if plot:
        scaling_plot([json.loads(path.read_text()) for path in plot], out / "scaling.png")
        return
    results = {
        "version": __version__,
        "date": time.strftime("%Y-%m-%d"),
        "adapter": describe(shared_device().adapter),
        "driver": shared_device().adapter.info["description"],
        "processor": platform.machine(),
        "cores": os.cpu_count(),
        "full": full,
        "sections": {},
    }
    for name in sections or SECTIONS:
        start = time.perf_counter()
        results["sections"][name] = importlib.import_module(f"bench.{name}").measure(quick=not full)
        print(f"{name}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
        (out / "results.json").write_text(json.dumps(results, indent=1) + "\n")  # keep what is done
    (out / "results.md").write_text(table(results), encoding="utf-8")
    if "scaling" in results["sections"]:
        scaling_plot([results], out / "scaling.png")
    print(table(results))


if __name__ == "__main__":
    typer.run(main)
