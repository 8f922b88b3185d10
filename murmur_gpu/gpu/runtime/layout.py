"""One field list gives both a WGSL struct and the numpy dtype with the same bytes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# WGSL type: numpy type, alignment in bytes
_TYPES: dict[str, tuple[Any, int]] = {
    "f32": (np.float32, 4),
    "u32": (np.uint32, 4),
    "Counter": (np.uint32, 4),  # each shader aliases it to atomic<u32>, or to u32 if it only reads
    "vec3f": ((np.float32, 3), 16),
    "vec3i": ((np.int32, 3), 16),
}


class Struct:
    """A field's type is a name from `_TYPES`, another `Struct`, a number of u32, or (`Struct`, number)."""

    def __init__(self, name: str, fields: Mapping[str, "str | int | Struct | tuple[Struct, int]"]) -> None:
        self.name = name
        self.alignment = 4
        self.declarations: dict[str, str] = {}  # by struct name, the nested ones included
        members, formats, offsets, end = [], [], [], 0
        numpy_type: Any
        for field, kind in fields.items():
            if isinstance(kind, Struct):
                self.declarations |= kind.declarations
                wgsl, (numpy_type, alignment) = kind.name, (kind.dtype, kind.alignment)
            elif isinstance(kind, tuple):
                element, count = kind
                self.declarations |= element.declarations
                wgsl = f"array<{element.name}, {count}>"
                numpy_type, alignment = (element.dtype, (count,)), element.alignment
            elif isinstance(kind, int):
                wgsl, (numpy_type, alignment) = f"array<u32, {kind}>", ((np.uint32, (kind,)), 4)
            else:
                wgsl, (numpy_type, alignment) = kind, _TYPES[kind]
            members.append(f"    {field}: {wgsl},\n")
            formats.append(np.dtype(numpy_type))
            offsets.append(_round_up(end, alignment))
            end = offsets[-1] + formats[-1].itemsize
            self.alignment = max(self.alignment, alignment)
        self.declarations[name] = f"struct {name} {{\n{''.join(members)}}}\n"
        size = _round_up(end, self.alignment)
        self.dtype: np.dtype[Any] = np.dtype(
            {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
        )

    @property
    def wgsl(self) -> str:
        return "".join(self.declarations.values())


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple
