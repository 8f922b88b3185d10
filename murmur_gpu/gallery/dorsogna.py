"""Self-propelled particles in a Morse potential form a mill."""

from typing import Any

from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import EQUATIONS, NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, evenly
from murmur_gpu.physics.vectors import length
from murmur_gpu.plotting import plots

_SPEED = (1 / 0.5) ** 0.5  # m/s, √(α/β)
_RADIUS = 1.30  # m


def flights(quick: bool) -> dict[Any, Flight]:
    return {"mill": Flight("dorsogna", 200, 2 if quick else 8, evenly(200, 100))}


def judge(samples: Samples) -> list[Row]:
    mill = samples["mill"].last(1 / 5)
    speed, radius = (length(it).mean(axis=(1, 2)) for it in (mill.velocities, mill.offsets))
    return [
        Row("mean speed", f"√(α/β) = {_SPEED:.4g}", EQUATIONS, Band.around(_SPEED, 0.02), speed),
        Row("milling", "0.997", NUMPY, Band(low=0.95), mill.milling.mean(axis=1)),
        Row("mean radius", f"{_RADIUS:.2f}", NUMPY, Band.around(_RADIUS, 0.05), radius),
    ]


def draw_mill(axes: "plots.Axes", samples: Samples) -> None:
    mill = samples["mill"]
    drawing.arrows(axes, mill.offsets[0, -1], mill.velocities[0, -1])
    drawing.plan_view(axes, f"t = {mill.times[-1]:g}")


def draw_order(axes: "plots.Axes", samples: Samples) -> None:
    mill = samples["mill"]
    drawing.curve(axes, mill.times, mill.milling, 0, label="milling")
    drawing.curve(axes, mill.times, mill.polarisation, 1, label="polarisation")
    axes.set(xlabel="time", ylabel="order", ylim=(0, 1.03))
    plots.legend(axes, loc="center right")


ENTRY = Entry(
    "A mill without alignment",
    "D'Orsogna, Chuang, Bertozzi and Chayes, PRL 96, 104302 (2006)",
    flights,
    judge,
    (draw_mill, draw_order),
    "200 particles, 8 seeds, 200 s; the last fifth is averaged.",
    "2 seeds, since every seed ends in the same mill.",
)
