from dataclasses import dataclass, fields

import numpy as np

from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import HUNT, Birds, Predator, World
from murmur_gpu.physics.predators import stoop
from murmur_gpu.physics.random import LAUNCH_STREAM, bird_keys, random_direction
from murmur_gpu.physics.vectors import UP, capped, dot, length, scaled, unit

_LAUNCH_DISTANCE = 120.0  # m
_STAGGER = 2.5  # s that each falcon waits longer than the one before, once launched
_PERCH_HEIGHT = 20.0  # m above the quarry, between attacks
_COMMIT_DISTANCE = 20.0  # m; from here the line is held, so that birds can clear it
_PASS_TIME = 1.5  # s on that line
_SIDESTEP = 2.0  # leaving the falcon's line, against fleeing along it


@dataclass(frozen=True)
class Falcon(Predator):
    """Picks a bird, passes through the flock at it, draws off and picks another. It catches nothing."""

    wgsl = "physics/predators/falcon"

    weight: float = parameter(1.3, "", "how hard alarmed birds steer away", limits=(0, 100), slider=(0, 6))
    speed: float = parameter(
        24.0, "m/s", "the falcon's speed, outside a stoop", limits=(0, 1000), slider=(10, 45)
    )
    rest: float = parameter(
        8.0, "s", "time that it draws off for after each pass", limits=(0, 1000), slider=(0, 30)
    )

    tactic: str = parameter(
        "pass", "", "fly at the flock from its own level, or dive on it", choices=("pass", "stoop")
    )
    stoop_height: float = parameter(
        60.0, "m", "a stoop begins this far above its quarry", limits=(0, 1000), slider=(20, 150)
    )
    stoop_speed: float = parameter(
        35.0, "m/s", "the speed that a stoop reaches", limits=(0, 1000), slider=(20, 60)
    )
    navigation_gain: float = parameter(
        2.6, "", "N: a stoop turns N times as fast as its line of sight", limits=(0, 100), slider=(0, 6)
    )
    max_acceleration: float = parameter(
        25.0, "m/s²", "the falcon's hardest turn", limits=(0.1, 1000), slider=(5, 60)
    )

    def derived(self, dt: float) -> dict[str, float]:
        times = {"rest": self.rest, "pass": max(_PASS_TIME, dt), "stagger": _STAGGER}
        return {
            f"{name}_steps": round(time / dt) for name, time in (times | {"stoop": stoop.LONGEST}).items()
        }

    def steer(self, me: Birds, total: Array) -> Array:
        away = -me.offset_to(me.world.predator["position"])
        course = unit(me.world.predator["velocity"])
        off_line = unit(away - scaled(course, dot(away, course)))
        return scaled(unit(unit(away) + _SIDESTEP * off_line), self.weight * me.alarm**2)

    def hunt(self, world: World, rank: int, quarry_position: Array, quarry_velocity: Array) -> None:
        if world.predator["mode"] != HUNT:
            self._launch(world, rank, quarry_position)
        offset = world.space.separation(world.predator["position"], quarry_position)
        if self.tactic == "stoop":
            constants = vars(self) | self.derived(world.dt)
            stoop.steer(
                stoop.Stoop(*(constants[it.name] for it in fields(stoop.Stoop))),
                world,
                offset,
                quarry_velocity,
            )
        else:
            self._steer_pass(world, offset, quarry_velocity)
        world.predator["position"] += world.predator["velocity"] * world.dt

    def _launch(self, world: World, rank: int, quarry_position: Array) -> None:
        falcon, stoops = world.predator, self.tactic == "stoop"
        bearing = random_direction(bird_keys(world.seed, rank), world.step, LAUNCH_STREAM, 2)[0]
        distance = stoop.STANDOFF if stoops else _LAUNCH_DISTANCE
        away = world.space.flattened(
            distance * bearing + (self.stoop_height if stoops else _PERCH_HEIGHT) * UP
        )
        falcon["position"] = quarry_position + away
        falcon["velocity"] = -self.speed * (bearing if stoops else unit(away))
        falcon["resting"] = rank * self.derived(world.dt)["stagger_steps"]
        falcon["stooping"] = 0

    def _steer_pass(self, world: World, offset: Array, quarry_velocity: Array) -> None:
        falcon, space, steps = world.predator, world.space, self.derived(world.dt)
        if falcon["resting"] == 0 and length(offset) < _COMMIT_DISTANCE:
            falcon["resting"] = steps["rest_steps"] + steps["pass_steps"]
            falcon["attacks"] += 1

        course = unit(falcon["velocity"])
        if falcon["resting"] == 0:
            course = unit(offset + quarry_velocity * length(offset) / max(2 * self.speed, 1.0))
        else:
            falcon["resting"] -= 1
            if falcon["resting"] < steps["rest_steps"]:
                climb = np.clip((offset[2] + _PERCH_HEIGHT) / (2 * _PERCH_HEIGHT), -0.5, 0.5)
                course = unit(space.flattened(np.array([course[0], course[1], climb])))
        falcon["velocity"] += capped(
            self.speed * course - falcon["velocity"], self.max_acceleration * world.dt
        )


@dataclass(frozen=True)
class Peregrine(Falcon):
    """A falcon that stoops, for birds whose steering is an acceleration and who see it late."""

    alarm_radius: float = parameter(
        15.0, "m", "birds nearer than this flee", limits=(0, 1000), slider=(0, 80)
    )
    bubble: float = parameter(0.5, "m", "no bird ever ends a step nearer", limits=(0, 100), slider=(0, 10))
    weight: float = parameter(
        100.0, "m/s²", "how hard a bird at the falcon steers away", limits=(0, 1e4), slider=(0, 300)
    )
    tactic: str = parameter(
        "stoop", "", "fly at the flock from its own level, or dive on it", choices=("pass", "stoop")
    )
