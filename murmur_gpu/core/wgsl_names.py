"""Which names users may give to what becomes a member of a WGSL struct, and what is code in their WGSL."""

import keyword
import re

from murmur_gpu.errors import InputError

# The lower-case keywords and reserved words of the WGSL standard.
_RESERVED = """
    abstract active alias alignas alignof as asm asm_fragment async attribute auto await become binding_array
    break case cast catch class co_await co_return co_yield coherent column_major common compile
    compile_fragment concept const const_assert const_cast consteval constexpr constinit continue continuing
    crate debugger decltype default delete demote demote_to_helper diagnostic discard do dynamic_cast else
    enable enum explicit export extends extern external fallthrough false filter final finally fn for friend
    from fxgroup get goto groupshared highp if impl implements import inline instanceof interface layout let
    loop lowp macro macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept
    noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator override package
    packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
    readonly ref regardless register reinterpret_cast require requires resource restrict return self set
    shared sizeof smooth snorm static static_assert static_cast std struct subroutine super switch target
    template this thread_local throw trait true try type typedef typeid typename typeof union unless unorm
    unsafe unsized use using var varying virtual volatile wgsl where while with writeonly yield
"""


def check_spelling(kind: str, name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"{kind} must be lower-case letters, digits and _, a letter first, not {name!r}")
    return name


def check_name(kind: str, name: object) -> None:
    if keyword.iskeyword(check_spelling(kind, name)):
        raise InputError(f"{kind} cannot be {name!r}, a word that Python reserves; try '{name}_value'")
    if name in _RESERVED.split():
        raise InputError(f"{kind} cannot be {name!r}, a word that WGSL reserves; try '{name}_value'")


def without_comments(code: str) -> str:
    """Every line keeps its number."""
    return re.sub(
        r"//[^\n]*|/\*.*?\*/", lambda found: " " + "\n" * found[0].count("\n"), code, flags=re.DOTALL
    )
