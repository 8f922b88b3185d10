"""The numpy engine: the same model and random numbers as the GPU's, in float64."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from murmur_gpu.core.state import Array, Indices, State
from murmur_gpu.errors import InputError, not_finite
from murmur_gpu.models.model import Model, SpoiltError
from murmur_gpu.models.own_rules import has_twin
from murmur_gpu.physics.contract import Birds, Neighbours, Pose, Rule, World, check_one_roll
from murmur_gpu.physics.predators.pack import Pack
from murmur_gpu.physics.random import TWIN_STREAM, bird_keys, random_direction
from murmur_gpu.physics.vectors import TINY, UP, dot, length, scaled, unit

MAX_BIRDS = 5_000_000  # in all replicas; a step needs about 3 kB a bird


class ReferenceEngine:
    adapter = "numpy (float64)"

    def __init__(self, models: Sequence[Model], state: State) -> None:
        for rule in models[0].rules:
            if not has_twin(rule):
                raise InputError(
                    f"the rule {rule.section} has no numpy form here; use engine 'gpu', or pass "
                    "rules=[...] with a class that has a `steer` method"
                )
        check_one_roll(_rolling_rules(models[0]))
        self._models = models
        self._state = state

    def restarted(self, models: Sequence[Model], state: State) -> "ReferenceEngine":
        return ReferenceEngine(models, state)

    @staticmethod
    def check_room(models: Sequence[Model], birds: int) -> None:
        if birds * len(models) > MAX_BIRDS:
            raise InputError(
                f"birds must be at most {MAX_BIRDS // len(models):,} on the numpy engine, not {birds:,}"
            )

    @property
    def steps(self) -> int:
        return self._state.step

    def step(self, steps: int) -> None:
        for _ in range(steps):
            following = copy.deepcopy(self._state)  # an interrupted step must leave the old state whole
            for replica, model in enumerate(self._models):
                try:
                    _advance(model, following, replica)
                except SpoiltError as spoilt:
                    raise not_finite(
                        self.steps + 1, replica if following.replicas > 1 else None, spoilt.args
                    ) from None
            self._state = replace(following, step=following.step + 1)

    def wait(self) -> None:
        """Steps are finished when `step` returns."""

    def set_models(self, models: Sequence[Model]) -> None:
        self._models = models

    def state(self) -> State:
        return self._state

    def links(self, replica: int) -> tuple[Indices, Indices]:
        model, state = self._models[replica], self._state
        return model.neighbours.links(model.space, state.positions[replica], state.headings[replica])


def _rolling_rules(model: Model) -> int:
    return sum(type(rule).roll is not Rule.roll for rule in model.rules)


def _advance(model: Model, state: State, replica: int) -> None:
    """Step one replica in place."""
    seed = int(state.seeds[replica])
    world = World(
        model.clock.dt,
        state.step % 2**32,
        seed,
        model.space,
        state.origins[replica],
        state.predators[replica, 0],
    )
    unknown = np.zeros(state.birds)
    roll = dot(state.spins[replica], state.headings[replica]) if _rolling_rules(model) else unknown
    spin = state.spins[replica] - scaled(state.headings[replica], roll)
    if model.space.dim == 2:  # the rounding left in x and y would tip a bird out of the plane
        spin *= UP
    me = Birds(
        world,
        key=bird_keys(seed, np.arange(state.birds)),
        position=state.positions[replica],
        heading=state.headings[replica],
        speed=state.speeds[replica],
        spin=spin,
        roll=roll,
        alarm=unknown,
        neighbours=unknown,
        range=unknown,
    )
    pack = Pack(model.predator, world, state.predators[replica], state.tallies[replica])
    pack.move(me, model.confined)
    me, steering, next_roll = _steer(model, pack.alarmed(me))
    move = model.motion.fly(me, steering)
    clear = pack.outside_bubbles(me.position + move.displacement, move.heading)
    pose = pack.escaped(model.confined(me.world, Pose(clear, move.heading)), me, model.confined)
    if not all(np.isfinite(it).all() for it in (pose.position, pose.heading, move.speed, move.spin)):
        raise SpoiltError
    pack.note_approach(pose.position)
    state.positions[replica], state.headings[replica] = pose.position, pose.heading
    state.speeds[replica], state.spins[replica] = move.speed, move.spin
    if next_roll is not None:
        state.spins[replica] += scaled(pose.heading, next_roll - dot(move.spin, pose.heading))


def _steer(model: Model, me: Birds) -> tuple[Birds, Array, Array | None]:
    """The birds with their neighbour counts and ranges filled in, the steering sum, and the next roll."""
    count, space = len(me.speed), model.space
    birds, others = model.neighbours.links(space, me.position, me.heading)
    offset = space.separation(me.position[birds], me.position[others])
    distance = length(offset)
    direction = unit(offset)
    twins = distance < TINY
    direction[twins] = random_direction(me.key[birds[twins]], me.world.step, TWIN_STREAM, space.dim)
    other = Neighbours(
        offset, distance, direction, me.heading[others], me.speed[others], me.spin[others], me.roll[others]
    )
    viewer = me.rows(birds)

    ranges = np.full(count, model.neighbours.reach if model.neighbours.rule == "metric" else 0.0)
    np.maximum.at(ranges, birds, distance)
    me = replace(me, neighbours=np.bincount(birds, minlength=count).astype(np.float64), range=ranges)
    steering, next_roll = np.zeros((count, 3)), None
    for rule in model.steering:
        terms = rule.pair(viewer, other)
        total = np.zeros((count, *terms.shape[1:]))
        for column in np.ndindex(terms.shape[1:]):
            total[:, *column] = np.bincount(birds, terms[:, *column], count)
        steering += model.checked(rule, rule.steer(me, total))
        if (roll := rule.roll(me, total)) is not None:
            next_roll = model.checked(rule, roll)
    for rule in model.steering:
        steering = model.checked(rule, rule.revise(me, space.flattened(steering)))
    return me, space.flattened(steering), next_roll
