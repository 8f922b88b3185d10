"""The dotted names of a model's parameters. They depend on no value, so models share them."""

import functools
from collections.abc import Callable, Iterable
from functools import cached_property

from murmur_gpu.core.params import Parameter, Piece
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.models.individuals import GROUP_SIZES, REST, Group
from murmur_gpu.physics.contract import Behaviour

GROUPS = "groups"  # before a group's name, where the group is being declared


class ParameterNames:
    def __init__(self, kinds: tuple[type[Piece], ...], groups: tuple[str, ...]) -> None:
        self.groups = groups
        self.kinds = kinds
        self.of_pieces = {kind.dotted(name): it for kind in kinds for name, it in kind.declared().items()}
        self.shared = [name for name, declared in self.of_pieces.items() if declared.shared]

    @cached_property
    def of_a_bird(self) -> dict[str, Parameter]:
        """Those in which birds may differ."""
        return {
            kind.dotted(name): declared
            for kind in self.kinds
            for name, declared in kind.declared().items()
            if issubclass(kind, Behaviour) and kind.may_differ(name)
        }

    @cached_property
    def of_a_group(self) -> dict[str, Parameter]:
        """As they follow the group's name."""
        return GROUP_SIZES | self.of_a_bird

    def declared(self, groups: Iterable[Group]) -> dict[str, Parameter]:
        return self.of_pieces | {
            f"{group.name}.{name}": self.of_a_group[name] for group in groups for name, _ in group.values
        }

    def settable(self) -> dict[str, Parameter]:
        return self.of_pieces | {
            f"{group}.{name}": it for group in self.groups for name, it in self.of_a_group.items()
        }

    def individual(self, name: str) -> Parameter:
        """The declaration of a parameter in which birds may differ."""
        if name in self.of_a_bird:
            return self.of_a_bird[name]
        if name in self.of_pieces:
            raise InputError(
                f"{name} is the same for all birds; they differ only in their rules and motion law"
            )
        raise unknown_name("parameter", name, self.of_a_group)

    def unknown(self, name: str) -> InputError:
        group, _, rest = name.partition(".")
        if group == REST:
            return InputError(f"the rest have the model's own values, so set {rest} and not {name}")
        if rest in self.of_a_bird:
            known = ", ".join(self.groups) or "none"
            return InputError(
                f"unknown group {group!r} in {name} (the model has {known}); {GROUPS}.{group}.birds makes it"
            )
        return unknown_name("parameter", name, self.settable())


# By the classes of a model's pieces and the names of its groups.
names_of: Callable[..., ParameterNames] = functools.lru_cache(maxsize=256)(ParameterNames)
