"""What fields, groups and traits add to a step, and all pairs beside plain numpy's."""

from dataclasses import dataclass

import numpy as np

import murmur_gpu as mg
from bench.targets import target
from murmur_gpu.bench.flocks import relaxed
from murmur_gpu.bench.timing import call_milliseconds, step_milliseconds
from murmur_gpu.gpu.runtime.device import is_software, shared_device
from murmur_gpu.rules import Rule

_PAIRED_BIRDS = 4000
_NUMPY_ROWS = 64  # birds at once; a block of pairs then stays in the processor's cache


@dataclass(frozen=True)
class Diffusion(Rule):
    """Four fields, each of which every neighbour reads."""

    section = "diffusion"
    fields = dict.fromkeys("abcd", 1.0)
    wgsl = "fn pair(p: Params, me: Bird, other: Neighbour) -> vec4f {\n"
    wgsl += "return vec4f(other.a - me.a, other.b - me.b, other.c - me.c, other.d - me.d); }\n"
    wgsl += "".join(
        f"fn {name}(p: Params, me: Bird, sum: vec4f) -> f32 {{ return me.{name} + p.rate * sum[{column}]; }}"
        for column, name in enumerate("abcd")
    )
    rate: float = 0.01


def measure(quick):
    birds = (24_000 if quick else 240_000) if is_software(shared_device()) else 1_000_000
    state, random = relaxed(birds), np.random.default_rng(0)
    cases = {
        "four fields": {"rules": [Diffusion()], "fields": {it: random.random(birds) for it in "abcd"}},
        "two groups": {"groups": {"bold": {"share": 0.5, "alignment.weight": 1.1}}},
        "a trait": {"traits": {"flight.speed": random.normal(12, 0.05, birds)}},
    }
    for rule in ("topological", "metric"):
        start = {"positions": state.positions, "velocities": state.velocities}
        start["params"] = {"neighbours.rule": rule}
        usual = _step(mg.Simulation(**start))["median"]
        for name, arguments in cases.items():
            row = {"name": f"{birds:,}, {rule}, {name}", "ms": _step(mg.Simulation(**start, **arguments))}
            row["times_without"] = row["ms"]["median"] / usual
            yield row | {"target": target("times_without", row, at_most=1.3)}
    yield _all_pairs_row()


def _step(simulation):
    simulation.step(3)
    return step_milliseconds(simulation)


def _all_pairs_row():
    simulation = mg.Simulation("cucker-smale", birds=_PAIRED_BIRDS)
    state, params = simulation.snapshot(), simulation.params
    arrays = state.positions.astype(np.float32), state.velocities.astype(np.float32)
    row = {"name": f"{_PAIRED_BIRDS:,} Cucker–Smale agents, all pairs", "ms": _step(simulation)}
    row["baseline_ms"] = call_milliseconds(
        lambda: _cucker_smale(*arrays, params["alignment.exponent"], params["dt"])
    )
    row["times_faster"] = row["baseline_ms"]["median"] / row["ms"]["median"]
    reference = mg.Simulation("cucker-smale", birds=_PAIRED_BIRDS, engine="numpy")
    row["numpy_engine_ms"] = call_milliseconds(reference.step)
    return row | {"target": target("times_faster", row, at_least=2)}


def _cucker_smale(positions, velocities, exponent, dt):
    """A step written for speed: in f32, by blocks, with the sum as a matrix product."""
    pulls = np.empty_like(velocities)
    for first in range(0, len(positions), _NUMPY_ROWS):
        rows = slice(first, first + _NUMPY_ROWS)
        weights = (1 + sum((axis[rows, None] - axis) ** 2 for axis in positions.T)) ** -exponent
        pulls[rows] = weights @ velocities - weights.sum(axis=1, keepdims=True) * velocities[rows]
    velocities = velocities + dt * pulls / len(positions)
    return positions + dt * velocities, velocities
