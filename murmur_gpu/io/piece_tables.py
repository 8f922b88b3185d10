"""Users' rules as plain data, which is how scene files and checkpoints hold them. No Python is ever run."""

import dataclasses
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from murmur_gpu.core.params import Parameter, parameter
from murmur_gpu.core.wgsl_names import check_name
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.models.model import Model
from murmur_gpu.models.own_pieces import check_parameter_name, is_code
from murmur_gpu.physics.contract import Rule

_KEYS = ("default", "unit", "help", "limits", "slider", "choices", "whole", "scalar_fills")

_Arguments = tuple[tuple[str, Any], ...]  # of `parameter`
_Fields = tuple[tuple[str, type, _Arguments], ...]


def rule_tables(model: Model) -> dict[str, dict[str, Any]]:
    """For each user's rule, by section: its code under "wgsl", and a table for each parameter."""
    rules = {rule.section: rule for rule in model.rules}
    return {
        code.section: {"wgsl": code.text}
        | {name: _table_of(it) for name, it in rules[code.section].declared().items()}
        for code in model.own_code
        if code.section in rules
    }


def rules_from(tables: object, folder: Path) -> list[Rule]:
    """The rules that `tables` declares. The names of WGSL files count from `folder`."""
    return [_rule_from(section, table, folder) for section, table in _lower_keys("rules", tables).items()]


def _rule_from(section: str, table: object, folder: Path) -> Rule:
    check_name("the name of a rule", section)
    entries = _lower_keys(f"rules.{section}", table)
    wgsl = entries.pop("wgsl", None)
    if not isinstance(wgsl, str) or not (is_code(wgsl) or wgsl.lower().endswith(".wgsl")):
        raise InputError(
            f'rules.{section}.wgsl must name a WGSL file, as in wgsl = "{section}.wgsl", not {wgsl!r}'
        )
    fields = []
    for name, entry in entries.items():
        check_parameter_name(section, name)
        fields.append((name, *_field(f"rules.{section}.{name}", entry)))
    code = wgsl if is_code(wgsl) else folder.absolute() / Path(wgsl).expanduser()
    return _declared_rule(section, code, tuple(fields), {})


def _declared_rule(section: str, code: str | Path, fields: _Fields, values: dict[str, Any]) -> Rule:
    return _rule_class(section, code, fields)(**values)


@functools.lru_cache(maxsize=256)
def _rule_class(section: str, code: str | Path, fields: _Fields) -> type[Rule]:
    """No module holds such a class, so its rules pickle as their declaration."""
    namespace = {
        "section": section,
        "wgsl": code,
        "__reduce__": lambda rule: (_declared_rule, (section, code, fields, vars(rule))),
    }
    declared = [(name, kind, parameter(**dict(arguments))) for name, kind, arguments in fields]
    return dataclasses.make_dataclass(section, declared, bases=(Rule,), namespace=namespace, frozen=True)


def _table_of(declared: Parameter) -> dict[str, Any]:
    table = dataclasses.asdict(declared) | {"whole": isinstance(declared.default, int)}
    kept = {key: table[key] for key in _KEYS if table[key] or key == "default"}
    return {key: list(it) if isinstance(it, tuple) else it for key, it in kept.items()}


def _field(name: str, entry: object) -> tuple[type, _Arguments]:
    """The type and the declaration of a parameter that is given as a table, or as a bare default."""
    table: dict[str, Any] = _lower_keys(name, entry) if isinstance(entry, Mapping) else {"default": entry}
    for key, value in table.items():
        if key not in _KEYS:
            raise unknown_name(f"key of {name}", key, _KEYS)
        if key in ("limits", "slider") and not (
            _is_list(value, int, float) and len(value) == 2 and value[0] <= value[1]
        ):
            raise InputError(f"{name}.{key} must be two numbers, the lower first, not {value!r}")
        if key == "choices" and not _is_list(value, str):
            raise InputError(f"{name}.choices must be a list of words, not {value!r}")
        if key in ("unit", "help") and not isinstance(value, str):
            raise InputError(f"{name}.{key} must be text, not {value!r}")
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
