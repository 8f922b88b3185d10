"""What the boids experiments share: schools flown side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.experiments.lab import Findings, Lab
from murmur_gpu.physics.random import random_polarisation
from murmur_gpu.plotting import plots

SETTLE = 6  # s, in which a fresh school finds its order and its spacing


class Schools:
    """`groups` sets of replicas of the `school` preset, with the same seeds in each set.

    `seconds` is how much flying is to follow the first `SETTLE`, for the progress bar.
    """

    def __init__(
        self,
        lab: Lab,
        groups: int,
        seconds: float,
        replicas: tuple[int, int] = (4, 2),
        dim: int = 3,
        quick_birds: int = 80,
    ) -> None:
        self._lab, self._groups = lab, groups
        birds, self.replicas = lab.birds(250, quick_birds), lab.replicas(*replicas)
        lab.plan(groups * self.replicas * birds * (SETTLE + seconds))
        self.simulation = lab.groups("school", groups, birds, self.replicas, {"space.dim": dim})
        self.random_level = random_polarisation(birds, self.simulation.models[0].space.dim)

    def set(self, name: str, values: Sequence[object]) -> None:
        """Give each group its own value of a parameter."""
        self.simulation.set([{name: value} for value in values for _ in range(self.replicas)])

    def read(self, *names: str) -> dict[str, Array]:
        """Measurements as they are now, by group and replica."""
        found = self.simulation.measure()
        return {name: np.reshape(getattr(found, name), (self._groups, -1)) for name in names}

    def follow(self, seconds: float, every: float, *names: str) -> dict[str, Array]:
        """Fly on. The measurements are by moment, group and replica, and "time" counts from now."""
        start, moments = self.simulation.time, []
        for _ in range(round(seconds / every)):
            self._lab.fly(self.simulation, every)
            moments.append(self.read(*names) | {"time": np.array(round(self.simulation.time - start, 9))})
        return {name: np.array([moment[name] for moment in moments]) for name in moments[0]}

    def findings(
        self,
        table: plots.Rows,
        summary: Mapping[str, Any],
        curves: Mapping[str, Any] | None = None,
        **setup: Any,
    ) -> Findings:
        sizes = {"birds": self.simulation.birds, "replicas": self.replicas, "settle": SETTLE}
        return Findings(table, {**summary, "random_level": self.random_level}, sizes | setup, curves or {})
