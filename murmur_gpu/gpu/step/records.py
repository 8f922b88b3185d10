"""The structs that host and shaders share, and parameter values packed into them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from murmur_gpu.core.params import Piece
from murmur_gpu.gpu.runtime.layout import Struct
from murmur_gpu.gpu.runtime.shader import qualified
from murmur_gpu.models.model import Model
from murmur_gpu.physics.probes import MAX_PROBES

SIZES = Struct(
    "Sizes",
    dict.fromkeys(["birds", "total", "cells", "scan_blocks", "probes", "probe_stride", "two"], "u32")
    | dict.fromkeys(["quarry_groups", "slice", "slices"], "u32"),  # for the last two, see slicing.py
)

GRID = Struct(
    "Grid",
    {
        "scale": "vec3f",  # cells a metre; 0 along z in 2D
        "pitch_y": "u32",  # table entries from a cell to the next along y
        "count": "vec3i",  # cells across a periodic box
        "pitch_z": "u32",
    },
)

PREDATOR_STATE = Struct(
    "Predator",
    {"position": "vec3f", "mode": "u32", "velocity": "vec3f"}
    | dict.fromkeys(["attacks", "resting", "stooping"], "u32"),
)


def member_name(piece: Piece) -> str:
    """The piece's field in `Params`."""
    return piece.section or "clock"


def predator_room(models: Sequence[Model]) -> int:
    """Predators in a `StepUniforms`. Every thread loads it, so it has no more than some replica needs."""
    return max(model.predator.count for model in models)


def flock_struct(models: Sequence[Model]) -> Struct:
    """What the GPU keeps for each replica. `params` is first, so that it can be rewritten alone."""
    model = models[0]
    pieces = {
        member_name(piece): Struct(
            qualified(member_name(piece), "Params"),
            {name: _wgsl_type(value) for name, value in _constants(piece, model).items()},
        )
        for piece in model.pieces
    }
    uniforms = Struct(  # what stays fixed while birds are moved and sorted
        "StepUniforms",
        {
            "params": Struct("Params", pieces),
            "origin": "vec3f",
            "seed": "u32",
            "shift": "vec3f",  # how far the origin has just moved
            "step": "u32",  # steps begun
            "predators": (PREDATOR_STATE, predator_room(models)),
            "grid": GRID,  # that the birds are sorted into during a step, and are in after it
            "previous_grid": GRID,  # that they are in while they steer
            "region_width": "f32",  # m; 0 for no regions
        },
    )
    return Struct(
        "Flock",
        {
            "uniforms": uniforms,
            "centre": "vec3f",  # the probes' median, from the origin
            "closest": "Counter",  # bits of an f32, which order as it does
            "heading": "vec3f",  # the probes' mean
            "bubble_pushes": "Counter",
            "faults": "Counter",
            "spoilt_step": "Counter",  # see wgsl/step/finite.wgsl
            "probe_slots": MAX_PROBES,
        },
    )


def packed_params(models: Sequence[Model], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A `Params` record for each model."""
    records = {
        model: tuple(tuple(_constants(piece, model).values()) for piece in model.pieces)
        for model in set(models)
    }
    return np.array([records[model] for model in models], dtype)


def _constants(piece: Piece, model: Model) -> dict[str, Any]:
    """The piece's parameters, a choice as its index, and what it derives from them."""
    values: dict[str, Any] = {}
    for name, declared in piece.declared().items():
        value = getattr(piece, name)
        values[name] = declared.choices.index(value) if declared.choices else value
    return values | piece.derived(model.clock.dt) or {"unused": 0}  # WGSL has no empty struct


def _wgsl_type(value: object) -> str:
    if isinstance(value, tuple):
        return "vec3f"
    return "u32" if isinstance(value, int) else "f32"
