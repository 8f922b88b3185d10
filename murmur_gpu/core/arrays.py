"""Checking the arrays that users give, which have a row for each bird."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError


def real_array(name: str, values: ArrayLike) -> Array:
    """A copy in float64, with NaN for whatever is masked."""
    try:
        return np.array(np.ma.filled(np.ma.asarray(values).astype(np.float64, casting="same_kind"), np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None


def check_each(name: str, array: Array, usable: ArrayLike, allowed: str) -> None:
    if not np.all(usable):
        index = np.unravel_index(np.argmin(usable), array.shape)
        raise InputError(f"{name}[{', '.join(map(str, index))}] is {array[index]}; it must be {allowed}")


def check_named(kind: str, arrays: object, example: str) -> None:
    if not isinstance(arrays, Mapping):
        raise InputError(f"{kind} must map names to arrays, as in {example}, not {type(arrays).__name__}")


def per_bird(name: str, values: ArrayLike, birds: int, replicas: int | None, is_vector: bool) -> Array:
    """A value a bird, the same in all replicas or not, as (1 or replicas, birds) or that with x, y and z."""
    array = real_array(name, values)
    flocks = [(birds,), (replicas, birds)] if replicas else [(birds,)]
    if array.shape not in ([(*it, dim) for it in flocks for dim in (2, 3)] if is_vector else flocks):
        shapes = " or ".join(str((*it, "2 or 3") if is_vector else it).replace("'", "") for it in flocks)
        raise InputError(
            f"{name} needs a value for each of the {birds:,} birds: shape {shapes}, not {array.shape}"
        )
    if not is_vector:
        return array.reshape(-1, birds)
    return np.pad(array.reshape(-1, *array.shape[-2:]), [(0, 0), (0, 0), (0, 3 - array.shape[-1])])
