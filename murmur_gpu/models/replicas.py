"""From the ways that users ask for replicas to a model and a seed for each."""

import numbers
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from murmur_gpu.core.params import whole_number
from murmur_gpu.core.state import Words
from murmur_gpu.errors import InputError
from murmur_gpu.models.model import Model, check_shared, dotted_values
from murmur_gpu.models.scene import MAX_SEED
from murmur_gpu.physics.random import mix

MAX_REPLICAS = 65_535  # the depth of one dispatch

Replicas = int | Sequence[Mapping[str, object]]
Seeds = int | Iterable[int]


def replica_models(base: Model, params: Mapping[str, object], replicas: Replicas | None) -> list[Model]:
    if replicas is None or isinstance(replicas, numbers.Number):
        count = whole_number("replicas", 1 if replicas is None else replicas, 1, MAX_REPLICAS)
        return [base.with_values(params)] * count
    if isinstance(replicas, str) or not isinstance(replicas, Sequence):
        raise InputError(f"replicas must be a number or a list of parameter mappings, not {replicas!r}")
    whole_number("the number of replicas", len(replicas), 1, MAX_REPLICAS)
    common = dotted_values(params)
    return changed_models([base] * len(replicas), [common | dotted_values(own) for own in replicas])


def changed_models(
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
