"""Scenes by a preset's name, and in TOML files."""

import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from murmur_gpu.core.params import whole_number
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.io.atomic import replacing
from murmur_gpu.io.model_record import own_tables
from murmur_gpu.io.piece_tables import rules_from
from murmur_gpu.io.pieces import PYTHON, PieceNames, assembled_model, every_name, piece_names
from murmur_gpu.models.model import Model, dotted_values
from murmur_gpu.models.own_pieces import derives_constants
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.models.scene import MAX_BIRDS, MAX_SEED, Scene
from murmur_gpu.physics.contract import Rule

MAX_SCENE_BYTES = 1 << 20
_OWN_KEYS = ("preset", "birds", "seed", "setting")


def find_scene(scene: str | os.PathLike[str] | Scene) -> Scene:
    """The preset of that name, or else the scene file at that path."""
    if isinstance(scene, Scene):
        return scene
    if not isinstance(scene, str | os.PathLike):
        raise InputError(f"scene must be a preset's name or a TOML file's path, not {scene!r}")
    path = Path(scene).expanduser()
    is_name = isinstance(scene, str) and scene == path.stem
    if is_name and (str(scene).lower() in PRESETS or not path.is_file()):
        return find_preset(scene)
    try:
        return _read(path)
    except OSError as error:
        raise InputError(f"cannot read the scene file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as a TOML scene file must be") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def find_preset(name: object) -> Scene:
    if str(name).strip().lower() not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    return PRESETS[str(name).strip().lower()]


def write_scene(path: str | os.PathLike[str], scene: Scene) -> None:
    """Save the scene with its pieces and every value. An old file at `path` stays until the new is whole."""
    document: dict[str, Any] = {key: getattr(scene, key) for key in _OWN_KEYS}
    document["pieces"] = pieces = piece_names(scene.model)
    for name in every_name(pieces):
        if name.startswith(PYTHON):
            raise InputError(f"a scene file cannot hold {name.removeprefix(PYTHON)}, which is a Python class")
    for name, value in scene.model.values().items():
        section, _, field = name.rpartition(".")
        (document.setdefault(section, {}) if section else document)[field] = value
    target = Path(path).expanduser()
    if tables := _rule_tables(scene.model, pieces, target.absolute().parent):
        document["rules"] = tables
    with replacing(target) as stream:
        tomli_w.dump(document, stream, multiline_strings=True)


def _rule_tables(model: Model, pieces: PieceNames, folder: Path) -> dict[str, dict[str, Any]]:
    """A rule whose WGSL is in or under the scene's folder names its file. Any other's code is copied in."""
    tables = own_tables(model, pieces)
    for rule in model.rules:
        if rule.section in tables and derives_constants(rule):
            raise InputError(f"a scene file cannot hold the rule {rule.section}, whose `derived` is Python")
    for code in model.own_code:
        if code.section in tables and Path(code.name).is_relative_to(folder):
            tables[code.section]["wgsl"] = Path(code.name).relative_to(folder).as_posix()
    return tables


def _read(path: Path) -> Scene:
    with path.open(encoding="utf-8-sig") as stream:
        text = stream.read(MAX_SCENE_BYTES + 1)
    if len(text) > MAX_SCENE_BYTES:
        raise InputError(f"a scene file may be at most {MAX_SCENE_BYTES:,} bytes")
    document = tomllib.loads(text)
    tables = [document.pop(key) for key in list(document) if key.lower() == "rules"]
    values = dotted_values(document)
    base = _base(values, [rule for each in tables for rule in rules_from(each, path.parent)])
    birds = whole_number("birds", values.pop("birds", base.birds), 1, MAX_BIRDS)
    seed = whole_number("seed", values.pop("seed", base.seed), 0, MAX_SEED)
    setting = str(values.pop("setting", base.setting)).strip().lower()
    known = [*_OWN_KEYS, *base.model.declared()]
    for name in values:
        if name not in known:
            if (last := name.rpartition(".")[2]) in known:
                raise InputError(f"{last} must stand above the first [table]; here it reads as {name}")
            raise unknown_name("parameter", name, known)
    return Scene(base.preset, base.model.with_values(values), birds, seed, setting)


def _base(values: dict[str, Any], own_rules: list[Rule]) -> Scene:
    """The preset with the file's pieces in place of its own. Their keys are taken out of `values`."""
    preset = str(values.pop("preset", "starling")).strip()
    named = {
        key.removeprefix("pieces."): _lowered(values.pop(key))
        for key in list(values)
        if key.startswith("pieces.")
    }
    if preset.lower() not in PRESETS and named.keys() >= {"rules", "motion", "predator"}:
        return Scene(preset, assembled_model(named, values, own_rules), PRESETS["starling"].birds)
    base = find_preset(preset)
    pieces = piece_names(base.model) | named
    return replace(base, model=assembled_model(pieces, values, own_rules, base=base.model))


def _lowered(names: object) -> str | list[str]:
    return (
        [str(it).strip().lower() for it in names] if isinstance(names, list) else str(names).strip().lower()
    )
