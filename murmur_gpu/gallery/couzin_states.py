"""The width of the zone of orientation chooses among four kinds of group."""

from functools import partial
from typing import Any

import numpy as np

from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, evenly
from murmur_gpu.physics.vectors import length
from murmur_gpu.plotting import plots

LOW, HIGH = Band(high=0.3), Band(low=0.6)
# The zone's outer radius in m, and the bands of polarisation and milling.
_STATES = {
    "swarm": (1, LOW, LOW),
    "torus": (2.5, LOW, HIGH),
    "dynamic parallel": (5, Band(0.6, 0.95), LOW),
    "highly parallel": (12, Band(low=0.95), Band(high=0.1)),
}


def flights(quick: bool) -> dict[Any, Flight]:
    times = [150 + it for it in evenly(30, 15)]
    return {
        name: Flight("couzin", 100, 5 if quick else 20, times, {"zones.orientation": radius})
        for name, (radius, _, _) in _STATES.items()
    }


def judge(samples: Samples) -> list[Row]:
    return [
        Row(f"{measure} at radius {radius}", name, NUMPY, band, getattr(samples[name], measure).mean(axis=1))
        for name, (radius, *bands) in _STATES.items()
        for measure, band in zip(("polarisation", "milling"), bands, strict=True)
    ]


def draw_states(axes: "plots.Axes", samples: Samples) -> None:
    for series, (name, sample) in enumerate(samples.items()):
        look: dict[str, Any] = {
            "color": plots.COLOURS[series],
            "marker": plots.MARKERS[series],
            "ms": 4,
            "ls": "",
        }
        label = f"{name} ({_STATES[name][0]})"
        axes.plot(sample.polarisation.mean(axis=1), sample.milling.mean(axis=1), label=label, **look)
    axes.set(xlabel="polarisation Φ", ylabel="milling", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    plots.legend(axes, title="a flock, by its zone's radius", title_fontsize="small")


def _draw_flock(name: str, axes: "plots.Axes", samples: Samples) -> None:
    """Seen from where most of its motion shows."""
    offsets, velocities = samples[name].offsets[0, -1], samples[name].velocities[0, -1]
    plane = np.linalg.svd(velocities)[2][:2].T
    drawing.arrows(axes, offsets @ plane, velocities @ plane)
    drawing.plan_view(axes, name)
    reach = 1.1 * max(length(it.offsets[0, -1]).max() for it in samples.values())
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))


ENTRY = Entry(
    "Couzin's four states",
    "Couzin, Krause, James, Ruxton and Franks, J. Theor. Biol. 218, 1 (2002)",
    flights,
    judge,
    (draw_states, *(partial(_draw_flock, it) for it in _STATES)),
    "The preset couzin from random starts, 20 seeds, from 150 s to 180 s, at four radii of orientation.",
    "5 seeds, since the states are far apart.",
)
