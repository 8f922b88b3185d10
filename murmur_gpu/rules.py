"""For your own rule, motion law, start or model (docs/own-rules.md), or measure (docs/measurements.md)."""

from murmur_gpu.checks.twin import check_twin
from murmur_gpu.core.fields import Field
from murmur_gpu.core.params import Vector, parameter
from murmur_gpu.core.state import Array
from murmur_gpu.errors import ShaderError
from murmur_gpu.measure.declaration import measure
from murmur_gpu.measure.flock import HostFlock
from murmur_gpu.models.model import Clock
from murmur_gpu.physics.catalogue import built_in
from murmur_gpu.physics.contract import Birds, Motion, Move, Neighbours, Placement, Pose, Rule, Start, World
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.random import (
    OWN_STREAM,
    random_direction,
    random_normal,
    random_normals,
    random_turn,
    random_uniform,
)
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import (
    UP,
    capped,
    dot,
    left_of,
    length,
    rotated,
    scaled,
    sideways,
    tilted,
    unit,
    unit_or,
)

__all__ = [
    "OWN_STREAM",
    "UP",
    "Array",
    "Birds",
    "Clock",
    "Field",
    "HostFlock",
    "Motion",
    "Move",
    "Neighbourhood",
    "Neighbours",
    "Placement",
    "Pose",
    "Rule",
    "ShaderError",
    "Space",
    "Start",
    "Vector",
    "World",
    "built_in",
    "capped",
    "check_twin",
    "dot",
    "left_of",
    "length",
    "measure",
    "parameter",
    "random_direction",
    "random_normal",
    "random_normals",
    "random_turn",
    "random_uniform",
    "rotated",
    "scaled",
    "sideways",
    "tilted",
    "unit",
    "unit_or",
]
