"""What the entries' panels share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from murmur_gpu.core.state import Array
from murmur_gpu.gallery.flight import Sample
from murmur_gpu.measure.statistics import columns
from murmur_gpu.physics.vectors import unit
from murmur_gpu.plotting import plots


def means(axes: "plots.Axes", by_seed: Mapping[Any, ArrayLike], series: int = 0, **style: Any) -> None:
    """A point with an error bar at each key."""
    rows = [{"x": x} | columns(y=values) for x, values in sorted(by_seed.items())]
    plots.points(axes, rows, "x", "y", series, **style)


def curve(axes: "plots.Axes", across: ArrayLike, by_seed: Array, series: int = 0, **style: Any) -> None:
    """The mean over the seeds, shaded one standard error each way."""
    rows = [{"x": x} | columns(y=values) for x, values in zip(np.ravel(across), by_seed.T, strict=True)]
    plots.band(axes, rows, "x", "y", series, **style)


def expected(
    axes: "plots.Axes",
    values: Mapping[float, float],
    label: str = "independent numpy run",
    colour: str = "black",
) -> None:
    axes.plot(list(values), list(values.values()), "x", color=colour, markersize=7, label=label, zorder=3)


def plan_view(axes: "plots.Axes", title: str, box: float | None = None) -> None:
    """Make these the axes of a flock's picture."""
    axes.grid(False)
    axes.set(aspect="equal", xlabel="x", ylabel="y")
    axes.set_title(title, fontsize="medium")
    if box:
        axes.set(xlim=(0, box), ylim=(0, box))


def arrows(axes: "plots.Axes", places: Array, velocities: Array, colour: Any = plots.COLOURS[0]) -> None:
    x, y, u, v = *places.T, *unit(velocities).T
    axes.quiver(x, y, u, v, color=colour, pivot="mid", scale=24, width=0.006, headwidth=3.5)


def dots(axes: "plots.Axes", sample: Sample, title: str, size: float) -> None:
    """The first seed's periodic box at the end."""
    x, y = sample.positions[0, -1].T
    axes.scatter(x, y, s=size, color=plots.COLOURS[0], linewidths=0)
    plan_view(axes, title, sample.params["space.box"][0])
