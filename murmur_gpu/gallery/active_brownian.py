"""Free active particles spread by a closed form; persistent ones that only repel form clusters."""

from functools import partial
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import EQUATIONS, NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample, evenly
from murmur_gpu.physics.vectors import dot
from murmur_gpu.plotting import plots

_DIFFUSION = 0.1  # m²/s, of the free particles, whose speed and rotational diffusion are 1
_FREE = {"neighbours.radius": 0, "flight.diffusion": _DIFFUSION, "flight.rotational_diffusion": 1, "dt": 0.01}
_TIMES = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)  # s
_CELL = 6.4  # m, in which particles are counted
_PERSISTENT, _FICKLE = 0.01, 0.5  # rad²/s


def flights(quick: bool) -> dict[Any, Flight]:
    birds, side, seeds = (500, 25.6, 2) if quick else (2000, 51.2, 3)

    def crowd(rotational: float, seconds: float) -> Flight:
        params = {"space.box": side, "flight.rotational_diffusion": rotational}
        return Flight("active-brownian", birds, seeds, evenly(seconds, 40), params)

    return {
        "free": Flight("active-brownian", 2000 if quick else 10_000, 5, _TIMES, _FREE),
        _PERSISTENT: crowd(_PERSISTENT, 100 if quick else 200),
        _FICKLE: crowd(_FICKLE, 20 if quick else 200),
    }


def closed_form(time: Any) -> Any:
    return 4 * _DIFFUSION * time + 2 * (time + np.expm1(-time))


def squared_travel(sample: Sample) -> Array:
    mean: Array = dot(sample.fields["travel"], sample.fields["travel"]).mean(axis=2)
    return mean


def unevenness(sample: Sample) -> Array:
    """The standard deviation of the counts in square cells, over their mean. Axes: seed, time."""
    across = round(sample.params["space.box"][0] / _CELL)
    cells = (sample.positions // _CELL % across).astype(np.intp) @ [across, 1]
    counts = np.apply_along_axis(np.bincount, -1, cells, minlength=across**2)
    ratio: Array = counts.std(axis=-1) / counts.mean(axis=-1)
    return ratio


def judge(samples: Samples) -> list[Row]:
    def spread(time: float) -> Row:
        exact, free = closed_form(time), samples["free"]
        ours = squared_travel(free)[:, np.abs(free.times - time).argmin()]
        name, formula = f"mean squared displacement at t = {time}", f"2.4 t − 2 + 2 exp(−t) = {exact:.4g}"
        return Row(name, formula, EQUATIONS, Band.around(exact, 0.04), ours)

    def crowding(rotational: float, expected: str, band: Band) -> Row:
        ours = unevenness(samples[rotational].last(1 / 4)).mean(axis=1)
        return Row(f"unevenness of density at Dr = {rotational}", expected, NUMPY, band, ours)

    return [
        *map(spread, (0.1, 1, 10)),
        crowding(_PERSISTENT, "0.46 to 0.55", Band(low=0.35)),
        crowding(_FICKLE, "0.13 to 0.16", Band(high=0.22)),
    ]


def _draw_crowd(rotational: float, axes: "plots.Axes", samples: Samples) -> None:
    crowd = samples[rotational]
    diameter = 170 / crowd.params["space.box"][0]  # points; about a disc's own
    drawing.dots(axes, crowd, f"Dr = {rotational}, t = {crowd.times[-1]:g}", diameter**2)


def draw_spread(axes: "plots.Axes", samples: Samples) -> None:
    free, times = samples["free"], np.geomspace(_TIMES[0], _TIMES[-1])
    axes.plot(times, closed_form(times), "k", lw=1, label="closed form")
    drawing.means(axes, dict(zip(free.times, squared_travel(free).T, strict=True)), ls="", label="murmur")
    axes.set(xlabel="time", ylabel="mean squared displacement, when free", xscale="log", yscale="log")
    plots.legend(axes)


ENTRY = Entry(
    "Active particles cluster",
    "Fily and Marchetti, PRL 108, 235702 (2012)",
    flights,
    judge,
    (partial(_draw_crowd, _PERSISTENT), partial(_draw_crowd, _FICKLE), draw_spread),
    "Free: 10,000 particles with v = Dr = 1 and Dt = 0.1, 5 seeds. Crowded: 2,000, 3 seeds, 200 s; "
    "unevenness is the deviation over the mean of the counts in cells of 6.4, in the last quarter.",
    "2,000 free particles, for an error of 1 %. Crowds of 500 at the same density and in the same cells, 2 "
    "seeds, for 100 s and 20 s: a small box is done coarsening sooner.",
)
