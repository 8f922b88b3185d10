"""What all predators have in common. The twins are pack.wgsl and bubble.wgsl."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from murmur_gpu.core.state import Array, Indices
from murmur_gpu.physics.contract import (
    BUBBLE_MARGIN,
    ESCAPE_GROWTH,
    ESCAPE_TRIES,
    FIRST_ESCAPE,
    HUNT,
    OFF,
    PLACED,
    Birds,
    Pose,
    Predator,
    World,
)
from murmur_gpu.physics.probes import probe_ids
from murmur_gpu.physics.random import ESCAPE_STREAM, QUARRY_STREAM, bird_keys, random_bits, random_direction
from murmur_gpu.physics.vectors import TINY, dot, length, scaled, unit_or

Confined = Callable[[World, Pose, Indices | None], Pose]  # for the birds with these ids, or for a predator


class Pack:
    """One replica's predators during one step. It changes `records` and `tallies` in place."""

    def __init__(self, piece: Predator, world: World, records: NDArray[Any], tallies: Any) -> None:
        self._piece, self._world, self._tallies = piece, world, tallies
        self._records = records[: piece.count]
        self._mode = piece.declared()["mode"].choices.index(piece.mode)

    def move(self, birds: Birds, confined: Confined) -> None:
        piece = self._piece
        for rank, record in enumerate(self._records):
            world = replace(self._world, predator=record)
            setting_out = self._mode == HUNT and piece.hunts_nearest and record["mode"] == OFF
            if self._mode == PLACED or setting_out:
                record["position"], record["velocity"] = piece.station(world, rank), 0.0
            if self._mode == HUNT:
                quarry = self._quarry(birds, rank)
                piece.hunt(world, rank, birds.position[quarry], birds.heading[quarry] * birds.speed[quarry])
                pose = confined(world, Pose(record["position"][None], record["velocity"][None]), None)
                record["position"], record["velocity"] = pose.position[0], pose.heading[0]
            record["position"], record["mode"] = world.space.wrapped(record["position"]), self._mode

    def alarmed(self, birds: Birds, alarm_radius: Array) -> Birds:
        """The birds, each knowing of its nearest predator."""
        if self._mode == OFF:
            return birds
        nearest = self._nearest(birds.position)
        gaps = length(birds.offset_to(nearest["position"]))
        alarm = np.maximum(1 - gaps / np.maximum(alarm_radius, TINY), 0)
        return replace(birds, world=replace(birds.world, predator=nearest), alarm=alarm)

    def outside_bubbles(self, positions: Array, headings: Array) -> Array:
        """A bird in a bubble is counted, and goes straight out from its centre until it is in none."""
        if self._mode == OFF:
            return positions
        space, bubble = self._world.space, self._piece.bubble
        away = space.separation(self._nearest(positions)["position"], positions)
        inside = length(away) < bubble
        self._tallies["bubble_pushes"] += np.uint32(np.count_nonzero(inside))
        outward = unit_or(away[inside], headings[inside])
        pushed = positions[inside] + scaled(outward, bubble + BUBBLE_MARGIN - length(away[inside]))
        for _ in self._records[1:]:  # a straight line leaves each of the other bubbles at most once
            for centre in self._records["position"]:
                offset = space.separation(centre, pushed)
                along, square = dot(offset, outward), dot(offset, offset)
                beyond = np.sqrt(np.maximum(along**2 + (bubble + BUBBLE_MARGIN) ** 2 - square, 0)) - along
                pushed += scaled(outward, np.where(square < bubble**2, beyond, 0.0))
        clear = positions.copy()
        clear[inside] = pushed
        return clear

    def escaped(self, pose: Pose, birds: Birds, confined: Confined) -> Pose:
        """A bird that a wall or a pillar has put back in a bubble tries places at random, ever farther off,
        until one is clear of both."""
        if self._mode == OFF:
            return pose
        world, bubble = self._world, self._piece.bubble
        caught = np.flatnonzero(self._gaps(pose.position).min(axis=0) < bubble)
        self._tallies["bubble_pushes"] += np.uint32(len(caught))
        positions, headings = pose.position.copy(), pose.heading.copy()
        for attempt in range(ESCAPE_TRIES):
            if not len(caught):
                break
            reach, own = FIRST_ESCAPE * bubble * ESCAPE_GROWTH**attempt, birds.rows(caught)
            away = random_direction(own.key + np.uint32(attempt), world.step, ESCAPE_STREAM, world.space.dim)
            tried = confined(own.world, Pose(positions[caught] + reach * away, headings[caught]), caught)
            clear = self._gaps(tried.position).min(axis=0) >= bubble + BUBBLE_MARGIN
            positions[caught[clear]], headings[caught[clear]] = tried.position[clear], tried.heading[clear]
            caught = caught[~clear]
        return Pose(positions, headings)

    def note_approach(self, positions: Array) -> None:
        if self._mode != OFF:
            self._tallies["closest"] = min(self._tallies["closest"], self._gaps(positions).min())

    def _gaps(self, positions: Array) -> Array:
        """From each predator to each position, m."""
        return length(self._world.space.separation(self._records["position"][:, None], positions))

    def _nearest(self, positions: Array) -> Any:
        return self._records[self._gaps(positions).argmin(axis=0) if len(self._records) > 1 else 0]

    def _quarry(self, birds: Birds, rank: int) -> int:
        record, count = self._records[rank], len(birds.speed)
        if self._piece.hunts_nearest:  # of its own share of the ids, or hawks would merge on one bird
            shares = min(len(self._records), count)
            own = np.arange(rank % shares, count, shares)
            return int(own[length(birds.offset_to(record["position"]))[own].argmin()])
        probes = probe_ids(count)
        draw = random_bits(bird_keys(self._world.seed, rank), int(record["attacks"]), QUARRY_STREAM)
        return probes[int(draw[0]) % len(probes)]
