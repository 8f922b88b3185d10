"""One condition of an entry: how its flocks are flown, and what is kept of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.experiments.lab import Lab
from murmur_gpu.physics.vectors import length, unit


@dataclass(frozen=True)
class Sample:
    """The flocks at some times. Axes: seed, time, bird, and x, y or x, y, z."""

    times: Array  # s
    positions: Array
    velocities: Array
    fields: Mapping[str, Array] = field(default_factory=dict)
    traits: Mapping[str, Array] = field(default_factory=dict)  # these have no axis of time
    params: Mapping[str, Any] = field(default_factory=dict)  # as the flight began

    def last(self, share: float) -> Self:
        """That share of the flight's time, both ends included."""
        kept = self.times >= (1 - share - 1e-9) * self.times[-1]
        return replace(
            self,
            times=self.times[kept],
            positions=self.positions[:, kept],
            velocities=self.velocities[:, kept],
            fields={name: values[:, kept] for name, values in self.fields.items()},
        )

    @property
    def offsets(self) -> Array:
        """From the centroid."""
        offsets: Array = self.positions - self.positions.mean(axis=2, keepdims=True)
        return offsets

    @property
    def polarisation(self) -> Array:
        return length(unit(self.velocities).mean(axis=2))

    @property
    def milling(self) -> Array:
        """|⟨r̂ × v̂⟩| about the centroid."""
        to_3d = [(0, 0)] * 3 + [(0, 3 - self.positions.shape[-1])]
        outward, headings = (np.pad(unit(it), to_3d) for it in (self.offsets, self.velocities))
        return length(np.cross(outward, headings).mean(axis=2))


def evenly(seconds: float, intervals: int) -> list[float]:
    return [seconds * index / intervals for index in range(intervals + 1)]


@dataclass(frozen=True)
class Flight:
    """A batch of flocks that differ only in their seeds."""

    preset: str
    birds: int
    seeds: int
    times: Sequence[float]  # s, at which the flocks are read
    params: Mapping[str, object] = field(default_factory=dict)
    options: Callable[[list[int]], Mapping[str, Any]] = lambda seeds: {}  # further arguments of `Simulation`
    ramp: Mapping[str, object] | None = None  # over the whole flight

    @property
    def bird_seconds(self) -> float:
        return self.birds * self.seeds * self.times[-1]

    def fly(self, lab: Lab) -> Sample:
        seeds = lab.seeds(self.seeds)
        simulation = lab.simulation(
            self.preset,
            birds=self.birds,
            replicas=self.seeds,
            seed=seeds,
            params=self.params,
            **self.options(seeds),
        )
        model = simulation.models[0]
        simulation.ramp(self.ramp, round(self.times[-1] / model.clock.dt))
        seen = []
        for time in self.times:
            if time:
                lab.fly(simulation, time - simulation.time)
            seen.append(simulation.snapshot())
        return Sample(
            np.array([it.time for it in seen]),
            np.stack([it.positions for it in seen], axis=1),
            np.stack([it.velocities for it in seen], axis=1),
            {name: np.stack([it.fields[name] for it in seen], axis=1) for name in model.fields},
            seen[0].traits,
            model.values(),
        )
