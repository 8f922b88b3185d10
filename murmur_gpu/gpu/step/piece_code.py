"""A piece's WGSL, checked against the contract and given a namespace of its own."""

import functools
import re
from dataclasses import dataclass

from murmur_gpu.core.wgsl_names import without_comments
from murmur_gpu.errors import ShaderError
from murmur_gpu.gpu.runtime.shader import Source, qualified
from murmur_gpu.gpu.step.shader_key import Members
from murmur_gpu.physics.contract import Motion, Predator, Start

_DECLARATION = re.compile(r"[{}]|\b(?:fn|const|struct|alias|override|var(?:\s*<[^>]*>)?)\s+(\w+)")
_SIGNATURE = r"\bfn\s+{name}\s*\(([^)]*)\)\s*(?:->([^{{]*))?"
_STRUCT_BODY = re.compile(r"\bstruct\s+\w+\s*\{[^}]*\}")
_LONG_TYPE = re.compile(r"(vec\d|mat\dx\d)<([fiu])32>")
_BEYOND_CONTRACT = re.compile(r"@(bind|group|binding|compute|vertex|fragment)\b")
_SUMMABLE = re.compile(r"[fiu]32|vec\d[fiu]|mat\dx\df")
_RULE, _MOTION, _START, _PREDATOR = "a rule", "a motion law", "a start", "a predator"
_ROLES = {Motion.section: _MOTION, Start.section: _START, Predator.section: _PREDATOR}
# By function: the kinds of piece that have it, and what to tell any other.
_OWNERS = dict.fromkeys(
    ("pair", "steer", "revise", "confine"), ((_RULE, _PREDATOR), "it belongs to a rule")
) | {
    "fly": (
        (_MOTION,),
        "it belongs to the model's motion law; a rule moves birds through fn steer, fn revise or fn confine",
    ),
    "hunt": ((_PREDATOR,), "it belongs to the model's predator; a rule can limit its flight in fn confine"),
    "place": ((_START,), "it belongs to the model's start"),
}

_Contract = dict[
    str, tuple[dict[str, str], str | None]
]  # by function: its arguments after `p`, and its result


@dataclass(frozen=True)
class PieceCode:
    source: Source  # every name that it declares, and `Params`, is `qualified`
    functions: frozenset[str]  # those of the contract that it has
    total_type: str | None  # what `pair` returns
    sums: tuple[str, ...]  # the paths within that of what is added up


@functools.lru_cache(maxsize=256)
def piece_code(section: str, source: Source, fields: Members) -> PieceCode:
    """`fields` are those that the piece gives."""
    bare, role = Source(source.name, without_comments(source.text)), _ROLES.get(section, _RULE)
    if found := _BEYOND_CONTRACT.search(bare.text):
        raise _error(
            bare, found.start(), f"{role} has no buffers or entry points, so {found[0]} cannot be used"
        )
    names = _declared_names(bare)
    _check_roles(role, bare, names)
    total_type, sums = _total(bare) if "pair" in names and role in (_RULE, _PREDATOR) else (None, ())
    contract = _contract(role, total_type, fields)
    needed = {name for name, _ in fields} | contract.keys() & {"fly", "place"}
    functions = frozenset(contract.keys() & names | needed)
    for name in sorted(functions):
        arguments, result = contract[name]
        listed = ", ".join(f"{argument}: {kind}" for argument, kind in arguments.items())
        wanted = f"fn {name}(p: Params, {listed}) -> {result}"
        if name not in names:
            raise _error(bare, 0, f"{wanted} is missing")
        start, *signature = _signature(bare, name)
        if signature != [["Params", *arguments.values()], result]:
            raise _error(bare, start, f"this must be {wanted}")
    if not functions - {"pair"} or ("pair" in functions and "steer" not in functions and not fields):
        raise _error(
            bare,
            0,
            "a rule needs fn steer, fn revise, fn confine or a function with the name of a declared field, "
            "and fn pair needs the first or the last",
        )

    def renamed(text: str) -> str:
        members = [found.span() for found in _STRUCT_BODY.finditer(text)]

        def name_for(found: re.Match[str]) -> str:
            is_member = found[2] and any(start < found.start() < end for start, end in members)
            return found[0] if is_member or not found[1] else qualified(section, found[0])

        return re.sub(
            rf"^#import.*|(?<![.\w])({'|'.join(names | {'Params'})})\b(\s*:)?",
            name_for,
            text,
            flags=re.MULTILINE,
        )

    return PieceCode(
        Source(source.name, renamed(bare.text)), functions, total_type and renamed(total_type), sums
    )


def _contract(role: str, total_type: str | None, fields: Members) -> _Contract:
    me = {"me": "Bird"}
    steered = me | {"steering": "vec3f"}
    contract: _Contract
    if role == _START:
        contract, for_fields = {"place": (me, "Placement")}, me
    elif role == _MOTION:
        contract, for_fields = {"fly": (steered, "Move")}, steered | {"moved": "Move"}
    else:
        for_fields = me | ({"total": total_type} if total_type else {})
        contract = {
            "pair": (me | {"other": "Neighbour"}, total_type),
            "steer": (for_fields, "vec3f"),
            "revise": (steered, "vec3f"),
            "confine": ({"pose": "Pose"}, "Pose"),
        }
    return contract | {name: (for_fields, kind) for name, kind in fields}


def _check_roles(role: str, source: Source, names: set[str]) -> None:
    """The engine would never call a function that is another kind of piece's, so the file itself must."""
    for name, (owners, advice) in _OWNERS.items():
        uses = list(re.finditer(rf"(?<![.\w]){name}\s*\(", source.text))
        if name in names and role not in owners and len(uses) == 1:
            raise _error(source, uses[0].start(), f"fn {name} is never called in {role}: {advice}")


def _declared_names(source: Source) -> set[str]:
    """The names declared outside all braces. An unfinished file would get the next one blamed."""
    names, open_braces = set(), []
    for found in _DECLARATION.finditer(source.text):
        if found[0] == "{":
            open_braces.append(found.start())
        elif found[0] == "}":
            if not open_braces:
                raise _error(source, found.start(), "this } closes nothing")
            open_braces.pop()
        elif not open_braces:
            names.add(found[1])
    if open_braces:
        raise _error(source, open_braces[-1], "this { is never closed")
    code = re.sub(r"(?m)^#import.*", "", source.text).rstrip()
    if code and code[-1] not in ";}":
        raise _error(source, len(source.text.rstrip()), "the file ends in the middle of a declaration")
    return names


def _total(source: Source) -> tuple[str, tuple[str, ...]]:
    start, _, result = _signature(source, "pair")
    sums = {"": result}
    if struct := re.search(rf"\bstruct\s+{re.escape(result)}\s*\{{([^}}]*)\}}", source.text):
        members = (each.partition(":") for each in _shortened(struct[1]).split(",") if each)
        sums = {f".{name}": kind for name, _, kind in members}
    if not all(map(_SUMMABLE.fullmatch, sums.values())):
        raise _error(
            source,
            start,
            "fn pair must return what can be added up: a number, vector or matrix, or a struct of them",
        )
    return result, tuple(sums)


def _shortened(types: str | None) -> str:
    return _LONG_TYPE.sub(r"\1\2", "".join((types or "").split()))


def _signature(source: Source, name: str) -> tuple[int, list[str], str]:
    """Where the function begins, its arguments' types and its result's."""
    found = re.search(_SIGNATURE.format(name=name), source.text)
    if not found:
        raise _error(source, source.text.find(name), f"{name} must be a function")
    arguments, result = map(_shortened, found.groups())
    return found.start(), [each.partition(":")[2] for each in arguments.split(",") if each], result


def _error(source: Source, offset: int, reason: str) -> ShaderError:
    line = source.text.count("\n", 0, offset) + 1
    return ShaderError(f"{source.name}:{line}: {reason}")
