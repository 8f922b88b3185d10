"""Scoring models from start to end, and the result."""

import itertools
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from murmur_gpu.core.params import whole_number
from murmur_gpu.errors import InputError
from murmur_gpu.io.results import write_results
from murmur_gpu.io.scene_file import find_scene
from murmur_gpu.io.tables import plain
from murmur_gpu.models.replicas import replica_seeds
from murmur_gpu.models.scene import MAX_SEED, Scene
from murmur_gpu.scorecards.entry import Entry, finding_record
from murmur_gpu.scorecards.flight import QUANTITIES, cost, fly
from murmur_gpu.scorecards.protocol import FULL, QUICK, Protocol, conditions
from murmur_gpu.scorecards.text import table
from murmur_gpu.simulation import Simulation
from murmur_gpu.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NAME = "scorecard"  # of its files
DEFAULT_SCENE = "starling-field"

_LARGEST_FLOCK = (512, 100_000)  # the limits of `birds`: the smallest flock needs a shape, and films memory


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard:
    """`print` it for the table."""

    entries: list[Entry]  # one for each scene
    protocol: Protocol
    seed: int
    engine: str
    adapter: str

    def __repr__(self) -> str:
        return f"<Scorecard {', '.join(f'{it.name}: {it.passed} rows' for it in self.entries)}>"

    def __str__(self) -> str:
        return f"{self.caption}\n\n{table(self.entries)}"

    @property
    def caption(self) -> str:
        batches = self.protocol.batches
        sizes = [batch.birds for batch in batches]
        flocks = (
            f"{sum(batch.replicas for batch in batches)} flocks of {min(sizes):,} to {max(sizes):,} birds"
        )
        return f"{flocks}{' for each model' * (len(self.entries) > 1)}, seed {self.seed}, on {self.adapter}"

    def as_dict(self) -> dict[str, Any]:
        """The contents of result.json."""
        protocol = asdict(self.protocol) | {"batches": [batch._asdict() for batch in self.protocol.batches]}
        record = {"version": __version__, "engine": self.engine, "adapter": self.adapter, "seed": self.seed}
        return dict(plain(record | {"protocol": protocol, "models": [it.record() for it in self.entries]}))

    def figure(self) -> "Figure":
        """A new matplotlib figure, which belongs to no window."""
        from murmur_gpu.scorecards.figure import drawn

        return drawn(self.entries, self.caption)

    def write(self, folder: str | os.PathLike[str], force: bool = False) -> list[Path]:
        """Write result.json, scorecard.csv and scorecard.png, and return their paths."""
        lines = [
            {"scene": entry.name, "row": it.row.number, "title": it.row.title, "row_passed": it.passed}
            | {"basis": entry.basis(it.row)}
            | {name: value for name, value in finding_record(found).items() if name != "by_size"}
            for entry in self.entries
            for it in entry.verdicts
            for found in it.findings
        ]
        return write_results(NAME, folder, force, self.as_dict(), lines, self.figure())


def scorecard(
    *scenes: str | os.PathLike[str] | Scene,
    quick: bool = False,
    seed: int = 0,
    engine: str = "gpu",
    birds: int | None = None,
    params: Mapping[str, object] | None = None,
    protocol: Protocol | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Scorecard:
    """Score models against real starling flocks.

    Args:
        scenes: presets' names or scene files; by default `starling-field`.
        quick: fewer and smaller flocks, for a first look.
        birds: in the largest flocks; the other sizes scale with it.
        params: parameter values by dotted name, for every scene.
        protocol: in place of the full or the quick one.
        progress: is told the share done, from 0 to 1.
    """
    seed, changes = whole_number("seed", seed, 0, MAX_SEED), params or {}
    protocol = protocol or (QUICK if quick else FULL)
    if not isinstance(protocol, Protocol):
        raise InputError(f"protocol must be a Protocol, such as scorecards.QUICK, not {protocol!r}")
    if birds is not None:
        protocol = protocol.up_to(whole_number("birds", birds, *_LARGEST_FLOCK))
    given = scenes or (DEFAULT_SCENE,)
    found = [find_scene(scene) for scene in given]
    # A bird of each comes first, so that the last scene's mistake does not wait for the first's flight.
    trials = [
        Simulation(scene, birds=1, engine=engine, params=conditions(scene, changes) | dict(changes))
        for scene in found
    ]
    costs = [batch.birds * batch.replicas * cost(batch.turned) for batch in protocol.batches]
    whole, done, entries = sum(costs) * len(found), 0.0, []
    for source, scene, trial in zip(given, found, trials, strict=True):
        seeds = iter(replica_seeds(seed, sum(batch.replicas for batch in protocol.batches)).tolist())
        flocks = []
        for batch, part in zip(protocol.batches, costs, strict=True):

            def report(share: float, before: float = done, part: float = part) -> None:
                progress((before + share * part) / whole)

            flocks += fly(
                scene,
                batch.birds,
                batch.replicas,
                seed=list(itertools.islice(seeds, batch.replicas)),
                quantities=[name for name in QUANTITIES if batch.turned or name != "turn"],
                params=changes,
                protocol=protocol,
                engine=engine,
                progress=report,
            )
            done += part
        name = source.preset if isinstance(source, Scene) else Path(source).name
        entries.append(Entry(name, scene.preset, trial.models[0].values(), flocks, protocol.unjudged))
    progress(1.0)
    return Scorecard(entries, protocol, seed, engine, trials[0].adapter)
