"""In a parallel group, faster birds come to be at the front."""

from functools import partial
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery.entry import NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample, evenly
from murmur_gpu.physics.starts.square import Square
from murmur_gpu.physics.vectors import dot, unit
from murmur_gpu.plotting import plots

_PRESETS = ("couzin", "couzin-2002")
# The numpy run's noise is 0.05 in each of two directions across the heading.
_PARAMS = {"zones.orientation": 7, "neighbours.radius": 21, "noise.strength": 0.05 * 2**0.5}
_BIRDS = 100


def _individuals(seeds: list[int]) -> dict[str, Any]:
    speeds = [np.random.default_rng(seed).normal(3, 0.05, _BIRDS) for seed in seeds]
    return {"traits": {"flight.speed": speeds}, "rules": [Square(density=0.1, speed=3)]}


def flights(quick: bool) -> dict[Any, Flight]:
    return {it: Flight(it, _BIRDS, 10, evenly(200, 100), _PARAMS, _individuals) for it in _PRESETS}


def ahead(sample: Sample) -> Array:
    """Each bird's mean distance ahead of the centroid in the last quarter."""
    late = sample.last(1 / 4)
    mean: Array = dot(late.offsets, unit(late.velocities.mean(axis=2, keepdims=True))).mean(axis=1)
    return mean


def sortedness(sample: Sample) -> list[float]:
    from scipy.stats import spearmanr

    pairs = zip(sample.traits["flight.speed"], ahead(sample), strict=True)
    return [float(spearmanr(*it).statistic) for it in pairs]


def judge(samples: Samples) -> list[Row]:
    return [
        Row(
            f"rank correlation of speed and place, {name}",
            "0.73 to 0.94",
            NUMPY,
            Band(low=0.7),
            sortedness(it),
        )
        for name, it in samples.items()
    ]


def _draw(preset: str, axes: "plots.Axes", samples: Samples) -> None:
    sample = samples[preset]
    axes.plot(sample.traits["flight.speed"][0], ahead(sample)[0], "o", ms=3, color=plots.COLOURS[0])
    axes.set(xlabel="a bird's speed", ylabel="its distance ahead of the centroid")
    axes.set_title(f"{preset}, one flock: ρ = {sortedness(sample)[0]:.2f}", fontsize="medium")


ENTRY = Entry(
    "Faster birds go in front",
    "Couzin, Krause, James, Ruxton and Franks, J. Theor. Biol. 218, 1 (2002)",
    flights,
    judge,
    [partial(_draw, it) for it in _PRESETS],
    "100 birds with the trait speed = 3 ± 0.05, zones out to 1, 7 and 21, 10 seeds, 200 s. The numpy run "
    "added the zones as couzin-2002 does, but counted a bird's own heading too.",
    "The same.",
)
