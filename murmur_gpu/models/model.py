"""A model is data: a neighbourhood, steering rules, a motion law and a predator, placed in a space."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from murmur_gpu.core.params import Parameter, Piece, Value, parameter
from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.physics.contract import Circle, Motion, Pose, Predator, Rule, Start, World
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.starts.cloud import Cloud

AnyPiece = TypeVar("AnyPiece", bound=Piece)


@dataclass(frozen=True)
class Clock(Piece):
    section = ""

    dt: float = parameter(1 / 60, "s", "the step", limits=(1e-5, 10), slider=(1 / 240, 1 / 30), shared=True)


class SpoiltError(Exception):
    """A step has met a value that is not finite. The argument, if there is one, is the rule's section."""


@dataclass(frozen=True)
class OwnCode:
    """The WGSL of a user's rule as it was when added, so that an edit cannot change a run midway."""

    section: str
    name: str  # by which errors cite it
    text: str


@dataclass(frozen=True)
class Model:
    rules: tuple[Rule, ...]
    motion: Motion
    predator: Predator
    neighbours: Neighbourhood = field(default_factory=Neighbourhood)
    space: Space = field(default_factory=Space)
    start: Start = field(default_factory=Cloud)
    clock: Clock = field(default_factory=Clock)
    own_code: tuple[OwnCode, ...] = ()  # for each rule that a user has added

    def __post_init__(self) -> None:
        for piece in (*self.steering, self.motion):
            piece.check(self.space)
        to_corner = math.hypot(*self.space.box[: self.space.dim]) / 2
        if self.space.walled and self.predator.mode != "off" and self.predator.bubble >= to_corner:
            raise InputError(
                f"predator.bubble = {self.predator.bubble:g} m would fill the walled space.box, "
                f"whose corners are {to_corner:.4g} m from its middle"
            )
        if not self.space.periodic:
            return
        half_box = min(self.space.box[: self.space.dim]) / 2
        bubbles = "predator.bubble" + (" times predator.count" if self.predator.count > 1 else "")
        spans = {
            "neighbours.radius": self.neighbours.radius if self.neighbours.rule == "metric" else 0,
            bubbles: 0 if self.predator.mode == "off" else self.predator.count * self.predator.bubble,
        }
        for name, span in spans.items():
            if span > half_box:
                raise InputError(
                    f"{name} must be at most half the periodic space.box ({half_box:g} m), not {span:g}"
                )

    @property
    def steering(self) -> tuple[Rule, ...]:
        """Every term of the steering sum."""
        return (*self.rules, self.predator)

    @property
    def own_sections(self) -> tuple[str, ...]:
        """Of the rules that a user has added."""
        return tuple(code.section for code in self.own_code)

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return (self.clock, self.space, self.neighbours, *self.steering, self.motion, self.start)

    @property
    def obstacles(self) -> tuple[Circle, ...]:
        """The x, y and radius of every pillar, in the world's frame."""
        return tuple(circle for rule in self.rules for circle in rule.obstacles(self.space))

    def confined(self, world: World, pose: Pose) -> Pose:
        """`pose` as every rule's `confine` leaves it, wrapped into a periodic box."""
        for rule in self.steering:
            pose = rule.confine(world, replace(pose, position=self.space.wrapped(pose.position)))
            self.checked(rule, pose.position + pose.heading)  # wrapping would hide a NaN
        return replace(pose, position=self.space.wrapped(pose.position))

    def checked(self, rule: Rule, value: Array) -> Array:
        """What `rule` has given, unless it is a user's and that is not finite."""
        if rule.section in self.own_sections and not np.isfinite(value).all():
            raise SpoiltError(rule.section)
        return value

    def declared(self) -> dict[str, Parameter]:
        """Every parameter by its dotted name."""
        return {piece.dotted(name): it for piece in self.pieces for name, it in piece.declared().items()}

    def values(self) -> dict[str, Value]:
        return {
            piece.dotted(name): getattr(piece, name) for piece in self.pieces for name in piece.declared()
        }

    def shared_values(self) -> tuple[tuple[str, Value], ...]:
        """Those that replicas must have in common."""
        values = self.values()
        return tuple((name, values[name]) for name, declared in self.declared().items() if declared.shared)

    def with_values(self, values: Mapping[str, object]) -> Self:
        """This model with some parameters changed, after checking each."""
        declared = self.declared()
        changes: dict[str, dict[str, Any]] = {}
        for name, value in dotted_values(values).items():
            if name not in declared:
                raise unknown_name("parameter", name, declared)
            section, _, short_name = name.rpartition(".")
            changes.setdefault(section, {})[short_name] = value

        def changed(piece: AnyPiece) -> AnyPiece:
            return replace(piece, **changes[piece.section]) if piece.section in changes else piece

        singles: dict[str, Any] = {
            name: changed(piece) for name, piece in vars(self).items() if isinstance(piece, Piece)
        }
        return replace(self, rules=tuple(map(changed, self.rules)), **singles)


def dotted_values(values: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    """Flatten nested tables into lower-case dotted names."""
    if not isinstance(values, Mapping):
        raise InputError(f"parameters must be a mapping of names to values, not {values!r}")
    flat: dict[str, object] = {}
    for key, value in values.items():
        name = prefix + str(key).strip().lower()
        entries = dotted_values(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
        if repeated := flat.keys() & entries.keys():
            raise InputError(f"{min(repeated)} is given twice")
        flat |= entries
    return flat


def check_shared(models: Sequence[Model]) -> None:
    """Refuse replicas that one dispatch cannot step together."""
    first, *others = (model.shared_values() for model in dict.fromkeys(models))
    for values in others:
        for (name, value), (_, other) in zip(first, values, strict=True):
            if value != other:
                raise InputError(
                    f"replicas must share {name}, but have {value!r} and {other!r}; "
                    "make a Simulation for each value"
                )
