"""A sweep as data: every run, checked before any is flown, and the record that tells sweeps apart."""

import contextlib
import hashlib
import inspect
import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from murmur_gpu.core.params import Value
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.io.pieces import OWN, piece_names
from murmur_gpu.io.rule_tables import rule_tables
from murmur_gpu.io.tables import plain
from murmur_gpu.measure.result import UNITS
from murmur_gpu.models.model import Model
from murmur_gpu.models.own_rules import derives_constants
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.models.ramp import Ramp
from murmur_gpu.models.scene import Scene
from murmur_gpu.sweeps.grid import MAX_RUNS, Axis
from murmur_gpu.version import __version__

MEASURES = UNITS | {"closest_approach": "m"}
_COSTLY = ("diameter", "correlation_length", "clusters")  # each may take longer than the steps between


@dataclass(frozen=True)
class Point:
    """One place on the grid."""

    values: Mapping[str, Value]  # of the varied names
    model: Model
    birds: int


@dataclass(frozen=True)
class Protocol:
    """What is done with every flock."""

    burn_in: int
    steps: int
    every: int
    measures: tuple[str, ...]
    engine: str
    ramp: Ramp | None = None  # over `steps`


@dataclass(frozen=True)
class Plan:
    """Runs are numbered point by point, and within a point repeat by repeat."""

    scene: Scene
    axes: tuple[Axis, ...]
    points: tuple[Point, ...]
    seeds: tuple[int, ...]  # one a repeat, and the same at every point
    protocol: Protocol

    @property
    def runs(self) -> range:
        return range(len(self.points) * len(self.seeds))

    def point(self, run: int) -> Point:
        return self.points[run // len(self.seeds)]

    def repeat(self, run: int) -> int:
        return run % len(self.seeds)

    def record(self) -> dict[str, Any]:
        """All that the results depend on, but for the adapter, as JSON holds it."""
        first = self.points[0]
        fixed = {name: value for name, value in first.model.values().items() if name not in first.values}
        record: dict[str, Any] = plain(
            {
                "version": __version__,
                "preset": self.scene.preset,
                "birds": None if "birds" in first.values else first.birds,
                "vary": [dict(zip(it.names, zip(*it.levels, strict=True), strict=True)) for it in self.axes],
                "repeats": len(self.seeds),
                "seed": self.seeds[0],
                **{name: value for name, value in vars(self.protocol).items() if name != "ramp"},
                **({"ramp": ramp.knots} if (ramp := self.protocol.ramp) else {}),
                "params": fixed,
                "rules": rule_tables(first.model),
                "python_rules": self._python_digests(),
            }
        )
        preset, pieces = PRESETS.get(self.scene.preset), piece_names(first.model)
        built_in = pieces | {"rules": [name for name in pieces["rules"] if not name.startswith(OWN)]}
        return record if preset and built_in == piece_names(preset.model) else record | {"pieces": pieces}

    def _python_digests(self) -> dict[str, str]:
        """For each user's rule whose Python takes part, a digest that an edit of it changes."""
        own = {code.section for code in self.scene.model.own_code}
        digests = {}
        for index, rule in enumerate(self.scene.model.rules):
            if rule.section in own and (derives_constants(rule) or self.protocol.engine == "numpy"):
                text = repr([it.model.rules[index].derived(it.model.clock.dt) for it in self.points])
                if self.protocol.engine == "numpy":
                    with contextlib.suppress(OSError, TypeError):  # a class typed at a prompt has no source
                        text += inspect.getsource(type(rule))
                digests[rule.section] = hashlib.sha256(text.encode()).hexdigest()
        return digests


def grid_points(
    scene: Scene, axes: tuple[Axis, ...], params: Mapping[str, object], repeats: int
) -> tuple[Point, ...]:
    """The last axis changes fastest."""
    if (runs := repeats * math.prod(len(axis.levels) for axis in axes)) > MAX_RUNS:
        raise InputError(f"a sweep may have at most {MAX_RUNS:,} runs, and this one has {runs:,}")
    names = [name for axis in axes for name in axis.names]
    if both := params.keys() & set(names):
        raise InputError(f"{min(both)} is both set and varied")
    points = []
    for levels in itertools.product(*(axis.levels for axis in axes)):
        values: dict[str, Any] = dict(zip(names, itertools.chain(*levels), strict=True))
        changes = {name: value for name, value in values.items() if name != "birds"}
        points.append(
            Point(values, scene.model.with_values({**params, **changes}), values.get("birds", scene.birds))
        )
    return tuple(points)


def checked_measures(measures: str | Iterable[str] | None, points: Iterable[Point]) -> tuple[str, ...]:
    hunted = any(point.model.predator.mode != "off" for point in points)
    every = tuple(MEASURES if hunted else UNITS)
    if measures is None:
        return tuple(name for name in every if name not in _COSTLY)
    given = measures.split(",") if isinstance(measures, str) else measures
    if not isinstance(given, Iterable) or not (names := [str(name).strip().lower() for name in given]):
        raise InputError(f"measures must be a list of measurements' names, or 'all', not {measures!r}")
    for name in names:
        if name not in (*MEASURES, "all"):
            raise unknown_name("measurement", name, MEASURES)
    return tuple(dict.fromkeys(each for name in names for each in (every if name == "all" else [name])))
