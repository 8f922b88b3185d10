"""What commands print: results to standard output, and everything else to standard error."""

import io
import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from murmur_gpu.version import __version__

if TYPE_CHECKING:
    from rich.progress import Progress

    from murmur_gpu.simulation import Simulation


def write_utf_8() -> None:
    """Units and symbols are in no other encoding, and Windows gives pipes and files its old code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(message: str) -> None:
    print(f"murmur: {message}", file=sys.stderr)


def progress_bar(counted: bool = True) -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    counter = [MofNCompleteColumn()] if counted else []
    return Progress(*Progress.get_default_columns(), *counter, console=Console(stderr=True))


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def _hunt(simulation: "Simulation") -> dict[str, Any]:
    """The tallies over all predators; none while they are off."""
    piece = simulation.models[0].predator
    if piece.mode == "off":
        return {}
    now = simulation.snapshot()
    attacks = {} if piece.hunts_nearest else {"attacks": int(now.predators.attacks.sum())}
    tallies = {"closest_approach": now.predator.closest_approach, "bubble_pushes": now.predator.bubble_pushes}
    return {"predators": piece.count} | attacks | tallies


def print_flock(simulation: "Simulation", as_json: bool) -> None:
    """The flock's measurements and, in JSON, everything needed to repeat the run."""
    from murmur_gpu.io.tables import plain
    from murmur_gpu.measure.declaration import MEASURES, unit_in

    units = {name: unit_in(simulation.models[0].space.dim, it.unit) for name, it in MEASURES.items()}
    found = simulation.measure()
    measures, error = found.as_dict(), found.correlation_length_error
    predator = _hunt(simulation)
    if as_json:
        names = ("preset", "birds", "seed", "steps", "time", "engine", "adapter", "params")
        result = {"version": __version__} | {name: getattr(simulation, name) for name in names}
        result |= {"ramp": ramp.record()} if (ramp := simulation.lineage.ramp) else {}
        result |= plain({"measures": measures, "correlation_length_error": error})
        print_json(result | {"undefined": found.undefined, "predator": plain(predator) or None})
        return
    print(
        f"{simulation.birds:,} birds ({simulation.preset}, seed {simulation.seed}) after "
        f"{simulation.steps:,} steps, {simulation.time:.4g} s, on {simulation.adapter}"
    )
    for name, value in plain(measures | predator).items():
        if value is None:
            shown = f"undefined: {found.why(name)}"
        else:
            sampling = f" ± {error:.2g}" if name == "correlation_length" and error else ""
            shown = f"{value:{',' if isinstance(value, int) else '.4g'}}{sampling} {units.get(name, '')}"
        print(f"  {name:<20}{shown}".rstrip())
