from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class SpeciesAlignment(Rule):
    """(1/n) Σ J ĥⱼ, with one J for the bird's own group and another for the others."""

    section = "alignment"
    wgsl = "physics/rules/species_alignment"

    own: float = parameter(1.0, "1/s", "J with birds of its own group", limits=(-100, 100), slider=(-2, 2))
    others: float = parameter(0.0, "1/s", "J with those of any other", limits=(-100, 100), slider=(-1, 1))
    share: float = parameter(
        0.5, "", "n/N: a bird's usual neighbours in one group, as a share of the flock", limits=(1e-9, 1)
    )

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return scaled(other.heading, np.where(other.group == me.group, self.own, self.others))

    def steer(self, me: Birds, total: Array) -> Array:
        return total / (self.share * me.world.birds)
