"""The ways to colour one scene's birds: the usual ones, its groups and its fields."""

import math
from dataclasses import replace

from murmur_gpu.models.individuals import group_ids
from murmur_gpu.models.model import Model
from murmur_gpu.models.scene import Scene
from murmur_gpu.render.colouring import COLOURINGS, Colouring, categories
from murmur_gpu.render.look import Units

# A field in one of these units is an angle: its period, and the name of a quarter of that.
_ANGLES = {"rad": (math.tau, "π/2"), "°": (360.0, "90°")}


def colourings(scene: Scene, units: Units) -> dict[str, Colouring]:
    """By the names that `--colour` takes."""
    cruise = scene.model.motion.cruising_speed * units.speed_factor
    speed = replace(
        COLOURINGS["speed"],
        number=f"flight.w * {units.speed_factor:e}",
        span=(0.7 * cruise, 1.3 * cruise) if cruise and scene.setting != "plain" else None,
        unit=f"{units.length}/{units.time}",
    )
    return COLOURINGS | {"speed": speed} | _by_group(scene) | _by_field(scene.model)


def usual_colour(scene: Scene) -> str:
    """A plain picture shows what its arrows cannot, if the birds have groups or an angle such as a phase."""
    if scene.setting != "plain":
        return "plumage"
    angles = [name for name, field in _by_field(scene.model).items() if field.kind == "cyclic"]
    return next(iter([*_by_group(scene), *angles]), "heading")


def _by_group(scene: Scene) -> dict[str, Colouring]:
    if not scene.model.groups:
        return {}
    ids = group_ids(scene.model.groups, scene.birds)
    *named, rest = ids
    passed = (f"u32(id >= flocks[0].uniforms.params.groups.end_{index})" for index in range(len(named)))
    number = f"f32(({' + '.join(passed)} + 1u) % {len(ids)}u)"
    return {"group": categories("group", number, (rest if ids[rest] else "", *named))}


def _by_field(model: Model) -> dict[str, Colouring]:
    """A vector is shown by its length."""
    found, first = {}, 0
    for name, field in model.fields.items():
        words = range(first, first := first + field.width)
        parts = ", ".join(f"load_motion(extra_row({word // 4}u, slot))[{word % 4}]" for word in words)
        shown = Colouring(name, parts, "range", unit=field.unit, imports=("lib/read/sizes",))
        if field.shape:
            shown = replace(shown, label=f"|{name}|", number=f"length(vec3f({parts}))")
        elif field.unit in _ANGLES:
            period, quarter = _ANGLES[field.unit]
            shown = replace(shown, kind="cyclic", span=(0, period), names=("0", quarter))
        found[name] = shown
    return found
