"""A flock's border as an α-shape: the birds that a ball of radius α can touch without covering any.

Unlike the convex hull, it follows a bend, a gap between groups, and the hole round a predator.
"""

import itertools
from typing import Any

import numpy as np

from murmur_gpu.core.state import Array, Indices
from murmur_gpu.physics.vectors import dot, length, scaled

_ROUNDING = 1e-6  # of α, by which a ball may cover the birds that it rests on


def depths(points: Array, alpha: float) -> Array:
    """Each bird's distance from the nearest such ball: 0 on the border, and NaN if they enclose no volume."""
    from scipy.spatial import Delaunay, KDTree, QhullError

    try:
        mesh = Delaunay(points)
    except QhullError:
        return np.full(len(points), np.nan)
    faces = _exposed_faces(mesh, points, alpha)
    centres = _resting_balls(points[faces], alpha)
    covered = KDTree(points).query(centres, distance_upper_bound=alpha * (1 - _ROUNDING))[0]
    if not len(centres := centres[np.isinf(covered)]):
        return np.zeros(len(points))
    found: Array = np.maximum(KDTree(centres).query(points)[0] - alpha, 0)
    found[faces] = 0
    return found


def _exposed_faces(mesh: Any, points: Array, alpha: float) -> Indices:
    """The birds of each face on the hull, or of a simplex whose empty sphere is wider than the ball."""
    dim = points.shape[1]
    # A simplex's plane on the lifted paraboloid gives its sphere, even if it is flat, as a lattice's can be.
    normals, lift = mesh.equations[:, :dim], -2 * mesh.paraboloid_scale * mesh.equations[:, dim]
    wide = length(normals - scaled(points[mesh.simplices[:, 0]], lift)) > alpha * np.abs(lift)
    sides = list(itertools.combinations(range(dim + 1), dim))
    faces = np.vstack([mesh.convex_hull, mesh.simplices[wide][:, sides].reshape(-1, dim)])
    return np.unique(np.sort(faces, axis=1), axis=0)


def _resting_balls(faces: Array, alpha: float) -> Array:
    """The centres of the balls that touch all of a face's corners, one on each side."""
    edges = faces[:, 1:] - faces[:, :1]
    normals = np.cross(edges[:, 0], edges[:, 1]) if faces.shape[2] == 3 else edges[:, 0, ::-1] * (1, -1)
    sizes = length(normals)
    proper = sizes > _ROUNDING * length(edges).prod(axis=1)
    corners, edges, normals = faces[proper, 0], edges[proper], scaled(normals[proper], 1 / sizes[proper])
    halves = np.column_stack([dot(edges, edges) / 2, np.zeros(len(edges))])
    middles = np.linalg.solve(np.concatenate([edges, normals[:, None]], axis=1), halves[..., None])[..., 0]
    squares = alpha**2 - dot(middles, middles)
    middles, heights = (
        (corners + middles)[squares > 0],
        scaled(normals[squares > 0], np.sqrt(squares[squares > 0])),
    )
    return np.vstack([middles + heights, middles - heights])
