"""Parameters that change steadily during a run, in equal stages that depend on the step's number alone."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from murmur_gpu.core.params import Parameter, dotted_values, whole_number
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.models.model import Model

LEG = "ramp_leg"  # the column that tells the way there from the way back

_NOT_REAL: dict[type, str] = {str: "a choice", tuple: "a vector", int: "a whole number"}
_MOST_CHANGES = 240  # each rewrites every replica's parameters; most numbers of legs divide it


@dataclass(frozen=True)
class Ramp:
    """Each parameter goes through its knots, which lie evenly in the `steps` steps after `first_step`."""

    knots: Mapping[str, tuple[float, ...]]
    first_step: int
    steps: int

    @classmethod
    def of(cls, model: Model, knots: Any, first_step: int, steps: int) -> Self:
        """From a user's `knots`: numbers, or "a:b", by dotted name."""
        first_step = whole_number("the ramp's first step", first_step, 0, 2**63)
        ramp = cls(_checked_knots(knots, model), first_step, whole_number("steps", steps, 0, 2**53))
        if steps <= ramp._legs:
            raise InputError(f"this ramp needs at least {ramp._legs + 1} steps, not {steps}")
        return ramp

    def check_allowed(self, flocks: Iterable[tuple[Model, int]]) -> None:
        """Raise now for a knot that one of the models, with so many birds, would refuse on the way."""
        for model, birds in set(flocks):
            for stage in range(0, self.stages, (self.stages - 1) // self._legs):
                model.with_values(self.values(stage)).check_birds(birds)

    def check_apart(self, names: Iterable[str], how: str) -> None:
        if both := self.knots.keys() & set(names):
            raise InputError(f"{min(both)} is both {how} and ramped")

    @property
    def end(self) -> int:
        return self.first_step + self.steps

    @cached_property
    def stages(self) -> int:
        """How many values are held in turn. Each knot is one, and a leg back repeats those of the leg out."""
        return max(min(self.steps - 1, _MOST_CHANGES) // self._legs, 1) * self._legs + 1

    def stage(self, step: int) -> int:
        """The one in which a flock flies on from `step`."""
        return min(max(step - self.first_step, 0) * self.stages // self.steps, self.stages - 1)

    def end_of(self, stage: int) -> int:
        return self.first_step - (-(stage + 1) * self.steps // self.stages)

    def values(self, stage: int) -> dict[str, float]:
        values = {}
        for name, knots in self.knots.items():
            leg, part = divmod(stage * (len(knots) - 1), whole := self.stages - 1)
            start, end = knots[leg], knots[leg + bool(part)]
            between = (start * (whole - part) + end * part) / whole  # the same bits in either direction
            rounded = float(f"{between:.12g}")  # 0.3, not 0.30…04
            values[name] = sorted((start, rounded, end))[1]  # never past a knot, which may be a limit
        return values

    def columns(self, stage: int) -> dict[str, float]:
        """The values, and the first parameter's leg from 1. A knot counts to the leg that ends at it."""
        legs = len(next(iter(self.knots.values()))) - 1
        return self.values(stage) | {LEG: max(math.ceil(stage * legs / (self.stages - 1)), 1)}

    def labelled(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """A row of a series, with the `columns` of the stage in which the flock came to its step."""
        return {"step": row["step"], "time": row["time"], **self.columns(self.stage(row["step"] - 1)), **row}

    def record(self) -> dict[str, Any]:
        """As JSON holds it. These are the last arguments of `of`."""
        knots = {name: list(values) for name, values in self.knots.items()}
        return {"knots": knots, "first_step": self.first_step, "steps": self.steps}

    @property
    def _legs(self) -> int:
        """Stretches in which every parameter runs straight."""
        return math.lcm(*(len(knots) - 1 for knots in self.knots.values()))


def _checked_knots(knots: Any, model: Model) -> dict[str, tuple[float, ...]]:
    if not isinstance(knots, Mapping) or not (given := dotted_values(knots)):
        raise InputError(f"ramp must map names to values, as in {{'noise.strength': (0, 2)}}, not {knots!r}")
    declared, checked = model.settable(), dict[str, Any]()
    for name, values in given.items():
        if name not in declared:
            raise unknown_name("parameter", name, declared)
        if reason := _why_fixed(name, declared[name]):
            raise InputError(f"{name} cannot ramp, since {reason}; a sweep can vary it from run to run")
        listed = values.split(":") if isinstance(values, str) else values
        if not isinstance(listed, Iterable) or len(listed := list(listed)) < 2:
            raise InputError(f"a ramp of {name} needs two or more values, as in 0:2 or 0:2:0, not {values!r}")
        checked[name] = tuple(declared[name].checked(name, value) for value in listed)
    return checked


def _why_fixed(name: str, declared: Parameter) -> str | None:
    if name.startswith("start."):
        return "it acts only on a new flock"
    if kind := _NOT_REAL.get(type(declared.default)):
        return f"it is {kind}"
    return "it sets the clock or selects shaders" if declared.shared else None
