from dataclasses import dataclass

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Rule
from murmur_gpu.physics.vectors import capped


@dataclass(frozen=True)
class ForceLimit(Rule):
    """The steering sum, shortened to fmax."""

    section = "steering"
    wgsl = "physics/rules/force_limit"

    max_force: float = parameter(
        30.0, "m/s²", "fmax: cap on the summed steering", limits=(0, 1e9), slider=(1, 80)
    )

    def revise(self, me: Birds, steering: Array) -> Array:
        return capped(steering, self.max_force)
