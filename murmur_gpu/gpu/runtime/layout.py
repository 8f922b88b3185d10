"""Declaring once what Python and WGSL share: a struct with the numpy dtype of its bytes, or a constant."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# WGSL type: numpy type, alignment in bytes
_TYPES: dict[str, tuple[Any, int]] = {
    "f32": (np.float32, 4),
    "u32": (np.uint32, 4),
    "Counter": (np.uint32, 4),  # each shader aliases it to atomic<u32>, or to u32 if it only reads
    "Tally": (np.uint32, 4),  # likewise, for a record that some passes change and others read
    "vec2f": ((np.float32, 2), 8),
    "vec4f": ((np.float32, 4), 16),
    "vec3f": ((np.float32, 3), 16),
    "vec3i": ((np.int32, 3), 16),
}


class Struct:
    """A field's type is a name from `_TYPES`, a `Struct`, (either of those, length), or a length of u32."""

    def __init__(
        self, name: str, fields: Mapping[str, "str | Struct | tuple[str | Struct, int] | int"]
    ) -> None:
        self.name = name
        self.alignment = 4
        self.declarations: dict[str, str] = {}  # by struct name, the nested ones included
        members, formats, offsets, end = [], [], [], 0
        numpy_type: Any
        for field, kind in fields.items():
            kind = ("u32", kind) if isinstance(kind, int) else kind
            element, length = kind if isinstance(kind, tuple) else (kind, None)
            if isinstance(element, Struct):
                self.declarations |= element.declarations
                wgsl, numpy_type, alignment = element.name, element.dtype, element.alignment
            else:
                wgsl, (numpy_type, alignment) = element, _TYPES[element]
            if length is not None:
                assert np.dtype(numpy_type).itemsize % alignment == 0, f"WGSL pads an array of {wgsl}"
                wgsl, numpy_type = f"array<{wgsl}, {length}>", (numpy_type, (length,))
            members.append(f"    {field}: {wgsl},\n")
            formats.append(np.dtype(numpy_type))
            offsets.append(_round_up(end, alignment))
            end = offsets[-1] + formats[-1].itemsize
            self.alignment = max(self.alignment, alignment)
        self.declarations[name] = f"struct {name} {{\n{''.join(members)}}}\n"
        self.size = _round_up(end, self.alignment)  # bytes
        self.dtype: np.dtype[Any] = np.dtype(
            {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": self.size}
        )

    def record(self, **values: Any) -> NDArray[Any]:
        """One record, with zero in the fields that are left out."""
        record = np.zeros((), self.dtype)
        for field, value in values.items():
            record[field] = value
        return record

    @property
    def wgsl(self) -> str:
        return "".join(self.declarations.values())


def declared(names: Mapping[str, object], *structs: Struct) -> str:
    """WGSL for `structs`, and for each `Struct`, bool, u32, float and tuple of floats among `names`."""
    lines = {name: text for struct in structs for name, text in struct.declarations.items()}
    for name, value in names.items():
        if isinstance(value, Struct):
            lines |= value.declarations
        elif isinstance(value, bool):
            lines[name] = f"const {name} = {str(value).lower()};\n"
        elif isinstance(value, int | float):
            lines[name] = f"const {name} = {value}{'u' * isinstance(value, int)};\n"
        elif isinstance(value, tuple) and all(isinstance(part, float) for part in value):
            lines[name] = f"const {name} = vec{len(value)}f{value};\n"
    return "".join(lines.values())


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple
