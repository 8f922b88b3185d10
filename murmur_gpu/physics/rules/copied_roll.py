from dataclasses import dataclass

import numpy as np

from murmur_gpu.core.fields import Field
from murmur_gpu.core.params import parameter
from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError
from murmur_gpu.physics.contract import Birds, Neighbours, Rule
from murmur_gpu.physics.space import Space
from murmur_gpu.physics.vectors import dot, left_of, scaled

_AT_REST = 1e-3  # s; a clock under this is rounding error
_CUE_TIME = 0.1  # s for which a roll, once noticed, is news


@dataclass(frozen=True)
class CopiedRoll(Rule):
    """A bird rolls into a short banked turn, and then rests. Its `roll` is the time left, signed + for left.

    It does so a reaction time after a neighbour, away from a close falcon, or when several turn sharply.
    Each bird makes the whole turn anew, so the wave is not damped.
    """

    section = "roll"
    wgsl = "physics/rules/copied_roll"
    fields = {"roll": Field(0.0, "s", "time left of a roll and the rest after it; positive to the left")}

    rate: float = parameter(
        6.0, "rad/s", "the fastest turn of a roll; 0 for none", limits=(0, 100), slider=(0, 8)
    )
    time: float = parameter(0.3, "s", "how long a roll lasts", limits=(0.01, 10), slider=(0.2, 1))
    rest: float = parameter(
        3.0, "s", "the time after it in which a bird will not roll", limits=(0, 20), slider=(0, 8)
    )
    reaction_time: float = parameter(
        0.038, "s", "from a neighbour's roll to the bird's own", limits=(0.001, 1), slider=(0.02, 0.2)
    )
    cue_rate: float = parameter(
        2.7, "rad/s", "a neighbour's turn counts as sharp above this", limits=(0.01, 100), slider=(0.5, 4)
    )
    quorum: int = parameter(7, "", "so many sharp turns the same way start a roll", limits=(1, 32))
    startle: float = parameter(0.3, "", "an alarm above this starts a roll", limits=(0, 1))

    @property
    def cycle(self) -> float:
        return self.time + self.rest

    def check(self, space: Space) -> None:
        if self.cycle < self.reaction_time + _CUE_TIME:
            raise InputError(
                f"roll.time and roll.rest must add up to {_CUE_TIME:g} s more than roll.reaction_time, "
                "or no bird could see a roll"
            )

    def derived(self, dt: float) -> dict[str, float]:
        return {"cycle": self.cycle, "cue_time": max(_CUE_TIME, dt)}

    def pair(self, me: Birds, other: Neighbours) -> Array:
        """Of a roll that is news: its side, 1, and how long ago it was noticed. And a sharp turn's side."""
        cue_time = self.derived(me.world.dt)["cue_time"]
        noticed = self.cycle - np.abs(other.roll) + me.world.dt - self.reaction_time
        news = (np.abs(other.roll) > _AT_REST) & (noticed >= 0) & (noticed < cue_time)
        sharp = np.sign(other.spin[:, 2]) * (np.abs(other.spin[:, 2]) > self.cue_rate)
        return np.column_stack(
            [news * np.sign(other.roll), news, news * np.minimum(noticed, me.world.dt), sharp]
        )

    def steer(self, me: Birds, total: Array) -> Array:
        # Under 0 only if the cycle was shortened in flight; the bird then waits until its clock is within it.
        share = np.clip((self.cycle - np.abs(me.roll) + me.world.dt / 2) / self.time, 0, 1)
        rate = self.rate * np.sign(me.roll) * np.sin(np.pi * share) ** 2
        return scaled(left_of(me.heading), np.where(np.abs(me.roll) > _AT_REST, rate * me.speed, 0))

    def roll(self, me: Birds, total: Array) -> Array:
        sides, seen, lateness, turns = total.T
        escape = dot(-me.offset_to(me.world.predator["position"]), left_of(me.heading))
        side = np.select(
            [seen > 0, me.alarm > self.startle, np.abs(turns) >= self.quorum],
            [np.sign(sides), np.where(escape < 0, -1, 1), np.sign(turns)],
        )
        # Counting from the moment within the step keeps the wave's speed free of dt.
        begun = side * (self.cycle - lateness / np.maximum(seen, 1))
        running = np.sign(me.roll) * np.maximum(np.abs(me.roll) - me.world.dt, 0)
        return np.where(np.abs(me.roll) > _AT_REST, running, begun)
