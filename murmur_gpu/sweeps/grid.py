"""The axes of a sweep, from the ways that users give them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from murmur_gpu.core.params import Parameter, Value, shown
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.models.model import Model
from murmur_gpu.models.scene import MAX_BIRDS

MAX_RUNS = 1_000_000

Vary = Mapping[Any, Any]  # from a name, or a tuple of names that change together, to the values

_BIRDS = Parameter(1, "", "", (1, MAX_BIRDS), (1, MAX_BIRDS))
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(\[]*[)\]])")


@dataclass(frozen=True)
class Axis:
    names: tuple[str, ...]
    levels: tuple[tuple[Value, ...], ...]  # each with a value for every name


def checked_axes(vary: Vary, model: Model) -> tuple[Axis, ...]:
    if not isinstance(vary, Mapping) or not vary:
        raise InputError(f"vary must map names to values, as in {{'noise.strength': [1, 2]}}, not {vary!r}")
    declared = {"birds": _BIRDS} | model.settable()
    axes = tuple(_axis(key, values, declared) for key, values in vary.items())
    names = [name for axis in axes for name in axis.names]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name} is varied twice")
    return axes


def _axis(key: object, values: object, declared: Mapping[str, Parameter]) -> Axis:
    together = isinstance(key, tuple) and len(key) > 0
    names = tuple(str(name).strip().lower() for name in (key if isinstance(key, tuple) and key else [key]))
    for name in names:
        if name == "seed":
            raise InputError("the seed is not varied by name; ask for repeats, each of which has its own")
        if name not in declared:
            raise unknown_name("parameter", name, declared)
    title = " and ".join(names)
    if isinstance(values, str) and not together:
        values = written_values(title, values)
    levels: dict[tuple[Value, ...], None] = {}
    for entry in _listed(title, values):
        given = _listed(title, entry) if together else [entry]
        if len(given) != len(names):
            raise InputError(
                f"{title} change together, so each entry needs {len(names)} values, not {entry!r}"
            )
        level = tuple(declared[name].checked(name, it) for name, it in zip(names, given, strict=True))
        if level in levels:
            raise InputError(
                f"{title} has the value {', '.join(map(shown, level))} twice; ask for repeats instead"
            )
        levels[level] = None
    return Axis(names, tuple(levels))


def _listed(name: str, values: object) -> list[Any]:
    values = values.tolist() if isinstance(values, np.ndarray) else values
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable) or not (listed := list(values)):
        raise InputError(f"{name} needs a list of values, not {values!r}")
    return sorted(listed, key=repr) if isinstance(values, set | frozenset) else listed


def written_values(name: str, text: str) -> list[str]:
    """The values of "a,b,c", where each may be a (vector), FIRST:LAST:COUNT or FIRST:LAST:COUNT:log."""
    items = [item.strip() for item in _COMMA_OUTSIDE_BRACKETS.split(text)]
    return [value for item in items for value in (_spaced(name, item) if ":" in item else [item])]


def _spaced(name: str, text: str) -> list[str]:
    ends, _, last_word = text.rpartition(":")
    geometric = last_word.strip().lower() == "log"
    try:
        first, last, count = map(float, (ends if geometric else text).split(":"))
    except ValueError:
        first = last = count = math.nan
    if not (math.isfinite(last - first) and count.is_integer() and 2 <= count <= MAX_RUNS):
        raise InputError(f"a range of {name} is FIRST:LAST:COUNT, with 2 or more values, not {text!r}")
    if geometric and min(first, last) <= 0:
        raise InputError(f"a log range of {name} must lie above 0, unlike {text!r}")
    values = np.geomspace(first, last, int(count)) if geometric else np.linspace(first, last, int(count))
    return [f"{round(value) if name == 'birds' else value:.12g}" for value in values]  # 0.3, not 0.30…04
