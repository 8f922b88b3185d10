from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Placement, Start
from murmur_gpu.physics.random import random_direction, random_normals, random_uniform
from murmur_gpu.physics.rules.phase_attraction import PHASE
from murmur_gpu.physics.vectors import length, unit_or

# A start may use any stream.
_PLACE, _HEADING, _SPREAD, _PHASE = 0, 3, 5, 11


@dataclass(frozen=True)
class Square(Start):
    """Evenly at random in a square or cube round (0, 0, 0), or a box's middle, with random headings."""

    density: float = parameter(
        1.0, "m⁻³", "birds a cubic metre (square in 2D)", limits=(1e-9, 1e9), slider=(0.1, 100)
    )
    speed: float = parameter(1.0, "m/s", "along the random heading", limits=(0, 1000), slider=(0, 3))
    spread: float = parameter(
        0.0, "m/s", "deviation of a normal number added to each component", limits=(0, 1000), slider=(0, 3)
    )

    def place(self, me: Birds) -> Placement:
        space = me.world.space
        side = (me.world.birds / self.density) ** (1 / space.dim)
        places = np.column_stack([random_uniform(me.key, 0, _PLACE + axis) - 0.5 for axis in range(3)])
        box = me.world.box
        positions = places * side if space.boundary == "open" else box / 2 + places * np.minimum(side, box)
        headings = random_direction(me.key, 0, _HEADING, space.dim)
        velocities = self.speed * headings + self.spread * random_normals(me.key, 0, _SPREAD, space.dim)
        return Placement(space.flattened(positions), unit_or(velocities, headings), length(velocities))


@dataclass(frozen=True)
class PhasedSquare(Square):
    """The same as `square`, with phases drawn evenly."""

    fields = {"phase": PHASE}

    def phase(self, me: Birds) -> Array:
        return (2 * random_uniform(me.key, 0, _PHASE) - 1) * np.pi
