"""A bird at each level of detail: two meshes, and the areas that stand for it when it is a speck."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from murmur_gpu.errors import InputError
from murmur_gpu.render.asset import Asset, load_asset, read_asset
from murmur_gpu.render.declarations import SHOULDER
from murmur_gpu.render.silhouette import silhouette

FINE_TRIANGLES = 4000
COARSE_TRIANGLES = 150


@dataclass(frozen=True)
class Bird:
    """Meshes one unit wide."""

    fine: Asset
    coarse: Asset

    @functools.cached_property
    def areas(self) -> tuple[float, float, float, float]:
        """In wingspans squared: the body from the front, the side and above, then one wing from above."""
        _, side = self._strips(1)
        across, top = self._strips(2)
        body = float(top[np.abs(across) < SHOULDER].sum())
        front = np.pi / 2 * SHOULDER * float(np.ptp(self.fine.positions[:, 2]))
        return front, float(side.sum()), body, (float(top.sum()) - body) / 2

    @functools.cached_property
    def albedo(self) -> tuple[float, ...]:
        return tuple(self.fine.mean_colour())

    def _strips(self, axis: int, size: int = 512) -> tuple[np.ndarray, np.ndarray]:
        """The place and area of each strip of the silhouette."""
        width, height = np.delete(np.ptp(self.fine.positions, axis=0), axis)
        covered = np.asarray(silhouette(self.fine, axis, (size, size))) > 0
        return np.linspace(height / 2, -height / 2, size), covered.mean(axis=1) * width * height / size


@functools.cache
def starling() -> Bird:
    return Bird(unit_span(load_asset("starling")), unit_span(load_asset("starling_coarse")))


def load_bird(path: str | Path) -> Bird:
    """A user's bird, of any size. As glTF has it, it faces +z with +y up, so its wings lie along x."""
    asset = read_asset(Path(path))
    extent = np.ptp(asset.positions, axis=0)
    if extent[1] <= 1e-3 * extent.max():
        raise InputError(f"cannot use the model {path}: it has no width; the wings must spread along x")
    fine = unit_span(asset).simplified(FINE_TRIANGLES)
    coarse = fine.simplified(COARSE_TRIANGLES)
    if not len(coarse.faces):
        raise InputError(f"cannot use the model {path}: its triangles are too small for its size")
    return Bird(fine, coarse)


def unit_span(asset: Asset) -> Asset:
    """`asset` centred, and scaled so that its wingspan (or its length, if that is more) is 1."""
    low, high = asset.positions.min(axis=0), asset.positions.max(axis=0)
    vertices = asset.vertices.copy()
    vertices["position"] = (asset.positions - (low + high) / 2) / (high - low).max()
    return replace(asset, vertices=vertices)
