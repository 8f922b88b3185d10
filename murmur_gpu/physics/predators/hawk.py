from dataclasses import dataclass

from murmur_gpu.core.params import Vector, parameter
from murmur_gpu.core.state import Array
from murmur_gpu.physics.contract import Birds, Predator, World, relaxation
from murmur_gpu.physics.vectors import scaled, unit


@dataclass(frozen=True)
class Hawk(Predator):
    """Pure pursuit of whichever bird is nearest. It catches nothing. Birds flee by wH (1 − d/R)."""

    wgsl = "physics/predators/hawk"
    hunts_nearest = True

    position: Vector = parameter(
        (15.0, 15.0, 25.0), "m", "where a placed hawk is, and where a hunt sets out", slider=(0, 200)
    )
    alarm_radius: float = parameter(
        12.0, "m", "R: birds nearer than this flee", limits=(0, 1000), slider=(0, 40)
    )
    bubble: float = parameter(0.0, "m", "no bird ends a step nearer", limits=(0, 100), slider=(0, 10))
    weight: float = parameter(
        40.0, "", "wH: the push at the hawk, in the unit of the other rules", limits=(0, 1e4), slider=(0, 100)
    )
    speed: float = parameter(8.0, "m/s", "the hawk's speed", limits=(0, 1000), slider=(0, 25))
    turn_time: float = parameter(
        0.4, "s", "lag of its velocity behind the line to its quarry", limits=(0, 100), slider=(0, 2)
    )

    def derived(self, dt: float) -> dict[str, float]:
        return {"relaxation": relaxation(dt, self.turn_time)}

    def steer(self, me: Birds, total: Array) -> Array:
        return scaled(unit(-me.offset_to(me.world.predator["position"])), self.weight * me.alarm)

    def hunt(self, world: World, rank: int, quarry_position: Array, quarry_velocity: Array) -> None:
        hawk = world.predator
        wanted = self.speed * unit(world.space.separation(hawk["position"], quarry_position))
        hawk["velocity"] += relaxation(world.dt, self.turn_time) * (wanted - hawk["velocity"])
        hawk["position"] += hawk["velocity"] * world.dt
