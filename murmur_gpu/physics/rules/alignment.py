from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.vectors import scaled


@dataclass(frozen=True)
class Alignment(Rule):
    """wa ⟨ĥⱼ⟩: the neighbours' mean heading. A bird with none keeps its own."""

    section = "alignment"
    wgsl = "physics/rules/alignment"

    weight: float = parameter(1.0, "", "wa: copy the neighbours' heading", limits=(0, 100), slider=(0, 3))

    def pair(self, me: Birds, other: Neighbours) -> Array:
        return other.heading

    def steer(self, me: Birds, total: Array) -> Array:
        mean = scaled(total, 1 / np.maximum(me.neighbours, 1))
        return self.weight * np.where(me.neighbours[:, None] > 0, mean, me.heading)
