"""A piece's WGSL, checked against the contract and given a namespace of its own."""

import functools
import re
from dataclasses import dataclass

from murmur_gpu.errors import ShaderError
from murmur_gpu.gpu.runtime.shader import Source, qualified
from murmur_gpu.physics.contract import Motion, Predator

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DECLARATION = re.compile(r"[{}]|\b(?:fn|const|struct|alias|override|var(?:\s*<[^>]*>)?)\s+(\w+)")
_SIGNATURE = r"\bfn\s+{name}\s*\(([^)]*)\)\s*(?:->([^{{]*))?"
_STRUCT_BODY = re.compile(r"\bstruct\s+\w+\s*\{[^}]*\}")
_LONG_TYPE = re.compile(r"(vec\d|mat\dx\d)<([fiu])32>")
_BEYOND_CONTRACT = re.compile(r"@(bind|group|binding|compute|vertex|fragment)\b")
# By function: the section of the piece that has it, and what a rule can do instead.
_OTHER_ROLES = {
    "fly": (
        Motion.section,
        "it belongs to the model's motion law; a rule moves birds through fn steer, fn revise or fn confine",
    ),
    "hunt": (
        Predator.section,
        "it belongs to the model's predator; a rule can limit its flight in fn confine",
    ),
}


@dataclass(frozen=True)
class PieceCode:
    source: Source  # every name that it declares, and `Params`, is `qualified`
    functions: frozenset[str]  # those of the contract that it has
    total_type: str | None  # what `pair` returns


@functools.lru_cache(maxsize=256)
def piece_code(section: str, source: Source) -> PieceCode:
    # Blanking comments keeps every line's number.
    bare = Source(source.name, _COMMENT.sub(lambda found: " " + "\n" * found[0].count("\n"), source.text))
    if found := _BEYOND_CONTRACT.search(bare.text):
        raise _error(
            bare, found.start(), f"a rule has no buffers or entry points, so {found[0]} cannot be used"
        )
    names = _declared_names(bare)
    _check_roles(section, bare, names)
    total_type = _total_type(bare) if "pair" in names else None
    summed = {"me": "Bird"} | ({"total": total_type} if total_type else {})
    contract = {
        "pair": ({"me": "Bird", "other": "Neighbour"}, total_type),
        "steer": (summed, "vec3f"),
        "roll": (summed, "f32"),
        "revise": ({"me": "Bird", "steering": "vec3f"}, "vec3f"),
        "confine": ({"pose": "Pose"}, "Pose"),
        "fly": ({"me": "Bird", "steering": "vec3f"}, "Move"),
    }
    functions = frozenset(contract.keys() & names)
    for name in sorted(functions):
        arguments, result = contract[name]
        start, *signature = _signature(bare, name)
        if signature != [["Params", *arguments.values()], result]:
            listed = ", ".join(f"{argument}: {kind}" for argument, kind in arguments.items())
            raise _error(bare, start, f"this must be fn {name}(p: Params, {listed}) -> {result}")
    if not functions - {"pair", "roll"} or ("pair" in functions and "steer" not in functions):
        raise _error(bare, 0, "a rule needs fn steer, fn revise or fn confine, and fn pair needs fn steer")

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

    return PieceCode(Source(source.name, renamed(bare.text)), functions, total_type)


def _check_roles(section: str, source: Source, names: set[str]) -> None:
    """The engine would never call a function that is another kind of piece's, so the file itself must."""
    for name, (owner, advice) in _OTHER_ROLES.items():
        uses = list(re.finditer(rf"(?<![.\w]){name}\s*\(", source.text))
        if name in names and section != owner and len(uses) == 1:
            raise _error(source, uses[0].start(), f"fn {name} is never called in a rule: {advice}")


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


def _total_type(source: Source) -> str:
    start, _, result = _signature(source, "pair")
    if not re.fullmatch(r"[fiu]32|vec\d[fiu]|mat\dx\df", result):
        raise _error(source, start, "fn pair must return a number, vector or matrix, which can be added up")
    return result


def _signature(source: Source, name: str) -> tuple[int, list[str], str]:
    """Where the function begins, its arguments' types and its result's."""
    found = re.search(_SIGNATURE.format(name=name), source.text)
    if not found:
        raise _error(source, source.text.find(name), f"{name} must be a function")
    arguments, result = (_LONG_TYPE.sub(r"\1\2", "".join((part or "").split())) for part in found.groups())
    return found.start(), [each.partition(":")[2] for each in arguments.split(",") if each], result


def _error(source: Source, offset: int, reason: str) -> ShaderError:
    line = source.text.count("\n", 0, offset) + 1
    return ShaderError(f"{source.name}:{line}: {reason}")
