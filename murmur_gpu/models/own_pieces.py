"""Users' pieces: their declarations are checked and their WGSL is read."""

import contextlib
import dataclasses
import functools
import inspect
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from murmur_gpu.core.fields import Field, Fields
from murmur_gpu.core.params import Piece
from murmur_gpu.core.resources import WGSL
from murmur_gpu.core.wgsl_names import check_name, without_comments
from murmur_gpu.errors import InputError, piece_title
from murmur_gpu.physics.contract import ROLL, Behaviour, Birds, Motion, Neighbours, Predator, Rule, Start

MAX_CODE_BYTES = 1 << 18
_BASES = (Rule, Motion, Start)
# A field is a member of a bird and a method of a piece.
_NOT_FIELDS = {
    *(name for kind in (Birds, Neighbours) for name in (*dir(kind), *kind.__annotations__)),
    *(name for kind in (Predator, Motion, Start) for name in dir(kind) if name not in kind.declared()),
} - {ROLL}


@dataclasses.dataclass(frozen=True)
class OwnCode:
    """The WGSL of a user's piece as it was when added, so that an edit cannot change a run midway."""

    section: str
    name: str  # by which errors cite it
    text: str  # empty for a start that has none
    origin: str = dataclasses.field(compare=False)  # tells its piece from another of the same section

    @functools.cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(re.findall(r"\bfn\s+(\w+)", without_comments(self.text)))


def own_code(pieces: Iterable[Behaviour], known: Iterable[OwnCode], dt: float) -> tuple[OwnCode, ...]:
    """For each piece that brings its own. Only what is not `known` is read."""
    by_origin, codes = {code.origin: code for code in known}, []
    for piece in (it for it in pieces if not _is_built_in(type(it))):
        _check_declaration(piece)
        if isinstance(piece, Start) or not _is_built_in(_wgsl_owner(type(piece))):
            origin = f"{piece.section} {type(piece).__name__} {getattr(piece, 'wgsl', '')}"
            codes.append(by_origin.get(origin) or _read(piece, origin, dt))
    return tuple(codes)


def listed_pieces(pieces: object, kinds: tuple[type[Behaviour], ...] = _BASES) -> list[Any]:
    """The `rules` argument, once it is known to hold sound pieces."""
    if isinstance(pieces, str) or not isinstance(pieces, Iterable):
        raise InputError(f"rules must be a list of rules, such as [MyRule()], not {pieces!r}")
    listed = list(pieces)
    for piece in listed:
        if not isinstance(piece, kinds):
            raise InputError(
                f"rules must hold instances of murmur_gpu.rules.Rule, such as MyRule(), not {piece!r}"
            )
        _check_declaration(piece)
    return listed


def declared_fields(kind: type[Behaviour]) -> Fields:
    if not isinstance(kind.fields, Mapping):
        raise InputError(
            f'fields must be a mapping, such as {{"energy": Field(1.0, "J")}}, not {kind.fields!r}'
        )
    for name in kind.fields:
        check_name("the name of a field", name)
        if name in _NOT_FIELDS:
            raise InputError(f"a field cannot be named {name!r}, since birds or pieces have that already")
    fields = {name: it if isinstance(it, Field) else Field(it) for name, it in kind.fields.items()}
    if ROLL in fields and fields[ROLL].shape:
        raise InputError(f"the field {ROLL} is a number")
    return fields


def check_parameter_name(base: type[Behaviour], section: str, name: object) -> None:
    check_name(f"the name of a parameter of {section}", name)
    if name in ("section", "wgsl") or hasattr(base, str(name)):
        raise InputError(
            f"{section} cannot have a parameter {name!r}, since every such piece has that attribute"
        )


def has_method(piece: Behaviour | type[Behaviour], name: str) -> bool:
    """Whether the piece has a numpy form of this function, beyond the contract's own."""
    method = getattr(piece if isinstance(piece, type) else type(piece), name, None)
    return callable(method) and not any(method is getattr(base, name, None) for base in _BASES)


def derives_constants(piece: Piece) -> bool:
    """Such a piece needs its Python class even on the GPU, so no file can stand for it."""
    return type(piece).derived is not Piece.derived


def is_code(wgsl: object) -> bool:
    """Whether a piece's `wgsl` is the code itself and not a file's name."""
    return isinstance(wgsl, str) and "{" in wgsl and not wgsl.endswith(".wgsl")


@contextlib.contextmanager
def citing(source: Any) -> Iterator[None]:
    """An InputError gains the file and line of this class or function, if it was written in a file."""
    try:
        yield
    except InputError as error:
        try:
            place = f"{inspect.getsourcefile(source)}:{inspect.getsourcelines(source)[1]}: "
        except (OSError, TypeError):
            place = ""
        raise InputError(f"{place}{error}") from None


def _is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("murmur_gpu.physics.")


def _wgsl_owner(kind: type) -> type:
    """The class that names the WGSL."""
    return next((base for base in kind.__mro__ if "wgsl" in vars(base)), kind)


def _check_declaration(piece: Behaviour) -> None:
    kind: type = type(piece)
    _check_class(kind)


@functools.lru_cache(maxsize=256)
def _check_class(kind: type[Behaviour]) -> None:
    base = next(it for it in _BASES if issubclass(kind, it))
    with citing(kind):
        if any(isinstance(value, dataclasses.Field) for value in vars(kind).values()):
            raise InputError(f"the class {kind.__name__} needs the decorator @dataclass(frozen=True)")
        check_name(f"{kind.__name__}.section", getattr(kind, "section", None))
        if base is not Rule and kind.section != base.section:
            raise InputError(f"leave out {kind.__name__}.section, which must be {base.section!r}")
        for name in kind.declared():
            check_parameter_name(base, kind.section, name)
        declared_fields(kind)


def _read(piece: Behaviour, origin: str, dt: float) -> OwnCode:
    section, wgsl = piece.section, getattr(piece, "wgsl", "")
    with citing(type(piece)):
        for name in piece.derived(dt):
            check_name(f"a constant that {section} derives", name)
        if is_code(wgsl) or (isinstance(piece, Start) and not wgsl):
            return OwnCode(section, f"<wgsl of {section}>", str(wgsl), origin)
        if isinstance(wgsl, str) and _is_built_in(_wgsl_owner(type(piece))):
            wgsl = WGSL / f"{wgsl}.wgsl"
        if not isinstance(wgsl, str | os.PathLike) or Path(wgsl).suffix.lower() != ".wgsl":
            raise InputError(
                f"the wgsl of {piece_title(section)} must name a .wgsl file or be code, not {wgsl!r}"
            )
        # In a notebook there is no Python file to count from, so it is the current folder.
        home = getattr(sys.modules.get(_wgsl_owner(type(piece)).__module__), "__file__", None)
        path = ((Path(home).parent if home else Path()) / Path(wgsl).expanduser()).absolute()
        if not path.is_file():
            raise InputError(f"{piece_title(section)} has its WGSL in {path}, and there is no such file")
    if path.stat().st_size > MAX_CODE_BYTES:
        raise InputError(f"{path} is too long: a piece's WGSL may be at most {MAX_CODE_BYTES:,} bytes")
    try:
        return OwnCode(section, str(path), path.read_text(encoding="utf-8-sig"), origin)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as WGSL must be") from None
