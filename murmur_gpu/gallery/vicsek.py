"""Order falls as the noise rises."""

from functools import partial
from typing import Any

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample, evenly
from murmur_gpu.physics.random import random_polarisation
from murmur_gpu.plotting import plots

_ORDER: dict[float, float] = {1: 0.95, 2: 0.81, 3: 0.62, 4: 0.35, 5: 0.13}
_TOLERANCE = 0.05


def flights(quick: bool) -> dict[Any, Flight]:
    levels = [*_ORDER] if quick else [it / 2 for it in range(1, 13)]
    return {
        it: Flight("vicsek", 100, 4 if quick else 20, evenly(1000, 100), {"noise.strength": it})
        for it in levels
    }


def order(sample: Sample) -> Array:
    mean: Array = sample.last(0.7).polarisation.mean(axis=1)
    return mean


def judge(samples: Samples) -> list[Row]:
    return [
        Row(
            f"polarisation at η = {noise}",
            f"{it}",
            NUMPY,
            Band(it - _TOLERANCE, it + _TOLERANCE),
            order(samples[noise]),
        )
        for noise, it in _ORDER.items()
    ]


def draw_order(axes: "plots.Axes", samples: Samples) -> None:
    drawing.means(axes, {noise: order(it) for noise, it in samples.items()}, label="murmur")
    drawing.expected(axes, _ORDER)
    plots.random_level(axes, random_polarisation(100, 2))
    axes.set_xlabel("noise η (rad)")
    plots.legend(axes, loc="upper right")


def _draw_flock(noise: float, axes: "plots.Axes", samples: Samples) -> None:
    drawing.arrows(axes, samples[noise].positions[0, -1], samples[noise].velocities[0, -1])
    drawing.plan_view(axes, f"η = {noise}", samples[noise].params["space.box"][0])


ENTRY = Entry(
    "Vicsek's transition",
    "Vicsek, Czirók, Ben-Jacob, Cohen and Shochet, PRL 75, 1226 (1995)",
    flights,
    judge,
    (draw_order, partial(_draw_flock, 1), partial(_draw_flock, 5)),
    "100 birds in a box of 5, 20 seeds, steps 300 to 1,000.",
    "4 seeds, whose error is still well within the bands.",
)
