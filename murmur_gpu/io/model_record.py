"""A model as checkpoints and recordings hold it, but for its values. docs/files.md gives the fields."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from murmur_gpu.core.params import Piece
from murmur_gpu.errors import InputError
from murmur_gpu.io.pieces import OWN, PYTHON, PieceNames, assembled_model, every_name, piece_names
from murmur_gpu.io.rule_tables import rule_tables, rules_from
from murmur_gpu.models.model import Model
from murmur_gpu.models.own_rules import derives_constants, is_code, listed_rules
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.physics.catalogue import RULES
from murmur_gpu.physics.contract import Rule

# What each preset's name meant to format 1, which held nothing else: its rules, motion and predator.
_STARLING = "alignment edge_cohesion repulsion direction_noise leash level walls inertial_turn falcon"
_BOIDS = (
    "linear_separation velocity_alignment centroid_cohesion wind walls pillars force_limit kicks "
    "clamped_euler hawk"
)
_FORMAT_1_PIECES = {
    "starling": _STARLING,
    "starling-metric": _STARLING,
    "starling-field": "course_alignment border_cohesion anisotropic_separation coloured_noise copied_roll "
    "pulling_leash pulling_level walls inertial_spin peregrine",
    "school": _BOIDS,
    "swarm": _BOIDS,
    "mill": _BOIDS,
    "vicsek": "heading_average walls uniform_angle_noise instant_turn hawk",
    "couzin": "zones walls gaussian_angle_noise limited_turn hawk",
}


def model_record(model: Model) -> dict[str, Any]:
    pieces = piece_names(model)
    tables = own_tables(model, pieces)
    derived = [rule.section for rule in model.rules if rule.section in tables and derives_constants(rule)]
    return {"pieces": pieces, "rules": tables, "python_rules": derived, "fields": {}}


def own_tables(model: Model, pieces: PieceNames) -> dict[str, dict[str, Any]]:
    """A built-in rule that was lent to the model needs none."""
    return {name: table for name, table in rule_tables(model).items() if OWN + name in pieces["rules"]}


def recorded_model(record: Mapping[str, Any], values: Mapping[str, Any], given: Sequence[Rule] = ()) -> Model:
    """Each of `given` stands for the stored piece of its class or section, or else is added."""
    if record["fields"]:
        raise InputError("its birds have fields that this murmur does not know; upgrade murmur to open it")
    tables, pieces = record["rules"], record["pieces"]
    if not all(isinstance(table, dict) and is_code(table.get("wgsl")) for table in tables.values()):
        raise InputError("a rule's WGSL is missing")
    stored = every_name(pieces)
    built_in = [RULES[name] for name in pieces["rules"] if name in RULES]
    classes: list[Piece] = []
    if isinstance(given, list | tuple):
        classes = [it for it in given if PYTHON + type(it).__name__ in stored or type(it) in built_in]
        given = [it for it in given if it not in classes]
    passed = {rule.section: rule for rule in listed_rules(given)}
    if missing := [section for section in record["python_rules"] if section not in passed]:
        raise InputError(
            f"the rule {missing[0]} derives constants in Python, so pass it: "
            "Simulation.load(path, rules=[...]), or tracks.repeat(rules=[...])"
        )
    own = {rule.section: rule for rule in rules_from(tables, Path())} | passed
    base = PRESETS[record["preset"]].model if record["preset"] in PRESETS else None
    return assembled_model(pieces, values, list(own.values()), classes, base).with_values(values)


def migrated_model(record: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that format 1 lacks. A rule of the preset's that has no values there had been taken out."""
    *rules, motion, predator = _FORMAT_1_PIECES.get(record["preset"], _STARLING).split()
    tables = record.get("rules", {})
    sections = {name.partition(".")[0] for name in values} - set(tables)
    kept = [name for name in rules if RULES[name].section in sections]
    return {
        "pieces": {"rules": kept + [OWN + name for name in tables], "motion": motion, "predator": predator},
        "rules": tables,
        "python_rules": record.get("python_rules", []),
        "fields": {},
        "setting": "dusk" if record["preset"].startswith("starling") else "sea",
    }


def check_version(version: object, newest: int) -> None:
    if version not in range(1, newest + 1):
        raise InputError(
            f"its format version is {version}, and this murmur reads up to {newest}; "
            "upgrade murmur to open it"
        )
