"""The names by which files know a model's pieces."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from murmur_gpu.core.params import Piece
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.models.model import Clock, Model
from murmur_gpu.models.own_rules import with_own_rules
from murmur_gpu.physics.catalogue import MOTIONS, PREDATORS, RULES, STARTS
from murmur_gpu.physics.contract import Rule
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.space import Space

# By their field of `Model`. A file need not name a piece that is "standard".
KINDS: dict[str, Mapping[str, type[Piece]]] = {
    "rules": RULES,
    "motion": MOTIONS,
    "predator": PREDATORS,
    "neighbours": {"standard": Neighbourhood},
    "space": {"standard": Space},
    "start": STARTS,
    "clock": {"standard": Clock},
}
OWN, PYTHON = "rules.", "python."  # before the section of a user's rule; before the name of any other class

_NAMES = {kind: name for kinds in KINDS.values() for name, kind in kinds.items()}
_SINGLES = [role for role in KINDS if role != "rules"]

PieceNames = dict[str, Any]  # a list of names under "rules", and one name under each other key of KINDS


def piece_names(model: Model) -> PieceNames:
    own = {code.section for code in model.own_code}

    def name_of(piece: Piece) -> str:
        unlisted = OWN + piece.section if piece.section in own else PYTHON + type(piece).__name__
        return _NAMES.get(type(piece), unlisted)

    singles = {role: name_of(getattr(model, role)) for role in _SINGLES}
    named = {role: name for role, name in singles.items() if name != "standard"}
    return {"rules": [name_of(rule) for rule in model.rules]} | named


def every_name(names: PieceNames) -> list[str]:
    return [*names["rules"], *(name for role, name in names.items() if role != "rules")]


def assembled_model(
    names: PieceNames,
    values: Mapping[str, object],
    own_rules: Sequence[Rule] = (),
    classes: Sequence[Piece] = (),
    base: Model | None = None,
) -> Model:
    """The model with the named pieces, and then any of `own_rules` that is not named.

    `classes` stand for the pieces that only Python can give. A parameter that `values` lacks is as in
    `base`, if that has the piece, or else at its default.
    """
    for role in names:
        if role not in KINDS:
            raise unknown_name("kind of piece", role, KINDS)
    if not isinstance(names.get("rules"), list):
        raise InputError(f"pieces.rules must be a list of rules' names, not {names.get('rules')!r}")
    own = {OWN + rule.section: rule for rule in own_rules}
    given = {PYTHON + type(piece).__name__: piece for piece in classes}
    usual = {type(piece): piece for piece in base.pieces} if base else {}

    def piece(role: str, name: str) -> Any:
        if name.startswith(PYTHON) and name not in given:
            kind = name.removeprefix(PYTHON)
            raise InputError(f"the piece {kind} is a class in Python, so pass it there: rules=[{kind}()]")
        if name not in given and name not in KINDS[role]:
            raise unknown_name(f"piece for {role}", name, [*KINDS[role], *(own if role == "rules" else ())])
        found = given.get(name) or usual.get(KINDS[role][name]) or KINDS[role][name]()
        fields = [field for field in found.declared() if found.dotted(field) in values]
        return replace(found, **{field: values[found.dotted(field)] for field in fields})

    listed = [str(name) for name in names["rules"]]
    fixed = tuple(piece("rules", name) for name in listed if name not in own)
    sections = [rule.section for rule in fixed]
    if twice := [section for section in sections if sections.count(section) > 1]:
        raise InputError(f"pieces.rules has two rules for {twice[0]}, and a model takes one")
    singles = {role: piece(role, str(names.get(role, "standard"))) for role in _SINGLES}
    model = with_own_rules(Model(fixed, **singles), own_rules)
    in_order = iter(fixed)
    named = [own[name] if name in own else next(in_order) for name in dict.fromkeys(listed)]
    others = [rule for name, rule in own.items() if name not in listed]
    return replace(model, rules=(*named, *others))
