"""The state that a simulation starts from: the model's own flock, or the user's arrays."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from murmur_gpu.core.state import MAX_COORDINATE, Array, State, Words, fresh_tallies, no_predators
from murmur_gpu.errors import InputError
from murmur_gpu.interventions import random_headings, settled
from murmur_gpu.models.model import Model
from murmur_gpu.physics.contract import Pose, World
from murmur_gpu.physics.vectors import TINY, length, unit

MAX_SPEED = 1e6  # m/s


def checked_arrays(
    positions: ArrayLike | None, velocities: ArrayLike | None, dim: int, replicas: int | None
) -> tuple[Array | None, Array | None]:
    """The user's arrays as (1 or replicas, birds, 3) float64."""
    if positions is None:
        if velocities is not None:
            raise InputError("velocities were given without positions")
        return None, None
    places = _checked_array("positions", positions, dim, replicas, MAX_COORDINATE)
    if velocities is None:
        return places, None
    motions = _checked_array("velocities", velocities, dim, replicas, MAX_SPEED)
    if motions.shape[1] != places.shape[1]:
        raise InputError(f"positions has {places.shape[1]} birds but velocities has {motions.shape[1]}")
    return places, motions


def _checked_array(name: str, values: ArrayLike, dim: int, replicas: int | None, limit: float) -> Array:
    try:
        array = np.ma.filled(np.ma.asarray(values).astype(np.float64, casting="same_kind"), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    if (
        array.ndim < 2
        or array.shape[:-2] not in ((), (replicas,))
        or array.shape[-1] != dim
        or not array.size
    ):
        shapes = f"(birds, {dim})" + (f" or ({replicas}, birds, {dim})" if replicas else "")
        raise InputError(f"{name} must have shape {shapes} for space.dim = {dim}, not {array.shape}")
    unusable = ~(np.abs(array) <= limit)
    if unusable.any():
        index = np.unravel_index(unusable.argmax(), array.shape)
        where = ", ".join(map(str, index))
        raise InputError(f"{name}[{where}] is {array[index]}; it must be finite and within ±{limit:g}")
    padded: Array = np.pad(array.reshape(-1, *array.shape[-2:]), [(0, 0), (0, 0), (0, 3 - dim)])
    return padded


def initial_state(
    models: Sequence[Model], seeds: Words, birds: int, positions: Array | None, velocities: Array | None
) -> State:
    shape = (len(models), birds, 3)
    state = State(
        step=0,
        seeds=seeds,
        origins=np.zeros((len(models), 3)),
        positions=np.empty(shape),
        headings=np.empty(shape),
        speeds=np.empty(shape[:2]),
        spins=np.zeros(shape),
        predators=no_predators(len(models)),
        tallies=fresh_tallies(len(models)),
    )
    if velocities is None:
        for replica, model in enumerate(models):
            seed = int(seeds[replica])
            world = World(model.clock.dt, 0, seed, model.space, np.zeros(3), state.predators[replica, 0])
            pose = model.confined(world, Pose(*model.start.flock(model.space, birds, seed)))
            state.positions[replica], state.headings[replica] = pose.position, pose.heading
            state.speeds[replica] = model.motion.cruising_speed
    else:
        state.speeds[:], state.headings[:] = length(velocities), unit(velocities)
        still = state.speeds < TINY
        if still.any():  # a bird at rest still needs a way to face
            state.headings[still] = random_headings(state, models[0].space.dim)[still]
    if positions is not None:
        state = replace(state, positions=np.broadcast_to(positions, shape))
    return settled(state, models)
