"""Under vectorial noise, order ends abruptly, and just before that the birds travel in a band."""

from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample, evenly
from murmur_gpu.physics.vectors import unit
from murmur_gpu.plotting import plots

_ORDER = {0.55: 0.82, 0.61: 0.735, 0.62: 0.08, 0.65: 0.04}
_MODES = np.array([(1, 0), (0, 1), (1, 1), (1, -1)])


def flights(quick: bool) -> dict[Any, Flight]:
    def flight(side: int, noise: float, seeds: int, steps: int) -> Flight:
        params = {"space.box": side, "noise.strength": noise}
        return Flight("vicsek-vectorial", 2 * side**2, seeds, evenly(steps, 100), params)

    if quick:
        return {0.55: flight(32, 0.55, 2, 600), 0.6: flight(32, 0.6, 3, 2000), 0.65: flight(32, 0.65, 2, 600)}
    return {it: flight(32, it, 4, 6000) for it in (*_ORDER, 0.6)} | {"wide": flight(64, 0.6, 4, 6000)}


def order(sample: Sample) -> Array:
    mean: Array = sample.last(1 / 2).polarisation.mean(axis=1)
    return mean


def banding(sample: Sample) -> Array:
    """B: the strongest of the box's longest density waves. 0 for an even spread, and 1 for a thin band."""
    turns = sample.last(1 / 2).positions @ _MODES.T / sample.params["space.box"][0]
    mean: Array = np.abs(np.exp(2j * np.pi * turns).mean(axis=2)).max(axis=-1).mean(axis=1)
    return mean


def _banded(samples: Samples) -> Sample:
    return samples.get("wide", samples[0.6])


def judge(samples: Samples) -> list[Row]:
    wide = _banded(samples)
    name = f"band's strength B at η = 0.60, L = {wide.params['space.box'][0]:g}"
    return [
        Row("polarisation at η = 0.60", "0.74 to 0.75 at L = 64", NUMPY, Band(low=0.7), order(samples[0.6])),
        Row("polarisation at η = 0.65", "0.04", NUMPY, Band(high=0.1), order(samples[0.65])),
        Row(name, "0.67 to 0.72 at L = 64", NUMPY, Band(low=0.5), banding(wide)),
    ]


def draw_band(axes: "plots.Axes", samples: Samples) -> None:
    wide = _banded(samples)
    drawing.dots(axes, wide, "η = 0.60; arrow: mean heading", 6000 / wide.positions.shape[2])
    heading = 0.12 * unit(wide.velocities[0, -1].mean(axis=0))
    look = {"arrowstyle": "-|>", "color": plots.COLOURS[1], "lw": 2}
    axes.annotate("", tuple(0.5 + heading), tuple(0.5 - heading), xycoords="axes fraction", arrowprops=look)


def draw_order(axes: "plots.Axes", samples: Samples) -> None:
    drawing.means(
        axes, {noise: order(it) for noise, it in samples.items() if noise != "wide"}, label="murmur", ls=""
    )
    drawing.expected(axes, _ORDER)
    axes.set(xlabel="noise η", ylabel="polarisation Φ, at L = 32", ylim=(0, 1))
    plots.legend(axes, loc="lower left")


ENTRY = Entry(
    "Travelling bands",
    "Grégoire and Chaté, PRL 92, 025702 (2004)",
    flights,
    judge,
    (draw_band, draw_order),
    "Density 2, 4 seeds, 6,000 steps; the second half is averaged. Polarisation is at L = 32, and B at L = "
    "64.",
    "2 or 3 seeds and up to 2,000 steps, with B at L = 32 too: in that box the bands merge into one within "
    "about 1,000 steps.",
)
