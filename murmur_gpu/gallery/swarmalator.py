"""Oscillators that swarm: a ring sorted by phase, and a synchronised disc."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.gallery import drawing
from murmur_gpu.gallery.entry import EQUATIONS, NUMPY, Band, Entry, Row, Samples
from murmur_gpu.gallery.flight import Flight, Sample
from murmur_gpu.physics.vectors import length
from murmur_gpu.plotting import plots

_DISC_AFFINITY = 0.1
_DISC = (1 + _DISC_AFFINITY) ** -0.5  # m, its radius
# The ring's radii at J = 1, in m.
_HOLE = (11 - (11**2 - 16) ** 0.5) / 2  # q, the inner over the outer
_OUTER = (1 - _HOLE) ** -0.5
_MEAN = 2 * _HOLE * _OUTER


def flights(quick: bool) -> dict[Any, Flight]:
    ring = Flight("swarmalator", 400, 2 if quick else 5, [100])
    disc = replace(ring, params={"coupling.affinity": _DISC_AFFINITY, "coupling.synchrony": 1})
    return {"ring": ring, "disc": disc}


def sortedness(sample: Sample) -> Array:
    """S: 1 if the phase goes once round with the bearing from the centroid, either way."""
    bearings, phases = np.angle(sample.offsets[:, -1] @ [1, 1j]), sample.fields["phase"][:, -1]
    either: Array = np.abs([np.exp(1j * (bearings + way * phases)).mean(axis=1) for way in (1, -1)]).max(
        axis=0
    )
    return either


def judge(samples: Samples) -> list[Row]:
    ring, disc = (length(samples[it].offsets[:, -1]) for it in ("ring", "disc"))
    disc_radius = np.sqrt(2 * np.mean(disc**2, axis=1))
    return [
        Row(
            "radius of the disc",
            f"1/√(1 + J) = {_DISC:.4f}",
            EQUATIONS,
            Band.around(_DISC, 0.01),
            disc_radius,
        ),
        Row(
            "mean radius of the ring", f"{_MEAN:.4f}", EQUATIONS, Band.around(_MEAN, 0.02), ring.mean(axis=1)
        ),
        Row("order S of phase with bearing", "≥ 0.996", NUMPY, Band(low=0.98), sortedness(samples["ring"])),
    ]


def _draw(name: str, title: str, radii: tuple[float, ...], axes: "plots.Axes", samples: Samples) -> None:
    (x, y), phases = samples[name].offsets[0, -1].T, samples[name].fields["phase"][0, -1]
    shown = axes.scatter(x, y, c=phases, s=12, cmap="hsv", vmin=-np.pi, vmax=np.pi, linewidths=0)
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 100))
    for radius in radii:
        axes.plot(radius * circle.real, radius * circle.imag, "k--", lw=1)
    axes.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4))
    axes.figure.colorbar(shown, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label="phase (rad)")
    drawing.plan_view(axes, f"{title}; dashes: theory")


ENTRY = Entry(
    "Swarmalators' ring and disc",
    "O'Keeffe, Hong and Strogatz, Nat. Commun. 8, 1504 (2017)",
    flights,
    judge,
    (
        partial(_draw, "ring", "J = 1, K = 0", (_HOLE * _OUTER, _OUTER)),
        partial(_draw, "disc", "J = 0.1, K = 1", (_DISC,)),
    ),
    "400 oscillators with linear attraction, 5 seeds, at 100 s. The disc's radius is √(2⟨r²⟩).",
    "2 seeds, since seeds differ by under 1 %.",
)
