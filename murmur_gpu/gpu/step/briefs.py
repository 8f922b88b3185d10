"""How passes get their replica's `Brief`: `load_brief(replica)`, after `publish_brief(replica, brief)`.

They read a copy that they cannot write, and not the `Flock` record. On a card, threads can then share the
registers that hold it, which about halves those that steering takes. A software adapter reads storage
buffers a word and a lane at a time, so there the copy is in two textures: `settings`, which the host
writes, and `news`, which holds everything after the parameters.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from murmur_gpu.gpu.runtime.shader import Source
from murmur_gpu.gpu.runtime.table import ROW_BYTES

_SCALARS = {"f": "f32", "u": "u32", "i": "i32"}


def brief_rows(brief: np.dtype[Any]) -> dict[str, int]:
    """A replica's rows in each texture."""
    settings = brief["params"].itemsize // ROW_BYTES
    return {"settings": settings, "news": brief.itemsize // ROW_BYTES - settings}


def brief_imports(brief: np.dtype[Any], textured: bool) -> dict[str, Source]:
    news = [name for name in brief.names or () if name != "params"]
    publish = ["fn publish_brief(index: u32, brief: Brief) {"]
    publish += [f"flocks[index].brief.{name} = brief.{name};" for name in news]
    if not textured:
        load = [
            "@bind var<storage, read> briefs: array<Brief>;",
            "fn load_brief(index: u32) -> Brief { return briefs[index]; }",
        ]
        publish.insert(0, "@bind var<storage, read_write> briefs: array<Brief>;")
        publish += [f"briefs[index].{name} = brief.{name};" for name in news]
    else:
        counts, words = brief_rows(brief), list(_words(brief, "brief", 0))
        rows = [
            (name, f"index * {count}u + {row}u") for name, count in counts.items() for row in range(count)
        ]
        load = [
            *(f"#import read/{name}" for name in counts),
            "fn load_brief(index: u32) -> Brief {",
            *(f"let row_{row} = load_{name}({place});" for row, (name, place) in enumerate(rows)),
            "var brief: Brief;",
            *(f"{path} = bitcast<{kind}>(row_{word // 4}[{word % 4}]);" for path, kind, word in words),
            "return brief; }",
        ]
        bits = {word: f"bitcast<u32>({path})" for path, _, word in words}
        publish.insert(0, "#import write/news")
        for row in range(counts["settings"], len(rows)):
            packed = ", ".join(bits.get(4 * row + column, "0u") for column in range(4))
            publish.append(f"store_news({rows[row][1]}, vec4u({packed}));")
    texts = {"brief/load": load, "brief/publish": [*publish, "}"]}
    return {name: Source(f"<{name}>", "\n".join(lines)) for name, lines in texts.items()}


def _words(dtype: np.dtype[Any], path: str, offset: int) -> Iterator[tuple[str, str, int]]:
    """The WGSL path, type and word index of every scalar in a struct."""
    if dtype.fields:
        for name, (member, start, *_) in dtype.fields.items():
            yield from _words(member, f"{path}.{name}", offset + start)
    elif dtype.shape:
        for index in range(dtype.shape[0]):
            yield from _words(dtype.base, f"{path}[{index}]", offset + dtype.base.itemsize * index)
    else:
        yield path, _SCALARS[dtype.kind], offset // 4
