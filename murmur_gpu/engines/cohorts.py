"""Calling pieces' numpy forms, which see one value of each parameter, on birds that differ.

A cohort is the birds whose values of one piece are all alike, and the piece is called once for each.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array, Indices
from murmur_gpu.errors import InputError
from murmur_gpu.models.individuals import group_ends, group_numbers
from murmur_gpu.models.model import Model
from murmur_gpu.models.own_pieces import citing, has_method
from murmur_gpu.physics.contract import EVERYONE, Behaviour, Pose, Rows, Rule, World


class SpoiltError(Exception):
    """A step has met a value that is not finite. The argument, if there is one, is the piece's section."""


class Cohorts:
    def __init__(self, model: Model, birds: int) -> None:
        self.model, self.birds = model, birds
        self._found: dict[str, tuple[list[Any], Indices] | None] = {}

    @cached_property
    def groups(self) -> Indices:
        return group_numbers(group_ends(self.model.groups, self.birds))

    @cached_property
    def _confining(self) -> list[Rule]:
        return [rule for rule in self.model.steering if has_method(rule, "confine")]

    def _cohorts(self, piece: Behaviour) -> tuple[list[Any], Indices] | None:
        """As `Variation.cohorts`; None if all birds are alike."""
        if piece.section not in self._found:
            if (variation := self.model.variation(piece, self.birds)).is_uniform:
                self._found[piece.section] = None
            else:
                pieces, which = variation.cohorts()
                self._found[piece.section] = list(pieces), which
        return self._found[piece.section]

    def of(self, piece: Behaviour, ids: Rows = EVERYONE) -> Iterator[tuple[Any, Rows]]:
        """Each cohort's piece, and the rows of `ids` that are in it, even if there are none."""
        if (found := self._cohorts(piece)) is None:
            return iter([(piece, EVERYONE)])
        pieces, which = found
        ends = np.bincount(which[ids], minlength=len(pieces)).cumsum()
        return zip(pieces, np.split(np.argsort(which[ids], kind="stable"), ends[:-1]), strict=True)

    def values(self, piece: Behaviour, name: str) -> Array:
        """Each bird's value of an attribute of the piece."""
        pieces, which = self._cohorts(piece) or ([piece], np.zeros(self.birds, np.intp))
        return np.array([getattr(each, name) for each in pieces], np.float64)[which]

    def checked(self, piece: Behaviour, function: str, value: Any, like: Array) -> Array:
        """What a piece has given. If it is a user's, that must be finite and suit an array `like` this."""
        if piece.section not in self.model.own_sections:
            given: Array = value
            return given
        given = shaped(piece, function, value, like.shape)
        if not np.isfinite(given).all():
            raise SpoiltError(piece.section)
        return given

    def confined(self, world: World, pose: Pose, ids: Rows | None) -> Pose:
        """`pose` as every rule's `confine` leaves these birds or, with none, a predator; wrapped."""
        space = self.model.space
        position, heading = np.array(space.wrapped(pose.position)), np.array(pose.heading)
        for rule in self._confining:
            for piece, rows in [(rule, EVERYONE)] if ids is None else self.of(rule, ids):
                before = Pose(position[rows], heading[rows])
                kept = piece.confine(world.rows(rows), before)
                # Checked first, since wrapping would hide a NaN.
                position[rows] = space.wrapped(self.checked(piece, "confine", kept.position, before.position))
                heading[rows] = self.checked(piece, "confine", kept.heading, before.heading)
        return Pose(position, heading)


def cohorts_of(models: Sequence[Model], birds: int) -> list[Cohorts]:
    """For each replica. Those with one model share them."""
    cohorts = {model: Cohorts(model, birds) for model in set(models)}
    return [cohorts[model] for model in models]


def shaped(piece: Behaviour, function: str, value: Any, shape: tuple[int, ...]) -> Array:
    """One value may stand for every row's."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or array.shape not in (shape, shape[1:], (), (1, *shape[1:])):
        with citing(getattr(type(piece), function)):
            found = f"shape {array.shape}" if array.dtype.kind in "biuf" else type(value).__name__
            raise InputError(
                f"{type(piece).__name__}.{function} must give an array of shape {shape}, not {found}"
            )
    array = array.astype(np.float64, copy=False)
    return array if array.shape == shape else np.broadcast_to(array, shape)


def of_type(piece: Behaviour, function: str, value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        with citing(getattr(type(piece), function)):
            raise InputError(f"{type(piece).__name__}.{function} must return a {kind.__name__}")
    return value
