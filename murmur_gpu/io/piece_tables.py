"""Users' pieces as plain data, which is how scene files and checkpoints hold them. No Python is ever run."""

import dataclasses
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from murmur_gpu.core.fields import Field, Fields
from murmur_gpu.core.params import Parameter, parameter
from murmur_gpu.core.wgsl_names import check_name
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.models.model import Model
from murmur_gpu.models.own_pieces import check_parameter_name, declared_fields, is_code
from murmur_gpu.physics.contract import Behaviour, Motion, Rule, Start

SINGLE_PIECES: dict[str, type[Behaviour]] = {Motion.section: Motion, Start.section: Start}
_KEYS = ("default", "unit", "help", "limits", "slider", "choices", "whole", "scalar_fills")

_Arguments = tuple[tuple[str, Any], ...]  # of `parameter`
# A section, WGSL, parameters and fields.
_Declaration = tuple[str, str | Path, tuple[tuple[str, type, _Arguments], ...], tuple[tuple[str, Field], ...]]


def piece_tables(model: Model) -> dict[str, dict[str, Any]]:
    """For each user's piece, by section: its "wgsl", a table for each parameter, and its "fields"."""
    pieces = {piece.section: piece for piece in (*model.rules, model.motion, model.start)}
    tables = {}
    for code in (it for it in model.own_code if it.section in pieces):
        piece = pieces[code.section]
        tables[code.section] = {"wgsl": code.text} | {
            name: _table_of(it) for name, it in piece.declared().items()
        }
        if piece.fields:
            tables[code.section]["fields"] = field_tables(declared_fields(type(piece)))
    return tables


def field_tables(fields: Fields) -> dict[str, dict[str, Any]]:
    return {name: vars(it) | {"default": np.array(it.default).tolist()} for name, it in fields.items()}


def pieces_from(tables: object, folder: Path) -> list[Behaviour]:
    """The pieces that `tables` declares, by section. The names of WGSL files count from `folder`."""
    return [_piece_from(section, table, folder) for section, table in _lower_keys("rules", tables).items()]


def _piece_from(section: str, table: object, folder: Path) -> Behaviour:
    check_name("the name of a rule", section)
    title = section if section in SINGLE_PIECES else f"rules.{section}"
    entries = _lower_keys(title, table)
    wgsl = entries.pop("wgsl", None)
    is_given = is_code(wgsl) or (wgsl == "" and section == Start.section)
    if not isinstance(wgsl, str) or not (is_given or wgsl.lower().endswith(".wgsl")):
        raise InputError(f'{title}.wgsl must name a WGSL file, as in wgsl = "{section}.wgsl", not {wgsl!r}')
    declared = _lower_keys(f"{title}.fields", entries.pop("fields", {}))
    fields = tuple((name, _field(f"{title}.fields.{name}", entry)) for name, entry in declared.items())
    parameters = []
    for name, entry in entries.items():
        check_parameter_name(SINGLE_PIECES.get(section, Rule), section, name)
        parameters.append((name, *_parameter(f"{title}.{name}", entry)))
    code = wgsl if is_given else folder.absolute() / Path(wgsl).expanduser()
    return _declared_piece((section, code, tuple(parameters), fields), {})


def _declared_piece(declaration: _Declaration, values: dict[str, Any]) -> Behaviour:
    return _piece_class(declaration)(**values)


@functools.lru_cache(maxsize=256)
def _piece_class(declaration: _Declaration) -> type[Behaviour]:
    """No module holds such a class, so its pieces pickle as their declaration."""
    section, code, parameters, fields = declaration
    namespace = {
        "section": section,
        "wgsl": code,
        "fields": dict(fields),
        "__reduce__": lambda piece: (_declared_piece, (declaration, vars(piece))),
    }
    declared = [(name, kind, parameter(**dict(arguments))) for name, kind, arguments in parameters]
    base = SINGLE_PIECES.get(section, Rule)
    return dataclasses.make_dataclass(section, declared, bases=(base,), namespace=namespace, frozen=True)


def _field(name: str, entry: object) -> Field:
    table = _checked_table(name, entry, ("default", "unit", "help"))
    try:
        return Field(**table)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _table_of(declared: Parameter) -> dict[str, Any]:
    table = dataclasses.asdict(declared) | {"whole": isinstance(declared.default, int)}
    kept = {key: table[key] for key in _KEYS if table[key] or key == "default"}
    return {key: list(it) if isinstance(it, tuple) else it for key, it in kept.items()}


def _checked_table(name: str, entry: object, keys: tuple[str, ...]) -> dict[str, Any]:
    """A declaration is a table, or a bare default."""
    table: dict[str, Any] = _lower_keys(name, entry) if isinstance(entry, Mapping) else {"default": entry}
    for key, value in table.items():
        if key not in keys:
            raise unknown_name(f"key of {name}", key, keys)
        if key in ("limits", "slider") and not (
            _is_list(value, int, float) and len(value) == 2 and value[0] <= value[1]
        ):
            raise InputError(f"{name}.{key} must be two numbers, the lower first, not {value!r}")
        if key == "choices" and not _is_list(value, str):
            raise InputError(f"{name}.choices must be a list of words, not {value!r}")
        if key in ("unit", "help") and not isinstance(value, str):
            raise InputError(f"{name}.{key} must be text, not {value!r}")
    return table


def _parameter(name: str, entry: object) -> tuple[type, _Arguments]:
    """Its type and its declaration."""
    table = _checked_table(name, entry, _KEYS)
    default = table.get("default")
    if not (type(default) in (int, float, str) or _is_list(default, int, float)):
        raise InputError(f"{name} needs a default that is a number, a vector or one of its choices")
    whole = table.pop("whole", False)
    table["scalar_fills"] = bool(table.get("scalar_fills"))
    if whole and not isinstance(default, int):
        raise InputError(f"{name} is whole, so its default cannot be {default!r}")
    arguments = tuple((key, tuple(it) if isinstance(it, list) else it) for key, it in table.items())
    return int if whole else float, arguments


def _is_list(value: Any, *kinds: type) -> bool:
    return isinstance(value, list) and all(type(item) in kinds for item in value)


def _lower_keys(name: str, table: object) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError(f"{name} must be a table, not {table!r}")
    lowered = {str(key).lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError(f"{name} gives a name twice")
    return lowered
