"""What an experiment found, and its three files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from murmur_gpu.experiments.lab import Experiment, Findings, Lab
from murmur_gpu.io.results import write_results
from murmur_gpu.io.tables import plain
from murmur_gpu.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    def __init__(self, name: str, experiment: Experiment, findings: Findings, lab: Lab) -> None:
        self.name = name
        self.table: Sequence[Mapping[str, Any]] = plain(findings.table)
        self.summary: Mapping[str, Any] = plain(findings.summary)
        self._experiment, self._findings, self._lab = experiment, findings, lab

    def as_dict(self) -> dict[str, Any]:
        """The contents of result.json."""
        lab, findings = self._lab, self._findings
        return {
            "experiment": self.name,
            "question": self._experiment.question,
            "version": __version__,
            "engine": lab.engine,
            "adapter": lab.adapter,
            "seed": lab.seed,
            "quick": lab.quick,
            "summary": self.summary,
            "setup": plain(findings.setup),
            "params": plain(_common([run["params"] for run in lab.runs])),
            "runs": plain(lab.runs),
            "table": self.table,
            "curves": plain(findings.curves),
        }

    def figure(self) -> "Figure":
        """A new matplotlib figure, which belongs to no window."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.6), layout="constrained")
        self._experiment.draw(figure, self._findings)
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        return figure

    def write(self, folder: str | os.PathLike[str], force: bool = False) -> list[Path]:
        """Write result.json, NAME.csv and NAME.png, and return their paths."""
        return write_results(self.name, folder, force, self.as_dict(), self.table, self.figure())


def _common(mappings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    first = mappings[0] if mappings else {}
    return {name: value for name, value in first.items() if all(it.get(name) == value for it in mappings)}
