"""From the ways that users ask for replicas to a model and a seed for each."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from murmur_gpu.core.arrays import check_named, per_bird
from murmur_gpu.core.params import dotted_values, whole_number
from murmur_gpu.core.state import Array, Words
from murmur_gpu.errors import InputError
from murmur_gpu.models.individuals import GROUP_SIZES
from murmur_gpu.models.model import Model
from murmur_gpu.models.names import GROUPS
from murmur_gpu.models.scene import MAX_SEED
from murmur_gpu.physics.random import mix

MAX_REPLICAS = 65_535  # the depth of one dispatch

Replicas = int | Sequence[Mapping[str, object]]
Seeds = int | Iterable[int]


def replica_count(replicas: Replicas | None) -> int | None:
    if replicas is None or isinstance(replicas, numbers.Number):
        return None if replicas is None else whole_number("replicas", replicas, 1, MAX_REPLICAS)
    if isinstance(replicas, str) or not isinstance(replicas, Sequence):
        raise InputError(f"replicas must be a number or a list of parameter mappings, not {replicas!r}")
    return whole_number("the number of replicas", len(replicas), 1, MAX_REPLICAS)


def replica_models(
    base: Model, params: Mapping[str, object], replicas: Replicas | None, traits: Mapping[str, Array]
) -> list[Model]:
    """`traits` are as `checked_traits` gives them."""
    count, common = replica_count(replicas) or 1, dotted_values(params)
    if not isinstance(replicas, Sequence) and all(len(rows) == 1 for rows in traits.values()):
        return [base.with_values(common, {name: rows[0] for name, rows in traits.items()})] * count
    models = [
        base.with_values(
            common | dotted_values(replicas[index] if isinstance(replicas, Sequence) else {}),
            {name: rows[index % len(rows)] for name, rows in traits.items()},
        )
        for index in range(count)
    ]
    check_shared(models)
    return models


def checked_traits(
    model: Model, traits: Mapping[str, Any], birds: int, replicas: int | None
) -> dict[str, Array]:
    """The user's arrays, each with a first axis of 1 or `replicas`."""
    check_named("traits", traits, "{'flight.speed': speeds}")
    arrays = {}
    for name, values in dotted_values(traits).items():
        if name in GROUP_SIZES:
            raise InputError(f"{name} cannot be a trait, since it is not a parameter of a bird")
        declared = model.names.individual(name)
        if declared.choices:
            raise InputError(f"{name} is a choice, and a trait must be a number or a vector; use groups")
        given: Any = values
        arrays[name] = per_bird(
            f"the trait {name}", given, birds, replicas, isinstance(declared.default, tuple)
        )
    return arrays


def changed_in_flight(
    models: Sequence[Model], params: Mapping[str, object] | Sequence[Mapping[str, object]]
) -> list[Model]:
    """Refuses what only a new flock can have."""
    changed = _changed_models(models, params)
    if (dim := changed[0].space.dim) != models[0].space.dim:
        raise InputError(f"space.dim cannot change in flight; make a new Simulation for {dim}D")
    if any(now.group_outline != was.group_outline for now, was in zip(changed, models, strict=True)):
        raise InputError(
            "groups cannot be added or removed in flight, nor change between `birds` and `share`"
        )
    return changed


def _changed_models(
    models: Sequence[Model], params: Mapping[str, object] | Sequence[Mapping[str, object]]
) -> list[Model]:
    """The models with one mapping applied to all, or each with its own."""
    if isinstance(params, str) or not isinstance(params, Sequence):
        changed = {model: model.with_values(params) for model in set(models)}
        return [changed[model] for model in models]
    if len(params) != len(models):
        raise InputError(f"{len(params)} parameter mappings were given for {len(models)} replicas")
    result = [model.with_values(own) for model, own in zip(models, params, strict=True)]
    check_shared(result)
    return result


def replica_seeds(seed: Seeds, replicas: int) -> Words:
    """From one seed, the first replica keeps it and the rest get unrelated ones.

    Counting up from it would make the batches of seeds 1 and 2 share all but one flock.
    """
    if isinstance(seed, str) or not isinstance(seed, Iterable):
        first = whole_number("seed", seed, 0, MAX_SEED)
        return np.uint32(first) ^ mix(np.arange(replicas))
    seeds = [whole_number("seed", each, 0, MAX_SEED) for each in seed]
    if len(seeds) != replicas:
        raise InputError(f"seed has {len(seeds)} values for {replicas} replicas")
    return np.array(seeds, dtype=np.uint32)


def shared_values(model: Model) -> tuple[tuple[str, object], ...]:
    """Those that replicas must have in common."""
    values, names = model.values(), model.names
    return (*((name, values[name]) for name in names.shared), (GROUPS, names.groups))


def check_shared(models: Sequence[Model]) -> None:
    """Refuse replicas that one dispatch cannot step together."""
    first, *others = map(shared_values, dict.fromkeys(models))
    for values in others:
        for (name, value), (_, other) in zip(first, values, strict=True):
            if value != other:
                raise InputError(
                    f"replicas must share {name}, but have {value!r} and {other!r}; "
                    "make a Simulation for each value"
                )
