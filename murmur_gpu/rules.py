"""For writing your own steering rule (docs/own-rules.md) or measure (docs/measurements.md)."""

from murmur_gpu.checks.twin import check_twin
from murmur_gpu.core.params import Vector, parameter
from murmur_gpu.core.state import Array
from murmur_gpu.errors import ShaderError
from murmur_gpu.measure.declaration import measure
from murmur_gpu.measure.flock import HostFlock
from murmur_gpu.physics.contract import Birds, Neighbours, Pose, Rule, World
from murmur_gpu.physics.random import OWN_STREAM, random_direction, random_normal, random_uniform
from murmur_gpu.physics.vectors import UP, capped, dot, length, rotated, scaled, unit, unit_or

__all__ = [
    "OWN_STREAM",
    "UP",
    "Array",
    "Birds",
    "HostFlock",
    "Neighbours",
    "Pose",
    "Rule",
    "ShaderError",
    "Vector",
    "World",
    "capped",
    "check_twin",
    "dot",
    "length",
    "measure",
    "parameter",
    "random_direction",
    "random_normal",
    "random_uniform",
    "rotated",
    "scaled",
    "unit",
    "unit_or",
]
