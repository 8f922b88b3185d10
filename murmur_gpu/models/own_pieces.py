"""Adding users' rules to a model: their names are checked and their WGSL is read."""

import dataclasses
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from murmur_gpu.core.params import Piece
from murmur_gpu.core.resources import WGSL
from murmur_gpu.core.wgsl_names import check_name
from murmur_gpu.errors import InputError
from murmur_gpu.models.model import Model, OwnCode
from murmur_gpu.physics.contract import Rule

MAX_CODE_BYTES = 1 << 18
# Names that a scene file's top level, or the GPU's record of the parameters, already uses.
_KEPT_SECTIONS = ("birds", "clock", "dt", "pieces", "preset", "rules", "seed", "setting")


def with_own_rules(model: Model, rules: Sequence[Rule]) -> Model:
    for rule in listed_rules(rules):
        taken = sorted({piece.section for piece in model.pieces if piece.section} | set(_KEPT_SECTIONS))
        if rule.section in taken:
            raise InputError(
                f"a rule cannot have the section {rule.section!r}; in use are {', '.join(taken)}"
            )
        for field in rule.declared():
            check_parameter_name(rule.section, field)
        for name in rule.derived(model.clock.dt):
            check_name(f"a constant that {rule.section} derives", name)
        model = dataclasses.replace(
            model, rules=(*model.rules, rule), own_code=(*model.own_code, _code(rule))
        )
    return model


def listed_rules(rules: Sequence[Rule]) -> list[Rule]:
    """The `rules` argument, once it is known to hold rules that have sections."""
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        raise InputError(f"rules must be a list of rules, such as [MyRule()], not {rules!r}")
    listed = list(rules)
    for rule in listed:
        if not isinstance(rule, Rule):
            raise InputError(
                f"rules must hold instances of murmur_gpu.rules.Rule, such as MyRule(), not {rule!r}"
            )
        name = type(rule).__name__
        if any(isinstance(value, dataclasses.Field) for value in vars(type(rule)).values()):
            raise InputError(f"the class {name} needs the decorator @dataclass(frozen=True)")
        check_name(f"{name}.section", getattr(rule, "section", None))
    return listed


def check_parameter_name(section: str, name: object) -> None:
    check_name(f"the name of a parameter of {section}", name)
    if name == "section" or hasattr(Rule, str(name)):
        raise InputError(f"{section} cannot have a parameter {name!r}, since every rule has that attribute")


def has_twin(rule: Rule) -> bool:
    """Whether the rule has a numpy form."""
    return any(
        getattr(type(rule), name) is not getattr(Rule, name) for name in ("steer", "revise", "confine")
    )


def derives_constants(rule: Rule) -> bool:
    """Such a rule needs its Python class even on the GPU, so no file can stand for it."""
    return type(rule).derived is not Piece.derived


def is_code(wgsl: object) -> bool:
    """Whether a rule's `wgsl` is the code itself and not a file's name."""
    return isinstance(wgsl, str) and "{" in wgsl and not wgsl.endswith(".wgsl")


def _code(rule: Rule) -> OwnCode:
    wgsl = getattr(rule, "wgsl", None)
    if is_code(wgsl):
        return OwnCode(rule.section, f"<wgsl of {rule.section}>", str(wgsl))
    if isinstance(wgsl, str) and type(rule).__module__.startswith("murmur_gpu.physics."):
        wgsl = WGSL / f"{wgsl}.wgsl"  # a built-in rule, lent to another model
    if not isinstance(wgsl, str | os.PathLike) or Path(wgsl).suffix.lower() != ".wgsl":
        raise InputError(
            f"the wgsl of the rule {rule.section} must name a .wgsl file or be code, not {wgsl!r}"
        )
    path = (_home(rule) / Path(wgsl).expanduser()).absolute()
    if not path.is_file():
        raise InputError(f"the rule {rule.section} has its WGSL in {path}, and there is no such file")
    if path.stat().st_size > MAX_CODE_BYTES:
        raise InputError(f"{path} is too long: a rule's WGSL may be at most {MAX_CODE_BYTES:,} bytes")
    try:
        return OwnCode(rule.section, str(path), path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as WGSL must be") from None


def _home(rule: Rule) -> Path:
    """The folder of the Python file that names the WGSL; in a notebook, the current one."""
    owner = next(kind for kind in (*type(rule).__mro__, rule) if "wgsl" in vars(kind))
    file = getattr(sys.modules.get(owner.__module__), "__file__", None)
    return Path(file).parent if file else Path()
