"""Error bars and straight lines. NaN stands for a value that could not be measured, and is left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from murmur_gpu.core.state import Array


def mean_and_error(values: ArrayLike, axis: int = -1) -> tuple[Array, Array]:
    """The mean along `axis` and its standard error, which is NaN for fewer than two values."""
    array = np.asarray(values, np.float64)
    count = np.count_nonzero(~np.isnan(array), axis=axis)
    mean = np.nansum(array, axis=axis) / np.where(count > 0, count, np.nan)
    squares = np.nansum((array - np.expand_dims(mean, axis)) ** 2, axis=axis)
    return mean, np.sqrt(squares / np.where(count > 1, count * (count - 1), np.nan))


def columns(**samples: ArrayLike) -> dict[str, float]:
    """Part of a table's row: for each name, the mean of its sample, and under NAME_error its error."""
    row = {}
    for name, sample in samples.items():
        row[name], row[f"{name}_error"] = map(float, mean_and_error(np.ravel(sample)))
    return row


@dataclass(frozen=True)
class Line:
    slope: float
    slope_error: float
    intercept: float
    r_squared: float


def fitted_line(x: ArrayLike, y: ArrayLike) -> Line:
    """By least squares; all NaN for fewer than three points."""
    points = np.array([np.ravel(x), np.ravel(y)], np.float64)
    points = points[:, ~np.isnan(points).any(axis=0)]
    if points.shape[1] < 3 or not np.ptp(points[0]):
        return Line(np.nan, np.nan, np.nan, np.nan)
    (xx, xy), (_, yy) = np.cov(points)
    slope = xy / xx
    error = np.sqrt(max(yy - slope * xy, 0) / xx / (points.shape[1] - 2))
    return Line(slope, error, points[1].mean() - slope * points[0].mean(), slope * xy / yy if yy else np.nan)
