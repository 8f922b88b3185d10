"""The named models."""

from dataclasses import replace

from murmur_gpu.models.model import Clock, Model
from murmur_gpu.models.scene import Scene
from murmur_gpu.physics.motion.clamped_euler import ClampedEuler
from murmur_gpu.physics.motion.inertial_spin import InertialSpin
from murmur_gpu.physics.motion.inertial_turn import InertialTurn
from murmur_gpu.physics.motion.instant_turn import InstantTurn
from murmur_gpu.physics.motion.limited_turn import LimitedTurn
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.predators.falcon import Falcon, Peregrine
from murmur_gpu.physics.predators.hawk import Hawk
from murmur_gpu.physics.rules.alignment import Alignment
from murmur_gpu.physics.rules.anisotropic_separation import AnisotropicSeparation
from murmur_gpu.physics.rules.border_cohesion import BorderCohesion
from murmur_gpu.physics.rules.centroid_cohesion import CentroidCohesion
from murmur_gpu.physics.rules.coloured_noise import ColouredNoise
from murmur_gpu.physics.rules.copied_roll import CopiedRoll
from murmur_gpu.physics.rules.course_alignment import CourseAlignment
from murmur_gpu.physics.rules.direction_noise import DirectionNoise
from murmur_gpu.physics.rules.edge_cohesion import EdgeCohesion
from murmur_gpu.physics.rules.force_limit import ForceLimit
from murmur_gpu.physics.rules.gaussian_angle_noise import GaussianAngleNoise
from murmur_gpu.physics.rules.heading_average import HeadingAverage
from murmur_gpu.physics.rules.kicks import Kicks
from murmur_gpu.physics.rules.level import Level, PullingLevel
from murmur_gpu.physics.rules.linear_separation import LinearSeparation
from murmur_gpu.physics.rules.pillars import Pillars
from murmur_gpu.physics.rules.repulsion import Repulsion
from murmur_gpu.physics.rules.roost_attraction import PullingRoostAttraction, RoostAttraction
from murmur_gpu.physics.rules.summed_zones import SummedZones
from murmur_gpu.physics.rules.uniform_angle_noise import UniformAngleNoise
from murmur_gpu.physics.rules.velocity_alignment import VelocityAlignment
from murmur_gpu.physics.rules.walls import Walls
from murmur_gpu.physics.rules.wind import Wind
from murmur_gpu.physics.rules.zones import Zones
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.starts.cloud import Cloud

_STARLING = Model(
    rules=(
        Alignment(),
        EdgeCohesion(),
        Repulsion(),
        DirectionNoise(),
        RoostAttraction(),
        Level(),
        Walls(weight=2, margin=20),
    ),
    motion=InertialTurn(),
    predator=Falcon(),
)

# The pieces' defaults are fitted; see docs/starling-field.md.
_STARLING_FIELD = Model(
    rules=(
        CourseAlignment(),
        BorderCohesion(),
        AnisotropicSeparation(),
        ColouredNoise(),
        CopiedRoll(),
        PullingRoostAttraction(),
        PullingLevel(),
        Walls(weight=20, margin=20),
    ),
    motion=InertialSpin(),
    predator=Peregrine(),
    neighbours=Neighbourhood(k=12),
    start=Cloud(density=0.2, shape=(4, 5, 1), order=1),
)

_SCHOOL = Model(
    rules=(
        LinearSeparation(),
        VelocityAlignment(),
        CentroidCohesion(),
        Wind(),
        Walls(),
        Pillars(),
        ForceLimit(),
        Kicks(),
    ),
    motion=ClampedEuler(),
    predator=Hawk(),
    neighbours=Neighbourhood(rule="metric", radius=15, field_of_view=300),
    space=Space(boundary="walls", box=(100, 100, 40)),
    start=Cloud(centre=(50, 50, 20), density=0.2, shape=(1, 1, 1), order=0),
)
_SWARM = _SCHOOL.with_values(
    {"alignment.weight": 0, "cohesion.weight": 0.6, "separation.weight": 15, "noise.strength": 1.5}
    | {"neighbours.radius": 30, "neighbours.field_of_view": 360}
)
# Every bird sees across the ring, so cohesion is a central spring, and the radius is about speed / √wC.
_MILL = _SCHOOL.with_values(
    {"alignment.weight": 0.03, "cohesion.weight": 0.2, "separation.weight": 8, "separation.radius": 2}
    | {"neighbours.radius": 40, "neighbours.field_of_view": 300, "noise.strength": 0.1}
    | {"flight.min_speed": 4, "flight.max_speed": 7, "walls.margin": 10}
    | {"start.pattern": "ring", "start.order": 0.9, "start.density": 0.15}
)

_VICSEK = Model(
    rules=(HeadingAverage(), Walls(weight=1, margin=0.5), UniformAngleNoise()),
    motion=InstantTurn(),
    predator=Hawk(position=(1, 1, 1), alarm_radius=1, weight=3, speed=0.04),
    neighbours=Neighbourhood(rule="metric", radius=1),
    space=Space(dim=2, boundary="periodic", box=(5, 5, 5)),
    start=Cloud(centre=(2.5, 2.5, 2.5), density=4, shape=(1, 1, 1), order=0),
    clock=Clock(dt=1),
)

_COUZIN = Model(
    rules=(Zones(), Walls(weight=3), GaussianAngleNoise()),
    motion=LimitedTurn(),
    predator=Hawk(position=(20, 20, 30), alarm_radius=8, weight=5, speed=4),
    neighbours=Neighbourhood(rule="metric", radius=15, field_of_view=270),
    start=Cloud(centre=(50, 50, 30), density=0.1, shape=(1, 1, 1), order=0),
    clock=Clock(dt=0.1),
)
_COUZIN_2002 = replace(
    _COUZIN,
    rules=(SummedZones(orientation=3), *_COUZIN.rules[1:]),
    neighbours=Neighbourhood(rule="metric", radius=15),
)

PRESETS = {
    scene.preset: scene
    for scene in [
        Scene("starling", _STARLING, birds=24_000),
        Scene("starling-metric", _STARLING.with_values({"neighbours.rule": "metric"}), birds=24_000),
        Scene("starling-field", _STARLING_FIELD, birds=24_000),
        Scene("school", _SCHOOL, birds=250),
        Scene("swarm", _SWARM, birds=250),
        Scene("mill", _MILL, birds=150),
        Scene("vicsek", _VICSEK, birds=100),
        Scene("couzin", _COUZIN, birds=100),
        Scene("couzin-2002", _COUZIN_2002, birds=100),
    ]
}
