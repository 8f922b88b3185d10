"""Velocities agree if alignment fades slowly with distance, and stall if it fades fast."""

from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import EQUATIONS, NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample, evenly
from murmur_gpu.physics.vectors import length
from murmur_gpu.plotting import plots

_EXPONENTS = (0, 0.25, 1.5)
_DT = 0.05  # s


def flights(quick: bool) -> dict[Any, Flight]:
    return {
        it: Flight("cucker-smale", 100, 8, evenly(20, 20), {"alignment.exponent": it}) for it in _EXPONENTS
    }


def variance_left(sample: Sample) -> Array:
    variance: Array = sample.velocities.var(axis=2).sum(axis=-1)
    return variance / variance[:, :1]


def judge(samples: Samples) -> list[Row]:
    def left(exponent: float, time: float) -> Array:
        return variance_left(samples[exponent])[:, np.abs(samples[exponent].times - time).argmin()]

    exact = (1 - _DT) ** (2 * 5 / _DT)
    means = np.array([it.velocities.mean(axis=2) for it in samples.values()])
    drift = length(means - means[:, :, :1]).max(axis=(0, 2))
    name = "variance left at t = {}, β = {}".format
    return [
        Row(name(5, 0), f"(1 − dt)²⁰⁰ = {exact:.4g}", EQUATIONS, Band.around(exact, 0.01), left(0, 5)),
        Row(name(20, 0.25), "< 2e-07", NUMPY, Band(high=1e-5), left(0.25, 20)),
        Row(name(20, 1.5), "0.63 to 0.73", NUMPY, Band(low=0.5), left(1.5, 20)),
        Row("largest drift of the mean velocity", "0", EQUATIONS, Band(high=1e-5), drift),
    ]


def draw_decay(axes: "plots.Axes", samples: Samples) -> None:
    for series, (exponent, sample) in enumerate(samples.items()):
        drawing.curve(axes, sample.times, variance_left(sample), series, label=f"β = {exponent}")
    drawing.expected(axes, {time: (1 - _DT) ** (2 * time / _DT) for time in range(0, 11, 2)}, "closed form")
    axes.set(
        xlabel="time", ylabel="variance of velocity, over its first value", yscale="log", ylim=(1e-10, 3)
    )
    plots.legend(axes, loc="lower left")


def draw_paths(axes: "plots.Axes", samples: Samples) -> None:
    for series, exponent in ((2, 1.5), (1, 0.25)):
        x, y = samples[exponent].offsets[0].transpose(2, 0, 1)
        axes.plot(x, y, color=plots.COLOURS[series], lw=0.5)[0].set_label(f"β = {exponent}")
    drawing.plan_view(axes, "paths about the centroid")
    plots.legend(axes, loc="upper left")


ENTRY = Entry(
    "Consensus, or not",
    "Cucker and Smale, IEEE Trans. Autom. Control 52, 852 (2007)",
    flights,
    judge,
    (draw_decay, draw_paths),
    "100 birds, 8 seeds, 20 s.",
    "The same.",
)
