"""At one width of the zone of orientation, a group mills or flies straight according to its past.

A group that merely lagged behind the ramp would draw a loop too. So the ramp rests at that width on the way
up and on the way down, and is flown again at a quarter of the pace. Lag would die away in both.
"""

from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.couzin_states import HIGH, LOW
from murmur_gpu.gallery.entry import Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample, evenly
from murmur_gpu.plotting import plots

_REST = 2.5  # m
_KNOTS = (1, _REST, _REST, 7, _REST, _REST, 1)
_LEGS = len(_KNOTS) - 1
_READINGS = 20  # in a leg


def flights(quick: bool) -> dict[Any, Flight]:
    """By the seconds that a leg takes."""
    ramp = {"zones.orientation": _KNOTS}
    return {
        leg: Flight("couzin", 100, 4 if quick else 10, evenly(_LEGS * leg, _LEGS * _READINGS), ramp=ramp)
        for leg in ((50, 200) if quick else (100, 400))
    }


def _legs(sample: Sample) -> Array:
    """How many have been flown at each time."""
    legs: Array = np.round(_LEGS * sample.times / sample.times[-1], 6)
    return legs


def rested(sample: Sample, leg: int) -> Array:
    """Polarisation in the last quarter of a leg, counted from 1."""
    late = (leg - 0.25 <= _legs(sample)) & (_legs(sample) <= leg)
    mean: Array = sample.polarisation[:, late].mean(axis=1)
    return mean


def judge(samples: Samples) -> list[Row]:
    source = "the paper's account, as recalled"
    return [
        Row(f"polarisation after {rest} s at {_REST}, from {way}", state, source, band, rested(sample, leg))
        for rest, sample in samples.items()
        for way, state, band, leg in (("below", "torus", LOW, 2), ("above", "parallel", HIGH, 5))
    ]


def draw_loop(axes: "plots.Axes", samples: Samples) -> None:
    slow = samples[max(samples)]
    legs = _legs(slow)
    radii = np.interp(legs, range(_LEGS + 1), _KNOTS)
    for series, (label, part) in enumerate({"widening": legs <= 3, "narrowing": legs >= 3}.items()):
        drawing.curve(axes, radii[part], slow.polarisation[:, part], series, label=label)
        drawing.curve(axes, radii[part], slow.milling[:, part], series, ls=":")
    axes.set(
        xlabel="radius of the zone of orientation", ylabel="polarisation Φ; dotted: milling", ylim=(0, 1.03)
    )
    plots.legend(axes, loc="center right")


def draw_paces(axes: "plots.Axes", samples: Samples) -> None:
    for series, (leg, sample) in enumerate(samples.items(), 2):
        drawing.curve(axes, _legs(sample), sample.polarisation, series, label=f"{leg} s a leg")
    axes.axvspan(1, 2, color=plots.GREY, alpha=0.15, lw=0, label="at rest")
    axes.axvspan(4, 5, color=plots.GREY, alpha=0.15, lw=0)
    axes.set_xticks(range(_LEGS + 1), [f"{it:g}" for it in _KNOTS])
    axes.set(xlabel="the radius, in order of time", ylabel="polarisation Φ", ylim=(0, 1.03))
    plots.legend(axes, loc="lower center", bbox_to_anchor=(0.62, 0))


ENTRY = Entry(
    "Couzin's hysteresis",
    "Couzin, Krause, James, Ruxton and Franks, J. Theor. Biol. 218, 1 (2002)",
    flights,
    judge,
    (draw_loop, draw_paces),
    "The preset couzin, 10 seeds. The radius of orientation ramps from 1 to 7 and back, and rests at 2.5 "
    "both ways. Each leg takes 100 s, and in a second flight 400 s; mere lag would not outlast the rests.",
    "4 seeds, and legs of 50 s and 200 s.",
)
