"""The built-in pieces, by the names that files know them by. Adding a file to a folder here adds its pieces.

A class `EdgeCohesion` is "edge_cohesion". A name, once written, never changes its meaning, so a class that is
renamed keeps its old one in `stored_as`.
"""

import importlib
import pkgutil
import re
from typing import Any, TypeVar

from murmur_gpu.core.params import Piece
from murmur_gpu.errors import unknown_name
from murmur_gpu.physics.contract import Motion, Predator, Rule, Start

Kind = TypeVar("Kind", bound=Piece)


def _found(folder: str, base: type[Kind]) -> dict[str, type[Kind]]:
    package = importlib.import_module(f"{__package__}.{folder}")
    found: dict[str, type[Kind]] = {}
    for file in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        for kind in vars(importlib.import_module(file.name)).values():
            if isinstance(kind, type) and issubclass(kind, base) and kind.__module__ == file.name:
                name = vars(kind).get("stored_as") or re.sub(r"\B([A-Z])", r"_\1", kind.__name__).lower()
                if found.setdefault(name, kind) is not kind:
                    raise TypeError(f"two pieces in physics/{folder} are stored as {name!r}")
    return dict(sorted(found.items()))


RULES = _found("rules", Rule)
MOTIONS = _found("motion", Motion)
PREDATORS = _found("predators", Predator)
STARTS = _found("starts", Start)


def built_in(name: str, /, **values: object) -> Any:
    """The piece of that name in docs/parameters.md, with these values of its parameters."""
    kinds: dict[str, type[Piece]] = {**RULES, **MOTIONS, **PREDATORS, **STARTS}
    if name not in kinds:
        raise unknown_name("piece", name, kinds)
    for field in values.keys() - kinds[name].declared().keys():
        raise unknown_name(f"parameter of {name}", field, kinds[name].declared())
    return kinds[name](**values)
