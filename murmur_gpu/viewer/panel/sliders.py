"""A control for each parameter, made from its declaration."""

from collections.abc import Iterator
from dataclasses import replace

from imgui_bundle import imgui

from murmur_gpu.core.params import Parameter, Value
from murmur_gpu.models.model import Model
from murmur_gpu.viewer.panel.widgets import choice, explain, legible

_ORDERS_FOR_LOG = 100  # a slider whose ends are this many times apart is logarithmic


class Sliders:
    def __init__(self) -> None:
        self._draft: dict[str, Value] = {}  # of a slider that is held, and too costly to apply until let go

    def changes(self, model: Model, birds: int) -> Iterator[tuple[str, Value]]:
        """Show every parameter under its section's name, and yield those that the user changes."""
        declared, values, traits = model.declared(), model.values(), [trait.name for trait in model.traits]
        for name in declared.keys() & {f"{group.name}.birds" for group in model.groups}:
            declared[name] = replace(declared[name], slider=(0, birds))
        # Groups come first, and the clock and space last: they change least.
        pieces = (*model.pieces[2:], *model.pieces[:2])
        for section in (*(group.name for group in model.groups), *(piece.section for piece in pieces)):
            names = [name for name in declared if _section_of(name) == section and name not in traits]
            if names:
                imgui.separator_text(section or "clock")
            for name in names:
                costly = isinstance(declared[name].default, int) or section == "space"
                if (value := self.control(name, declared[name], values[name], costly)) is not None:
                    yield name, value

    def control(self, name: str, declared: Parameter, value: Value, costly: bool) -> Value | None:
        label = f"{name.split('.', 1)[-1].replace('_', ' ').replace('.', ' ')}##{name}"
        unit = legible(declared.unit)
        help = f"{name}{f' ({unit})' if unit else ''}: {declared.help}".removesuffix(": ")
        if name.startswith("start."):
            help += ". It takes effect at a reset"
        if isinstance(value, str):
            return choice(label, value, declared.choices, help)
        changed, moved = _slider(label, declared, self._draft.get(name, value), unit)
        released = imgui.is_item_deactivated()
        explain(f"{help}.\nCtrl-click to type a value.")
        if not costly:
            return moved if changed else None
        if changed:
            self._draft[name] = moved
        return self._draft.pop(name, None) if released else None


def _section_of(name: str) -> str:
    """Or the group."""
    return name.partition(".")[0] if "." in name else ""


def _slider(label: str, declared: Parameter, value: Value, unit: str) -> tuple[bool, Value]:
    low, high = declared.slider
    unit = unit.replace("%", "%%")
    if isinstance(value, tuple):
        changed, (x, y, z) = imgui.slider_float3(label, list(value), low, high, "%.4g")
        return changed, (_tidy(x), _tidy(y), _tidy(z))
    if isinstance(declared.default, int):
        return imgui.slider_int(label, int(value), int(low), int(high), f"%d {unit}")
    flags = imgui.SliderFlags_.logarithmic if 0 < _ORDERS_FOR_LOG * low <= high else 0
    changed, number = imgui.slider_float(label, float(value), low, high, f"%.3g {unit}", flags)
    return changed, _tidy(number)


def _tidy(number: float) -> float:
    """Without the digits that f32 adds."""
    return float(f"{number:.6g}")
