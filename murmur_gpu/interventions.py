"""Rare changes to a flock, as functions from a state to a state. They are no part of the step."""

import math
import numbers
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from murmur_gpu.core.params import whole_number
from murmur_gpu.core.state import MAX_COORDINATE, ORIGIN_STEP, Array, State
from murmur_gpu.errors import InputError
from murmur_gpu.models.model import Model
from murmur_gpu.physics.random import SCATTER_STREAM, bird_keys, random_direction
from murmur_gpu.physics.vectors import dot, length, rotated, scaled, unit


def settled(state: State, models: Sequence[Model], changed: ArrayLike = True) -> State:
    """The state wrapped into its periodic box or, in open space, counted from an origin inside the flock.

    A new origin rounds a flock differently, so only the replicas that are marked `changed` get one.
    """
    if not models[0].space.periodic:
        centres = state.origins + np.median(state.positions, axis=1)
        origins = np.round(centres / ORIGIN_STEP) * ORIGIN_STEP
        return state.measured_from(np.where(np.reshape(changed, (-1, 1)), origins, state.origins))
    state = state.measured_from(np.zeros_like(state.origins))
    wrapped = [model.space.wrapped(flock) for model, flock in zip(models, state.positions, strict=True)]
    return replace(state, positions=np.stack(wrapped))


def stretched(state: State, models: Sequence[Model], factor: float | Sequence[float]) -> State:
    """Every offset from the centroid multiplied by `factor`. A factor of 1 changes no bit."""
    given = np.asarray(factor, object)
    factors: list[Any] = list(given) if given.ndim else [given.item()] * state.replicas
    if len(factors) != state.replicas:
        raise InputError(f"{len(factors)} stretch factors were given for {state.replicas} replicas")
    if not all(_is_within(each, math.ulp(0), sys.float_info.max) for each in factors):
        raise InputError(f"the stretch factor must be a finite number above 0, not {factor!r}")
    whole = np.stack(
        [model.space.unwrapped(flock) for model, flock in zip(models, state.positions, strict=True)]
    )
    centroids = whole.mean(axis=1, keepdims=True)
    if float(np.abs(whole - centroids).max()) * float(max(factors)) > MAX_COORDINATE:
        raise InputError(f"a stretch factor of {factor!r} would put birds beyond {MAX_COORDINATE:g} m")
    scales = np.reshape(factors, (-1, 1, 1)).astype(np.float64)
    positions = np.where(scales == 1, state.positions, centroids + scales * (whole - centroids))
    return settled(replace(state, positions=positions), models, changed=scales != 1)


def scattered(state: State, dim: int) -> State:
    """Random headings, and no turn under way."""
    everyone = np.ones(state.speeds.shape, bool)
    return led(state, everyone, random_headings(state, dim)[everyone], np.zeros(3))


def led(state: State, chosen: NDArray[np.bool_], headings: Array, spins: Array) -> State:
    """The chosen birds with these headings and angular velocities. The others keep their very bits.

    The part of a spin that lies along the heading turns nothing, and each bird's is carried over.
    """
    kept = dot(state.spins[chosen], state.headings[chosen])
    new_headings, new_spins = state.headings.copy(), state.spins.copy()
    new_headings[chosen], new_spins[chosen] = headings, spins + scaled(headings, kept - dot(spins, headings))
    return replace(state, headings=new_headings, spins=new_spins)


def birds_near(
    state: State,
    models: Sequence[Model],
    centre: ArrayLike | None,
    radius: float | None,
    birds: int | None,
    replicas: Iterable[int] | None,
) -> NDArray[np.bool_]:
    """The birds that `Simulation.turn` describes, by replica and id."""
    if radius is not None and birds is not None:
        raise InputError("give radius or birds, not both")
    reach = math.inf if radius is None else checked_number("radius", radius, 0, math.inf)
    usual = -(-state.birds // 20) if radius is None else state.birds
    count = whole_number("birds", usual if birds is None else birds, 1, state.birds)
    points = None if centre is None else _vectors("centre", centre, models[0].space.dim, state.replicas)
    if replicas is not None and not isinstance(replicas, Iterable):
        raise InputError(f"replicas must be a list of replica numbers, not {replicas!r}")
    chosen = np.zeros(state.speeds.shape, bool)
    for replica in range(state.replicas) if replicas is None else replicas:
        space = models[whole_number("replica", replica, 0, state.replicas - 1)].space
        positions = space.unwrapped(state.positions[replica])
        foremost = positions[dot(positions, state.headings[replica].mean(axis=0)).argmax()]
        point = foremost if points is None else points[replica] - state.origins[replica]
        distances = length(space.separation(point, positions))
        nearest = np.argsort(distances, kind="stable")[:count]
        chosen[replica, nearest] = distances[nearest] <= reach
    return chosen


def turned(state: State, chosen: NDArray[np.bool_], angle: float, axis: ArrayLike, dim: int) -> State:
    """The chosen birds rotated by `angle` degrees, each with any turn that it has under way."""
    pivot = _vectors("axis", axis, 3, 1)[0]
    if not pivot.any() or (dim == 2 and pivot[:2].any()):
        raise InputError(f"axis must {'be along z in 2D' if dim == 2 else 'have a length'}, not {axis!r}")
    turn = unit(pivot / np.abs(pivot).max()) * math.radians(checked_number("angle", angle, -360, 360))
    if not turn.any():
        return state
    turns = np.tile(turn, (int(chosen.sum()), 1))
    return led(state, chosen, rotated(state.headings[chosen], turns), rotated(state.spins[chosen], turns))


def checked_number(name: str, value: Any, low: float, high: float) -> float:
    if not _is_within(value, low, high):
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def _is_within(value: Any, low: float, high: float) -> bool:
    try:
        return isinstance(value, numbers.Real) and not isinstance(value, bool) and low <= float(value) <= high
    except OverflowError:
        return False


def _vectors(name: str, value: ArrayLike, dim: int, rows: int) -> Array:
    """One vector, or one for each row, as (rows, 3)."""
    try:
        vectors = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        vectors = np.empty(0)
    if vectors.shape not in ((dim,), (rows, dim)) or not np.isfinite(vectors).all():
        raise InputError(f"{name} must be {dim} finite numbers, not {value!r}")
    return np.pad(np.broadcast_to(vectors, (rows, dim)), [(0, 0), (0, 3 - dim)])


def random_headings(state: State, dim: int) -> Array:
    ids = np.arange(state.birds)
    tick = state.step % 2**32
    return np.stack(
        [random_direction(bird_keys(seed, ids), tick, SCATTER_STREAM, dim) for seed in state.seeds]
    )
