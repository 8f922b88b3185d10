"""What a preset or a scene file amounts to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from murmur_gpu.errors import unknown_name
from murmur_gpu.models.model import Model
from murmur_gpu.models.own_pieces import with_own_rules
from murmur_gpu.physics.contract import Rule

MAX_BIRDS = 2**28  # in all replicas together; slots and cells must fit in 32 bits
MAX_SEED = 2**32 - 1
SETTINGS = ("dusk", "sea")


@dataclass(frozen=True)
class Scene:
    preset: str  # the name of the model that this one began as
    model: Model
    birds: int
    seed: int = 0
    setting: str = "dusk"  # the scenery that it is drawn in

    def __post_init__(self) -> None:
        if self.setting not in SETTINGS:
            raise unknown_name("setting", self.setting, SETTINGS)

    def with_rules(self, rules: Sequence[Rule]) -> Self:
        return replace(self, model=with_own_rules(self.model, rules))
