"""What a batch of models compiles into its shaders. Every other value is in a buffer, and free to change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from murmur_gpu.core.params import Piece
from murmur_gpu.models.model import Model, OwnCode
from murmur_gpu.physics.contract import Motion, Predator, Rule

Members = tuple[tuple[str, str], ...]  # of a struct: names and WGSL types


@dataclass(frozen=True)
class ShaderKey:
    """The generated WGSL is a function of this alone, so models with equal keys also round alike."""

    rules: tuple[type[Rule], ...]
    predator: type[Predator]
    motion: type[Motion]
    own_code: tuple[OwnCode, ...]
    params: tuple[tuple[str, Members], ...]  # each piece's struct, by its name in `Params`
    dim: int
    boundary: str
    neighbour_rule: str
    kept: int  # room in a bird's neighbour list: the largest k, or 0 under a rule that keeps no lists
    view_cone: bool  # without one, its test is left out
    predators: int  # every thread loads them, so there is room for no more than some replica needs

    @classmethod
    def of(cls, models: Sequence[Model]) -> Self:
        model = models[0]
        return cls(
            rules=tuple(map(type, model.rules)),
            predator=type(model.predator),
            motion=type(model.motion),
            own_code=model.own_code,
            params=tuple((it.section or "clock", _members(it, model.clock.dt)) for it in model.pieces),
            dim=model.space.dim,
            boundary=model.space.boundary,
            neighbour_rule=model.neighbours.rule,
            kept=max(each.neighbours.k for each in models) if model.neighbours.topological else 0,
            view_cone=any(each.neighbours.field_of_view < 360 for each in models),
            predators=max(each.predator.count for each in models),
        )

    @property
    def steering(self) -> tuple[type[Rule], ...]:
        return (*self.rules, self.predator)


def constants(piece: Piece, dt: float) -> dict[str, Any]:
    """What WGSL sees as `p`: the piece's parameters, a choice as its index, and what it derives from them."""
    values: dict[str, Any] = {}
    for name, declared in piece.declared().items():
        value = getattr(piece, name)
        values[name] = declared.choices.index(value) if declared.choices else value
    return values | piece.derived(dt) or {"unused": 0}  # WGSL has no empty struct


def _members(piece: Piece, dt: float) -> Members:
    return tuple(
        (name, "vec3f" if isinstance(value, tuple) else "u32" if isinstance(value, int) else "f32")
        for name, value in constants(piece, dt).items()
    )
