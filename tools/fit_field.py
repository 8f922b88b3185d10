"""Fit `starling-field` to eight rows of the scorecard, starting from the preset. Prints the values found.

One flock's measurements are noisy and dear, so each round sweeps a Latin hypercube round the current values,
regresses every measurement on the parameters, and lets least squares choose the next values on those planes.
Rows 3 and 10 are never computed, and the scorecard uses neither these sizes nor these seeds.
"""

import itertools
import json
import sys
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer
from scipy.optimize import least_squares
from scipy.stats import qmc

from murmur_gpu.models.presets import PRESETS
from murmur_gpu.scorecards import FULL, fly

SCENE = "starling-field"
SIZES = (150, 700, 3000)
TURNING_SIZES = (700, 1500)
SEEDS = itertools.count(1_000_000)
PROTOCOL = replace(FULL, snapshots=16)
QUANTITIES = ["polarisation", "correlation", "speed", "spacing", "axes", "border", "anisotropy", "group"]

# How far a round may move each parameter, as the logarithm of a factor.
SPANS = {
    "alignment.weight": 0.2,
    "cohesion.weight": 0.2,
    "cohesion.dead_band": 0.05,
    "cohesion.ahead": 0.2,
    "cohesion.upward": 0.2,
    "separation.weight": 0.2,
    "separation.radius": 0.08,
    "separation.ahead": 0.1,
    "separation.upward": 0.08,
    "separation.push_ahead": 0.2,
    "separation.at_border": 0.1,
    "noise.strength": 0.1,
    "noise.ahead": 0.3,
    "noise.time": 0.15,
    "level.weight": 0.3,
    "flight.thrust": 0.3,
}
# By measurement: its aim at each size, well inside the scorecard's band, and a miss that matters.
AIMS = {
    "log disorder": ([np.log((0.014, 0.04))] * 3, 0.12),
    "ξ / diameter": ([(0.28, 0.40), (0.34, 0.38), (0.35, 0.38)], 0.02),
    "speed": ([(11.5, 12.5)] * 3, 0.3),
    "nearest_distance": ([(0.85, 1.38)] * 3, 0.05),
    "middle_axis_ratio": ([(2.2, 3.2), (2.4, 3.2), (2.4, 3.8)], 0.3),
    "long_axis_ratio": ([(3.4, 6.5), (4.0, 6.5), (4.4, 6.5)], 0.5),
    "border_ratio": ([(0.65, 0.85), (0.65, 0.86), (0.65, 0.88)], 0.02),
    "γ(1)": ([(0, 1), (0.8, 1), (0.9, 1)], 0.1),
    "γ(8)": ([(0, 1), (0, 0.35), (0, 0.35)], 0.15),
    "largest_group": ([(0.995, 1)] * 3, 0.02),
}
TURN_AIM = 26.0  # m/s by rank: inside the band, with the slowest reaction that leaves a margin
_RIDGE = 2.0  # trials' worth of belief that a parameter does nothing
_RELUCTANCE = 1.0  # the miss that moving a parameter by its whole span is worth


def measurements(flock):
    gamma = np.nan_to_num(flock["anisotropy"], nan=1 / 3)  # a thin flock has no eighth neighbour inside it
    known = flock | {
        "log disorder": np.log(1 - flock["polarisation"]),
        "ξ / diameter": flock["velocity_correlation_length"] / flock["diameter"],
        "γ(1)": gamma[0],
        "γ(8)": gamma[7],
    }
    return [known[name] for name in AIMS]


def flown(values, trials, birds, quantities):
    seeds = list(itertools.islice(SEEDS, len(trials)))
    return fly(SCENE, birds, trials, seed=seeds, params=values, quantities=quantities, protocol=PROTOCOL)


def improved(values, names, count):
    centre, spans = np.array([values[name] for name in names]), np.array([SPANS[name] for name in names])

    def moved(move):
        return {
            name: float(f"{it:.3g}") for name, it in zip(names, centre * np.exp(spans * move), strict=True)
        }

    moves = 2 * qmc.LatinHypercube(len(names), seed=next(SEEDS)).random(count) - 1
    by_size = [
        [measurements(flock) for flock in flown(values, list(map(moved, moves)), birds, QUANTITIES)]
        for birds in SIZES
    ]
    found = np.transpose(by_size, (1, 2, 0)).reshape(count, -1)  # a column for each measurement and size
    found = np.where(np.isnan(found), np.nanmean(found, axis=0), found)
    design = np.column_stack([np.ones(count), moves])
    planes = np.linalg.solve(design.T @ design + np.diag([0] + [_RIDGE] * len(names)), design.T @ found)
    low, high = np.concatenate([bands for bands, _ in AIMS.values()]).T
    scales = np.repeat([scale for _, scale in AIMS.values()], len(SIZES))

    def predicted(move):
        return planes[0] + move @ planes[1:]

    def misses(move):
        outside = predicted(move) - np.clip(predicted(move), low, high)
        return np.concatenate([outside / scales, _RELUCTANCE * move])

    best = least_squares(misses, np.zeros(len(names)), bounds=(-1, 1)).x
    for name, now, then in zip(
        AIMS, *(it.reshape(len(AIMS), -1) for it in (planes[0], predicted(best))), strict=True
    ):
        print(f"{name:18} {now.round(3)} → {then.round(3)}", file=sys.stderr)
    return values | moved(best)


def with_turn_speed(values, count):
    """A front's slowness is close to linear in the reaction time."""
    times = values["roll.reaction_time"] * np.geomspace(0.8, 1.25, count)
    trials = [{"roll.reaction_time": time} for time in times]
    speeds = [[it["turn_speed"] for it in flown(values, trials, birds, ["turn"])] for birds in TURNING_SIZES]
    print(f"reaction times {times.round(3)}, speeds {np.round(speeds, 1)}", file=sys.stderr)
    slope, intercept = np.polyfit(times, 1 / np.nanmean(speeds, axis=0), 1)
    time = np.clip((1 / TURN_AIM - intercept) / slope, times[0], times[-1])
    return values | {"roll.reaction_time": float(f"{time:.2g}")}


def main(
    names: Annotated[list[str] | None, typer.Argument(help="The parameters to fit; by default all.")] = None,
    rounds: int = 3,
    trials: Annotated[int, typer.Option(help="In a round; each takes about 13 s on two cores.")] = 60,
    turns: Annotated[int, typer.Option(help="Trials of the reaction time; 0 leaves it alone.")] = 8,
):
    preset = PRESETS[SCENE].model.values()
    values = {name: preset[name] for name in (*SPANS, "roll.reaction_time")}
    for _ in range(rounds):
        values = improved(values, names or list(SPANS), trials)
        print(json.dumps(values), file=sys.stderr)
    print(json.dumps(with_turn_speed(values, turns) if turns else values, indent=1))


if __name__ == "__main__":
    typer.run(main)
