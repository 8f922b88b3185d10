"""One species aligns with another that turns away from it, so both circle."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import EQUATIONS, NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample, evenly
from murmur_gpu.plotting import plots

_SPEED = 0.5  # m/s
_BOX = 3.0  # m
# With all pairs, places do not matter, and open space costs least.
_ALL_PAIRS: dict[str, object] = {"space.boundary": "open"}
_RECIPROCAL = _ALL_PAIRS | {"b.alignment.others": 0.25}
_SHORT_RANGE = {
    "neighbours.rule": "metric",
    "space.box": _BOX,
    "alignment.share": np.pi / (2 * _BOX**2),
    "flight.rotational_diffusion": 0.05,
}
# The control's mean heading diffuses, so its |Ω| goes as 1 / √(birds × time). The band is stated for these.
_CONTROL_BAND, _CONTROL_BIRD_SECONDS = 0.001, 4000 * 300


def _quarter_turn_apart(birds: int, seeds: list[int]) -> dict[str, Any]:
    places = [_BOX * np.random.default_rng(seed).random((birds, 2)) for seed in seeds]
    return {"positions": places, "velocities": np.repeat(_SPEED * np.eye(2), birds // 2, axis=0)}


def flights(quick: bool) -> dict[Any, Flight]:
    def flight(birds: int, seeds: int, seconds: int, params: dict[str, object]) -> Flight:
        plain = Flight("nonreciprocal", birds, seeds, evenly(seconds, 100), params)
        return replace(plain, options=partial(_quarter_turn_apart, birds)) if quick else plain

    if quick:
        sizes = (600, 8, 30), (100, 16, 60), (500, 3, 30)
    else:
        sizes = (4000, 6, 300), (1000, 6, 1200), (1000, 5, 300)
    conditions = {"all pairs": _ALL_PAIRS, "control": _RECIPROCAL, "range 1": _SHORT_RANGE}
    return {
        name: flight(*size, params) for (name, params), size in zip(conditions.items(), sizes, strict=True)
    }


def courses(sample: Sample) -> Array:
    """The unwrapped angle of each species' mean heading. Axes: species, seed, time."""
    return np.unwrap([np.angle(it.mean(axis=2) @ [1, 1j]) for it in np.split(sample.velocities, 2, axis=2)])


def turning_rate(sample: Sample) -> Array:
    late = sample.last(1 / 2)
    angles = courses(late)
    rate: Array = np.abs(angles[..., -1] - angles[..., 0]).mean(axis=0) / np.ptp(late.times)
    return rate


def lag(sample: Sample) -> Array:
    """In degrees, whichever species is ahead."""
    first, second = courses(sample.last(1 / 2))
    degrees: Array = np.abs(np.angle(np.exp(1j * (first - second)).mean(axis=1), deg=True))
    return degrees


def judge(samples: Samples) -> list[Row]:
    chiral, control = samples["all pairs"], samples["control"]
    still = _CONTROL_BAND * np.sqrt(_CONTROL_BIRD_SECONDS / (control.velocities.shape[2] * control.times[-1]))
    return [
        Row("turning rate, all pairs", "0.184 to 0.191", NUMPY, Band(0.16, 0.21), turning_rate(chiral)),
        Row("lag between the species (°)", "76 to 97", NUMPY, Band(60, 120), lag(chiral)),
        Row("turning rate, reciprocal control", "0", EQUATIONS, Band(high=still), turning_rate(control)),
        Row("turning rate, range 1", "0.18 to 0.22", NUMPY, Band(low=0.12), turning_rate(samples["range 1"])),
    ]


def draw_courses(axes: "plots.Axes", samples: Samples) -> None:
    end = samples["all pairs"].times[-1]
    for name, ending, style in (("all pairs", "", "-"), ("control", ", reciprocal", ":")):
        times = samples[name].times
        for series, angles in enumerate(courses(samples[name])[:, 0]):
            look: dict[str, Any] = {"color": plots.COLOURS[series], "ls": style}
            shown = times <= end * (1 + 1e-9)
            axes.plot(times[shown], angles[shown] / (2 * np.pi), label="ab"[series] + ending, **look)
    axes.set(xlabel="time", ylabel="a species' mean heading (turns)")
    plots.legend(axes)


def draw_rates(axes: "plots.Axes", samples: Samples) -> None:
    for place, sample in enumerate(samples.values()):
        rates = turning_rate(sample)
        across = place + np.linspace(-0.15, 0.15, len(rates))
        axes.plot(across, rates, "o", ms=3, color=plots.COLOURS[0], label="" if place else "a seed")
    drawing.expected(axes, {0: 0.1875, 1: 0, 2: 0.2})
    axes.set_xticks(range(len(samples)), list(samples))
    axes.set(ylabel="turning rate |Ω| (rad a unit of time)")
    plots.legend(axes, loc="center")


ENTRY = Entry(
    "Non-reciprocal species circle",
    "Fruchart, Hanai, Littlewood and Vitelli, Nature 592, 363 (2021)",
    flights,
    judge,
    (draw_courses, draw_rates),
    "300 s from random headings; the second half is averaged. All pairs: 4,000 birds, 6 seeds. Range 1: "
    "1,000 birds in a box of 3, 5 seeds. The control flies 1,000 birds for 1,200 s, which wander as little "
    "as 4,000 for 300 s.",
    "Up to 600 birds for 30 s or 60 s, which start a quarter turn apart, because small flocks find and keep "
    "that lag poorly. So it tests the circling state, and not that it arises. The control's band widens as "
    "1/√(birds × time).",
)
