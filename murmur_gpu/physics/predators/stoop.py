"""The falcon's stoop: it circles up above the flock, dives on one bird, pulls out and climbs again."""

import math
from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import World
from murmur_gpu.physics.vectors import UP, capped, dot, length, rotated, unit, unit_or

STANDOFF = 80.0  # m; the radius of the circle that it climbs on
LONGEST = 10.0  # s, after which a stoop that has not arrived is given up
_HIGH_ENOUGH = 0.9  # of stoop_height
_STEEPEST_CLIMB = 0.5  # rise over run
_EASING = 20.0  # m off its circle or its height, for each unit of slope back to it
_LOCKED_ON = math.cos(math.radians(30))  # with its quarry further off its nose, it first turns to face it
_STRIKE_RANGE = 20.0  # m; a quarry this near that is drawing away has been passed
_BLIND_RANGE = 3.0  # m; nearer, the line of sight swings too wildly to steer by
_HEAD_ON = 0.1  # sine of the angle within which it always passes on the same side, so rounding cannot choose
_TURN_GAIN = 4.0  # rad/s for each radian off course
_SPEED_CHANGE = 9.81  # m/s²
_LOWEST = 2.0  # m above the water, which is at z = 0
_LEAST_ROOM = 4.0  # m under a quarry that is lower than 6 m, where the viewer draws the water instead
_AHEAD = np.array([1.0, 0.0, 0.0])


@dataclass(frozen=True)
class Stoop:
    """The parameters that a stoop is flown by, as `Falcon` declares and derives them."""

    speed: float
    stoop_height: float
    stoop_speed: float
    navigation_gain: float
    max_acceleration: float
    rest_steps: float
    stoop_steps: float


def navigation_turn(gain: float, offset: Array, relative_velocity: Array) -> Array:
    """Proportional navigation: `gain` times the angular velocity of the line of sight, rad/s."""
    return gain * np.cross(offset, relative_velocity) / max(float(dot(offset, offset)), _BLIND_RANGE**2)


def steer(p: Stoop, world: World, offset: Array, quarry_velocity: Array) -> None:
    """Update the phase and the velocity of `world.predator`. `offset` leads to its quarry."""
    falcon = world.predator
    speed, course = float(length(falcon["velocity"])), unit_or(falcon["velocity"], _AHEAD)
    relative_velocity = quarry_velocity - falcon["velocity"]
    _change_phase(p, world, offset, relative_velocity)

    if not falcon["stooping"]:
        turn = _turn_to(course, world.space.flattened(_climbing_course(p, course, offset)))
    elif dot(course, unit(offset)) < _LOCKED_ON and length(offset) > _STRIKE_RANGE:
        turn = _turn_to(course, offset)
    else:
        turn = navigation_turn(p.navigation_gain, offset, relative_velocity)
    hardest = p.max_acceleration / max(speed, 1.0)
    if _nears_water(p, world, course, offset):
        turn = hardest * unit_or(np.cross(course, UP), _AHEAD)
    turn = capped(turn - course * dot(turn, course), hardest)

    change = _SPEED_CHANGE * world.dt
    speed += np.clip((p.stoop_speed if falcon["stooping"] else p.speed) - speed, -change, change)
    falcon["velocity"] = speed * rotated(course, turn * world.dt)


def _change_phase(p: Stoop, world: World, offset: Array, relative_velocity: Array) -> None:
    falcon = world.predator
    falcon["resting"] = max(falcon["resting"], 1) - 1
    if falcon["stooping"]:
        passed = length(offset) < _STRIKE_RANGE and dot(offset, relative_velocity) > 0
        if passed or falcon["resting"] == 0:
            falcon["stooping"], falcon["resting"] = 0, p.rest_steps
            falcon["attacks"] += 1
        return
    open_sky = world.space.dim == 3 and world.space.boundary == "open"  # else the height may be out of reach
    if falcon["resting"] == 0 and (-offset[2] >= _HIGH_ENOUGH * p.stoop_height or not open_sky):
        falcon["stooping"], falcon["resting"] = 1, p.stoop_steps


def _climbing_course(p: Stoop, course: Array, offset: Array) -> Array:
    """Round the quarry, the way that it is going already; but out of a dive, straight on and up."""
    level = offset * (1.0, 1.0, 0.0)
    inward = unit(level)
    around = np.cross(UP, inward) * (1.0 if np.cross(inward, course)[2] >= -_HEAD_ON else -1.0)
    circling = unit(around + inward * (length(level) - STANDOFF) / _EASING)
    climb = np.clip((offset[2] + p.stoop_height) / _EASING, -_STEEPEST_CLIMB, _STEEPEST_CLIMB)
    diving = course[2] < min(climb, 0.0) - 0.1
    wanted: Array = (unit(course * (1.0, 1.0, 0.0)) if diving else circling) + climb * UP
    return wanted


def _turn_to(course: Array, wanted: Array) -> Array:
    axis = np.cross(course, unit(wanted))
    return _TURN_GAIN * (unit_or(axis, UP) if dot(course, wanted) < 0 else axis)


def _nears_water(p: Stoop, world: World, course: Array, offset: Array) -> bool:
    """Whether only its hardest pull-out, begun within two steps, would keep it dry."""
    falcon = world.predator
    fastest = max(float(length(falcon["velocity"])), p.stoop_speed if falcon["stooping"] else p.speed)
    room = max(falcon["position"][2] + world.origin[2] - _LOWEST, _LEAST_ROOM - offset[2])
    sink = fastest**2 / p.max_acceleration * (1 - length(course[:2])) - 2 * fastest * world.dt * course[2]
    return bool(course[2] < 0 and room < sink)
