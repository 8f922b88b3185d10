"""Joining WGSL files into one module.

Two things are added to the language. A line `#import lib/random` brings in wgsl/lib/random.wgsl, once;
`provided` can supply such a name with another file or with generated text, which is how variants are
chosen. `@bind` before a `var` stands for the next free binding of group 0, and `bind_group` fills it by
the variable's name.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass

import wgpu

from murmur_gpu.core.resources import WGSL
from murmur_gpu.errors import ShaderError
from murmur_gpu.gpu.runtime.dispatch import GROUP_INDEX

_IMPORT = re.compile(r"#import\s+(\S+)")
_BIND = re.compile(r"@bind\s+var(?:<([^>]*)>)?\s+(\w+)\s*:\s*([^;]+);")


@dataclass(frozen=True)
class Source:
    """WGSL text, and the name by which errors cite it."""

    name: str
    text: str


@dataclass(frozen=True)
class Variable:
    """A `@bind` declaration."""

    name: str
    address_space: str
    type: str


@dataclass(frozen=True)
class Shader:
    """A whole module, its `@bind` variables in binding order, and the (file, line) of each of its lines."""

    name: str
    code: str
    variables: tuple[Variable, ...]
    origins: tuple[tuple[str, int], ...]

    def includes(self, stem: str) -> bool:
        return read_source(stem).name in dict(self.origins)


Provided = Mapping[str, str | Source]


def qualified(section: str, name: str) -> str:
    """What a piece's own `name` becomes in a module. Sections are in lower case, so no two can clash."""
    return f"In_{section}_Own_{name}"


@functools.cache
def read_source(stem: str) -> Source:
    """The file wgsl/`stem`.wgsl."""
    return Source(f"wgsl/{stem}.wgsl", (WGSL / f"{stem}.wgsl").read_text(encoding="utf-8"))


def compose(stem: str, provided: Provided | None = None) -> Shader:
    """The module that `stem` and everything it imports make up."""
    provided = {"lib/dispatch": Source("<lib/dispatch>", GROUP_INDEX), **(provided or {})}
    lines: list[str] = []
    origins: list[tuple[str, int]] = []
    variables: list[Variable] = []
    seen = {stem}
    pending = [stem]
    while pending:
        name = pending.pop()
        choice = provided.get(name, name)
        source = choice if isinstance(choice, Source) else read_source(choice)
        for number, line in enumerate(source.text.split("\n"), start=1):
            if imported := _IMPORT.match(line):
                wanted = imported[1]
                if wanted not in provided and not (WGSL / f"{wanted}.wgsl").is_file():
                    raise ShaderError(f"{source.name}:{number}: nothing to import under the name {wanted!r}")
                if wanted not in seen:
                    seen.add(wanted)
                    pending.append(wanted)
                continue
            if bound := _BIND.match(line):
                line = line.replace("@bind", f"@group(0) @binding({len(variables)})", 1)
                variables.append(Variable(bound[2], (bound[1] or "").replace(" ", ""), bound[3].strip()))
            lines.append(line)
            origins.append((source.name, number))
    return Shader(stem, "\n".join(lines), tuple(variables), tuple(origins))


def compile_module(device: wgpu.GPUDevice, shader: Shader) -> wgpu.GPUShaderModule:
    """Compile `shader`. An error cites the file and line that the faulty text came from."""
    try:
        return device.create_shader_module(label=shader.name, code=shader.code)
    except wgpu.GPUError as error:
        report = re.sub(qualified("[a-z0-9_]+", ""), "", str(error))
        place = re.search(r"┌─ [^\n]*?:(\d+):\d+", report)
        if not place:
            raise ShaderError(f"{shader.name}: {report}") from None
        # A type error is placed at its function, and then the expression is underlined.
        underlined = re.findall(r"^\s*(\d+) │(?! ╭)[^\n]*\n\s*│[ │]*\^", report, flags=re.MULTILINE)
        number = underlined[-1] if underlined and "naga::" in report else place[1]
        file, line = shader.origins[min(int(number), len(shader.origins)) - 1]
        reason = re.search(r"error: ([^\n]+)", report)
        notes = re.findall(r"^\s*= ([^\n]+)", report, flags=re.MULTILINE)
        causes = ([reason[1]] if reason else []) + notes
        raise ShaderError(f"{file}:{line}: {'; '.join(causes) or report}") from None
