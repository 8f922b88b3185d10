"""A few informed birds lead a flock; two such parties compromise, or one prevails."""

from functools import partial
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample
from murmur_gpu.physics.vectors import length
from murmur_gpu.plotting import plots

_REACH = 6.0  # m, within which birds are linked
_INFORMED = {30: {0: -0.11, 1: 0.64, 3: 0.89, 6: 0.994}, 100: {0: -0.17, 3: 0.81, 5: 0.981, 10: 0.998}}
_TIMES = (300, 500)  # s; the direction is that of the centroid's travel between them


def _parties(angle: float, seeds: list[int]) -> dict[str, Any]:
    party = {"birds": 10, "goal.weight": 0.2}
    rival = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return {"groups": {"informed": party, "rivals": party | {"goal.direction": rival}}}


def flights(quick: bool) -> dict[Any, Flight]:
    seeds = {(birds, informed): 40 for birds, cosines in _INFORMED.items() for informed in cosines}
    if quick:
        seeds = {(30, 1): 12, (30, 3): 40, (30, 6): 4, (100, 3): 4, (100, 10): 4}
    conflicts = {60: 14, 170: 14} if quick else {60: 40, 120: 40, 170: 40}
    return {
        (birds, informed): Flight("couzin-leaders", birds, count, _TIMES, {"informed.birds": informed})
        for (birds, informed), count in seeds.items()
    } | {
        angle: Flight("couzin-leaders", 100, count, _TIMES, options=partial(_parties, angle))
        for angle, count in conflicts.items()
    }


def direction(sample: Sample) -> Array:
    """Of the centroid's travel, in radians from +x."""
    x, y = np.diff(sample.positions.mean(axis=2), axis=1)[:, 0].T
    angles: Array = np.arctan2(y, x)
    return angles


def place_between(sample: Sample, angle: float) -> Array:
    """The direction, as 0 at the first goal and 1 at the second. NaN for a flock that has split."""
    from scipy.sparse.csgraph import connected_components

    parts = [connected_components(length(it[:, None] - it) < _REACH)[0] for it in sample.positions[:, -1]]
    from_middle = (np.degrees(direction(sample)) - angle / 2 + 180) % 360 - 180
    return np.where(np.equal(parts, 1), 0.5 + from_middle / angle, np.nan)


def judge(samples: Samples) -> list[Row]:
    def led(birds: int, band: Band) -> Row:
        name, cosines = (
            f"cosine to the goal, 10 % of {birds} informed",
            np.cos(direction(samples[birds, birds // 10])),
        )
        return Row(name, f"{_INFORMED[birds][birds // 10]}", NUMPY, band, cosines)

    def compromise(angle: int, expected: str, band: Band) -> Row:
        place = place_between(samples[angle], angle)
        middle = np.where(np.isnan(place), np.nan, np.abs(place - 0.5) < 0.25)
        return Row(f"share that take the middle way, goals {angle}° apart", expected, NUMPY, band, middle)

    return [
        led(30, Band(0.8, 0.96)),
        led(100, Band(low=0.98)),
        compromise(60, "39/40", Band(low=0.85)),
        compromise(170, "2/32", Band(high=0.25)),
    ]


def draw_accuracy(axes: "plots.Axes", samples: Samples) -> None:
    for series, (birds, cosines) in enumerate(_INFORMED.items()):
        flown = [it for it in cosines if (birds, it) in samples]
        ours = {100 * it / birds: np.cos(direction(samples[birds, it])) for it in flown}
        drawing.means(axes, ours, series, label=f"{birds} birds")
        theirs = {100 * it / birds: cosines[it] for it in flown}
        drawing.expected(axes, theirs, f"{birds}, independent numpy run", plots.COLOURS[series])
    axes.set(xlabel="informed birds (%)", ylabel="cosine to the goal")
    plots.legend(axes, loc="lower right")


def draw_conflict(axes: "plots.Axes", samples: Samples) -> None:
    axes.fill_between([0, 180], [0, 45], [0, 135], color=plots.GREY, alpha=0.15, lw=0, label="the middle way")
    axes.plot([180, 0, 180], [0, 0, 180], "k--", lw=1, label="the two goals")
    for series, angle in enumerate(it for it in samples if isinstance(it, int)):
        taken = angle * place_between(samples[angle], angle)
        across = angle + np.linspace(-5, 5, len(taken))
        axes.plot(
            across, taken, "o", ms=3, color=plots.COLOURS[0], label="" if series else "an unsplit flock"
        )
    axes.set(xlabel="angle between the goals (°)", ylabel="direction taken (°)")
    plots.legend(axes, loc="upper left")


ENTRY = Entry(
    "An informed minority leads",
    "Couzin, Krause, Franks and Levin, Nature 433, 513 (2005)",
    flights,
    judge,
    (draw_accuracy, draw_conflict),
    "40 seeds, 500 s; the direction is that of the last 200 s. In a conflict, 10 birds of 100 stand against "
    "10 with ω = 0.2, and flocks that split are left out.",
    "Fewer seeds for the flocks of 100, whose results lie far inside their bands.",
)
