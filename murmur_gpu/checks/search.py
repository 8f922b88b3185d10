"""The neighbour search against a comparison of all pairs."""

import numpy as np

from murmur_gpu.checks.result import Finding
from murmur_gpu.core.state import Array
from murmur_gpu.simulation import Simulation

_BIRDS = 450
_BOX = 32.0  # m
# Positions on a lattice this fine make every squared distance exact in f32, so no near-tie needs excusing.
_LATTICE = 1 / 64  # m


def pairs_within_radius(engine: str) -> list[Finding]:
    radius = 5.0 + _LATTICE / 2
    positions = _on_lattice(np.random.default_rng(1).random((_BIRDS, 3)) * _BOX) % _BOX
    found = _found(
        engine, positions, {"space.boundary": "periodic", "space.box": _BOX, "neighbours.radius": radius}
    )
    offsets = positions[:, None] - positions
    expected = _squares(offsets - _BOX * np.round(offsets / _BOX)) <= radius**2
    return [
        Finding(f"pairs among {_BIRDS} boids in a periodic box", found.sum() / 2, expected.sum() / 2),
        Finding("links that differ from brute force", np.sum(found != expected).item(), 0),
    ]


def nearest_k(engine: str) -> list[Finding]:
    """On a flock with a dense core, stragglers, and a cubic block in which distances tie."""
    rng = np.random.default_rng(2)
    cloud = rng.standard_normal((_BIRDS, 3)) * rng.choice([0.5, 2, 5], (_BIRDS, 1))
    positions = _on_lattice(np.vstack([cloud, np.mgrid[6:10, :4, :4].reshape(3, -1).T]))
    ranks = _squares(positions[:, None] - positions).argsort(axis=1, kind="stable").argsort(axis=1)
    findings = []
    for k in (7, 20):
        params = {"space.boundary": "open", "neighbours.rule": "topological", "neighbours.max_distance": 1e3}
        found = _found(engine, positions, params | {"neighbours.k": k})
        findings.append(
            Finding(f"links that differ from the {k} nearest", np.sum(found != (ranks < k)).item(), 0)
        )
    return findings


def _on_lattice(positions: Array) -> Array:
    return np.round(positions / _LATTICE) * _LATTICE


def _squares(offsets: Array) -> Array:
    squares: Array = (offsets**2).sum(axis=2)
    np.fill_diagonal(squares, np.inf)
    return squares


def _found(engine: str, positions: Array, params: dict[str, object]) -> Array:
    params = params | {"neighbours.field_of_view": 360}
    flock = Simulation("school", positions=positions, params=params, engine=engine)
    return flock.neighbours().toarray().astype(np.float64)
