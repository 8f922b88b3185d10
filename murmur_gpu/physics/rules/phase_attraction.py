from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.fields import Field
from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule, Totals
from murmur_gpu.physics.vectors import scaled

PHASE = Field(0.0, "rad", "θ: the oscillator's phase, from −π to π")

_CONTACT = 1e-3  # m; 1/r stops growing here, so that two birds on one point are not flung away


@dataclass(frozen=True)
class PhaseAttraction(Rule):
    """Swarmalators: birds of like phase attract each other more, and near birds pull each other's phases."""

    section = "coupling"
    wgsl = "physics/rules/phase_attraction"
    fields = {"phase": PHASE}

    affinity: float = parameter(1.0, "", "J: how much like phases attract", limits=(-10, 10), slider=(-1, 1))
    synchrony: float = parameter(
        0.0, "m/s", "K: how much phases pull together", limits=(-100, 100), slider=(-1, 1)
    )
    frequency: float = parameter(0.0, "rad/s", "ω: the phase's own rate", limits=(-1e3, 1e3), slider=(-3, 3))
    attraction: str = parameter(
        "linear", "", "a: in proportion to the distance, or the same at any", choices=("linear", "unit")
    )

    def pair(self, me: Birds, other: Neighbours) -> Totals:
        lead = other.phase - me.phase
        nearness = 1 / np.maximum(other.distance, _CONTACT)
        pull = (other.distance if self.attraction == "linear" else 1) * (1 + self.affinity * np.cos(lead))
        return {"drift": scaled(other.direction, pull - nearness), "lead": np.sin(lead) * nearness}

    def steer(self, me: Birds, total: Totals) -> Array:
        drift: Array = total["drift"] / me.world.birds
        return drift

    def phase(self, me: Birds, total: Totals) -> Array:
        rate = self.frequency + self.synchrony * total["lead"] / me.world.birds
        phase: Array = me.phase + me.world.dt * rate
        return phase - 2 * np.pi * np.round(phase / (2 * np.pi))
