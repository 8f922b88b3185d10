"""What a piece sees and returns. wgsl/physics/contract.wgsl has the twins of the functions.

Where a WGSL function handles one bird or one pair, its numpy form handles a row for each. The members and
properties that are annotated with a WGSL type make up the WGSL structs.
"""

import math
import os
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from murmur_gpu.core.params import Piece, Vector, parameter
from murmur_gpu.core.state import MAX_PREDATORS, Array, Indices, Words
from murmur_gpu.errors import InputError
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import length, rotated, scaled, sinc, unit

Circle = tuple[float, float, float]  # x, y and radius, m
Numbers = Annotated[Array, "f32"]
Vectors = Annotated[Array, "vec3f"]


def check_one_roll(rolling_rules: int) -> None:
    if rolling_rules > 1:
        raise InputError("a bird has one roll, so only one rule of a model may have a `roll` function")


def relaxation(dt: float, lag: float) -> float:
    """The share of the way to its goal that something with this lag covers in a step."""
    return -math.expm1(-dt / lag) if lag > 0 else 1.0


@dataclass(frozen=True)
class World:
    dt: Annotated[float, "f32"]
    step: Annotated[int, "u32"]
    seed: Annotated[int, "u32"]
    space: Space
    origin: Vectors
    # A record of state.PREDATOR: the one being moved or, while several fly, each bird's nearest.
    predator: Annotated[Any, "Predator"]

    @property
    def box(self) -> Vectors:
        return np.array(self.space.box)

    def local(self, point: Vector) -> Array:
        """A point as users give it, counted from the origin as birds' positions are."""
        return self.space.wrapped(self.space.flattened(np.subtract(point, self.origin)))


@dataclass(frozen=True)
class Birds:
    world: World
    key: Annotated[Words, "u32"]  # for random numbers
    position: Vectors
    heading: Vectors
    speed: Numbers
    spin: Vectors
    roll: Numbers  # what the model's `roll` function gave a step ago; 0 without one
    alarm: Numbers  # 0 when calm, 1 at the predator
    neighbours: Numbers  # how many; known in `steer`, not in `pair`
    range: Numbers  # m to the farthest neighbour (topological) or the radius (metric); likewise

    @property
    def velocity(self) -> Vectors:
        return scaled(self.heading, self.speed)

    def one_sidedness(self, summed_directions: Array) -> Array:
        """0 with neighbours all round, and 1 with all of them in one direction."""
        return length(summed_directions) / np.maximum(self.neighbours, 1)

    def offset_to(self, point: Array) -> Array:
        return self.world.space.separation(self.position, point)

    def spin_to(self, heading: Array) -> Array:
        """About the angular velocity, in rad/s, of turning to `heading` in one step."""
        return np.cross(self.heading, heading) / self.world.dt

    def along_arc(self, speed: Array, spin: Array) -> "Move":
        """A step along the exact arc of this speed and spin."""
        half_turn = spin * self.world.dt / 2
        midway = rotated(self.heading, half_turn)
        chord = scaled(midway, speed * self.world.dt * sinc(length(half_turn)))
        return Move(chord, unit(rotated(midway, half_turn)), speed, spin)

    def rows(self, indices: Indices) -> Self:
        world = self.world
        if world.predator.ndim:
            world = replace(world, predator=world.predator[indices])
        arrays = {name: rows[indices] for name, rows in vars(self).items() if name != "world"}
        return replace(self, world=world, **arrays)


@dataclass(frozen=True)
class Neighbours:
    offset: Vectors  # m, from the bird to its neighbour
    distance: Numbers
    direction: Vectors  # unit; random between two birds on one point, so that they can part
    heading: Vectors
    speed: Numbers
    spin: Vectors
    roll: Numbers

    @property
    def velocity(self) -> Vectors:
        return scaled(self.heading, self.speed)


@dataclass(frozen=True)
class Move:
    displacement: Vectors
    heading: Vectors
    speed: Numbers
    spin: Vectors


@dataclass(frozen=True)
class Pose:
    position: Vectors
    heading: Vectors


WGSL_STRUCTS = {"World": World, "Bird": Birds, "Neighbour": Neighbours, "Move": Move, "Pose": Pose}


def wgsl_members(kind: type) -> dict[str, str]:
    """The WGSL type of each member of one of those structs."""
    hints = dict(kind.__annotations__)
    for name, member in vars(kind).items():
        if isinstance(member, property):
            hints[name] = member.fget.__annotations__["return"]
    return {name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")}


@dataclass(frozen=True)
class Behaviour(Piece):
    """A piece with WGSL of its own."""

    # A built-in piece gives a stem under wgsl/. A user's gives a .wgsl file, or the code itself.
    wgsl: ClassVar[str | os.PathLike[str]]

    def check(self, space: Space) -> None:
        """Raise InputError if the parameters cannot hold together, or not in this space."""


@dataclass(frozen=True)
class Rule(Behaviour):
    """A part of the steering, with any of `steer` (with `pair`), `revise` and `confine`, in WGSL and here.

    One rule of a model may also have `roll`, its bird's only memory.
    """

    def pair(self, me: Birds, other: Neighbours) -> Array:
        """What one neighbour adds to the bird's total. A rule that ignores neighbours leaves this out."""
        return np.zeros((len(other.distance), 0))

    def steer(self, me: Birds, total: Array) -> Array:
        """The steering vector, from the total over the neighbours."""
        return np.zeros_like(me.position)

    def roll(self, me: Birds, total: Array) -> Array | None:
        """Each bird's `roll` after this step. It is kept as the part of the spin about the heading."""
        return None

    def revise(self, me: Birds, steering: Array) -> Array:
        """Change the sum of all rules' steering, as a limit or noise does. Rules revise in their order."""
        return steering

    def confine(self, world: World, pose: Pose) -> Pose:
        """Where a bird, or the predator, that has flown to `pose` may end its step."""
        return pose

    def obstacles(self, space: Space) -> tuple[Circle, ...]:
        """The upright cylinders that the rule keeps birds out of, for drawing."""
        return ()


@dataclass(frozen=True)
class Motion(Behaviour):
    """How the steering sum moves a bird."""

    section = "flight"

    @property
    def cruising_speed(self) -> float:
        """The speed, in m/s, of a fresh flock: by default the parameter `speed`, or 0 without one."""
        return getattr(self, "speed", 0.0)

    def fly(self, me: Birds, steering: Array) -> Move:
        raise NotImplementedError


@dataclass(frozen=True)
class Start(Piece):
    """Where a fresh flock begins."""

    section = "start"

    def flock(self, space: Space, birds: int, seed: int) -> tuple[Array, Array]:
        """Positions and headings."""
        raise NotImplementedError


OFF, HUNT, PLACED = range(3)
BUBBLE_MARGIN = 1e-3  # m outside the bubble, so that rounding cannot leave a bird within
# A bird caught between a bubble and an obstacle tries so many places, each this much farther off.
ESCAPE_TRIES = 256
ESCAPE_GROWTH = 1.03
FIRST_ESCAPE = 1 / 128  # of the bubble; the last try is 15 bubbles away


@dataclass(frozen=True)
class Predator(Rule):
    """A rule for fleeing, and the flight of what is fled from. The engine keeps birds out of its bubble."""

    section = "predator"
    # Whether it sets out from `position` after the nearest bird, or picks its quarry at random.
    hunts_nearest: ClassVar[bool] = False

    mode: str = parameter(
        "off", "", "absent, hunting, or still at `position`", choices=("off", "hunt", "placed")
    )
    count: int = parameter(
        1,
        "",
        "how many; if placed, the others stand `alarm_radius` from the first",
        limits=(1, MAX_PREDATORS),
    )
    position: Vector = parameter((0.0, 0.0, 60.0), "m", "where a placed predator is", slider=(-200, 200))
    alarm_radius: float = parameter(
        38.0, "m", "birds nearer than this flee", limits=(0, 1000), slider=(0, 80)
    )
    bubble: float = parameter(4.0, "m", "no bird ever ends a step nearer", limits=(0, 100), slider=(0, 10))

    @property
    def hunting_speed(self) -> float:
        """Its usual speed, m/s; 0 unless it hunts."""
        return getattr(self, "speed", 0.0) if self.mode == "hunt" else 0.0

    def station(self, world: World, rank: int) -> Array:
        """Where predator number `rank` is placed: the first at `position`, the others on a ring round it."""
        bearing = math.tau * (rank - 1) / (MAX_PREDATORS - 1)
        aside = self.alarm_radius * min(rank, 1) * np.array([math.cos(bearing), math.sin(bearing), 0.0])
        return world.space.wrapped(world.local(self.position) + aside)

    def hunt(self, world: World, rank: int, quarry_position: Array, quarry_velocity: Array) -> None:
        """Update `world.predator`, number `rank`, for one step; its mode is still that of the last step."""
        raise NotImplementedError
