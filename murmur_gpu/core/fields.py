"""Declaring a field: a number or a vector that each bird carries from step to step."""

from collections.abc import Mapping
from dataclasses import dataclass

from murmur_gpu.core.params import Vector, parameter

MAX_FIELD_NUMBERS = 16  # in a bird's fields together


@dataclass(frozen=True)
class Field:
    """Every bird has the default, unless the start or the user gives another value. The GPU keeps f32."""

    default: float | Vector = 0.0
    unit: str = ""
    help: str = ""

    def __post_init__(self) -> None:
        kind = parameter((0.0, 0.0, 0.0) if isinstance(self.default, tuple | list) else 0.0)
        default = kind.metadata["parameter"].checked("a field's default", self.default)
        object.__setattr__(self, "default", default)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one bird's value."""
        return (3,) if isinstance(self.default, tuple) else ()

    @property
    def width(self) -> int:
        return 3 if self.shape else 1


Fields = Mapping[str, Field]
