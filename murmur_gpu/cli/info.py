"""`murmur info`."""

from typing import Annotated, Any

import typer

from murmur_gpu.cli import options
from murmur_gpu.cli.report import print_json
from murmur_gpu.errors import NoAdapterError
from murmur_gpu.version import __version__

_LIMITS = (
    "max-buffer-size",
    "max-storage-buffer-binding-size",
    "max-texture-dimension-2d",
    "max-compute-workgroups-per-dimension",
)


def info(
    scene: Annotated[
        str | None, typer.Argument(metavar="[SCENE]", help="List this scene's parameters.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the adapters, their limits and the largest flock that fits; or a scene's parameters."""
    result = _machine() if scene is None else _scene(scene)
    if as_json:
        print_json(result)
    elif scene is None:
        _print_machine(result)
    else:
        _print_scene(result)


def _machine() -> dict[str, Any]:
    from murmur_gpu.gpu.runtime.device import adapters, describe, shared_device
    from murmur_gpu.gpu.step.sizes import largest_flock
    from murmur_gpu.models.presets import PRESETS

    result: dict[str, Any] = {"version": __version__, "presets": list(PRESETS)}
    result["adapters"] = [{"name": describe(each), "type": each.info["adapter_type"]} for each in adapters()]
    try:
        device = shared_device()
    except NoAdapterError:
        return result | {"adapter": None, "limits": {}, "largest_flock": None}
    return result | {
        "adapter": describe(device.adapter),
        "limits": {name: device.limits[name] for name in _LIMITS},
        "largest_flock": largest_flock(device.limits),
    }


def _print_machine(result: dict[str, Any]) -> None:
    print(f"murmur {result['version']}\nPresets: {', '.join(result['presets'])}")
    if result["adapter"] is None:
        print("No graphics adapter was found; `murmur run` uses the numpy engine.")
        return
    print("Adapters:")
    for adapter in result["adapters"]:
        print(f"  {adapter['name']}, {adapter['type']}{', in use' * (adapter['name'] == result['adapter'])}")
    print("Limits:")
    for name, value in result["limits"].items():
        print(f"  {name:<38}{value:,}")
    print(
        f"Largest flock: {result['largest_flock']:,} birds at k = 7, given up to 160 bytes of memory for each"
    )


def _scene(name: str) -> dict[str, Any]:
    from murmur_gpu.io.scene_file import find_scene

    scene = find_scene(name)
    values = scene.model.values()
    parameters = {
        name: {"value": values[name], "unit": it.unit, "allowed": it.choices or it.limits, "help": it.help}
        for name, it in scene.model.declared().items()
    }
    return {"preset": scene.preset, "birds": scene.birds, "seed": scene.seed, "params": parameters}


def _print_scene(result: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from murmur_gpu.core.params import shown

    title = f"{result['preset']}: {result['birds']:,} birds, seed {result['seed']}"
    table = Table(Column("Parameter", no_wrap=True), "Value", "Allowed", "Meaning", title=title, box=None)
    for name, it in result["params"].items():
        joint = ", " if isinstance(it["value"], str) else " to "
        table.add_row(
            name, f"{shown(it['value'])} {it['unit']}", joint.join(map(shown, it["allowed"])), it["help"]
        )
    Console(markup=False).print(table)
