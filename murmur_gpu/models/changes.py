"""Sorting the values that a user gives by dotted name into those of pieces, of groups and of traits."""

from collections.abc import Mapping, Sequence
from typing import Any

from murmur_gpu.core.params import dotted_values
from murmur_gpu.core.state import Array
from murmur_gpu.core.wgsl_names import check_spelling
from murmur_gpu.errors import InputError
from murmur_gpu.models.individuals import GROUP_SIZES, Group, Trait
from murmur_gpu.models.names import GROUPS, ParameterNames


class Changes:
    def __init__(
        self, names: ParameterNames, values: Mapping[str, object], traits: Mapping[str, Array]
    ) -> None:
        self._names, self._values = names, dotted_values(values)
        self._traits = {name: Trait.of(name, names.individual(name), it) for name, it in traits.items()}
        self._is_whole = self._values.keys() >= names.of_pieces.keys()
        self._groups: dict[str, dict[str, object]] = {group: {} for group in names.groups}
        for name in [it for it in self._values if it.startswith(f"{GROUPS}.")]:
            group, _, own = name.removeprefix(f"{GROUPS}.").partition(".")
            self._groups.setdefault(group, {})[own] = self._values.pop(name)
        for name in list(self._values) if self._groups else ():
            group, _, own = name.partition(".")
            if group in self._groups:
                self._groups[group][own] = self._values.pop(name)

    def by_section(self) -> dict[str, dict[str, Any]]:
        """By each piece's own names for them. A trait's median stands for it."""
        changes: dict[str, dict[str, Any]] = {}
        for name, value in (self._values | {name: it.median for name, it in self._traits.items()}).items():
            if name not in self._names.of_pieces:
                raise self._names.unknown(name)
            section, _, short_name = name.rpartition(".")
            changes.setdefault(section, {})[short_name] = value
        return changes

    def groups_after(self, groups: Sequence[Group]) -> tuple[Group, ...]:
        earlier = {group.name: group for group in groups}
        return tuple(self._changed(earlier.get(name, Group(name)), own) for name, own in self._groups.items())

    def traits_after(self, traits: Sequence[Trait]) -> tuple[Trait, ...]:
        every = {trait.name: trait for trait in traits} | self._traits
        for name in sorted(every.keys() & self._values.keys()):
            # A whole `params` can be given back, though it shows each trait as its median.
            value = self._names.of_pieces[name].checked(name, self._values[name])
            if self._is_whole and value == every[name].median:
                continue
            if name in self._traits:
                raise InputError(f"{name} is given both as one value and as a trait")
            raise InputError(f"{name} is a trait, with a value for each bird, so it cannot be set")
        return tuple(every[name] for name in sorted(every))

    def _changed(self, group: Group, own: Mapping[str, object]) -> Group:
        is_resized = bool(own.keys() & GROUP_SIZES.keys())
        values = {name: it for name, it in group.values if not (is_resized and name in GROUP_SIZES)}
        for name, value in own.items():
            try:
                declared = GROUP_SIZES.get(name) or self._names.individual(name)
            except InputError as error:
                raise InputError(f"in the group {group.name}, {error}") from None
            values[name] = declared.checked(f"{group.name}.{name}", value)
        return Group(group.name, tuple(sorted(values.items(), key=lambda it: ("." in it[0], it[0]))))


def checked_groups(groups: object) -> dict[str, Mapping[str, object]]:
    """A user's table for each group, by its name in lower case."""
    if not isinstance(groups, Mapping) or not all(
        isinstance(it, Mapping) and dotted_values(it) for it in groups.values()
    ):
        raise InputError(f"groups must be like {{'informed': {{'birds': 10, ...}}}}, not {groups!r}")
    names = [check_spelling("the name of a group", str(name).strip().lower()) for name in groups]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"the group {twice[0]} is given twice")
    return dict(zip(names, groups.values(), strict=True))
