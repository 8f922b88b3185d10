"""Histograms over a whole run, gathered before its range is known."""

import numpy as np

from murmur_gpu.core.state import Array

_DECADES = (-9, 9)
_BINS_A_DECADE = 1000
_EDGES = np.logspace(*_DECADES, (_DECADES[1] - _DECADES[0]) * _BINS_A_DECADE + 1)


class LogHistogram:
    """Weights in narrow logarithmic bins, to be shared out among even ones at the end."""

    def __init__(self) -> None:
        self._weights = np.zeros(len(_EDGES) - 1)

    def add(self, values: Array, weights: Array | None = None) -> None:
        known = ~np.isnan(values if weights is None else values + weights)
        bins = (np.log10(np.clip(values[known], _EDGES[0], _EDGES[-2])) - _DECADES[0]) * _BINS_A_DECADE
        self._weights += np.bincount(
            bins.astype(np.intp), None if weights is None else weights[known], len(self._weights)
        )

    def edges(self, bins: int, share: float) -> Array:
        """Even bins from 0 that hold at least that share of the weight."""
        running = np.cumsum(self._weights)
        top = _EDGES[np.searchsorted(running, share * running[-1]) + 1] if running[-1] else 1.0
        return np.linspace(0, 1.05 * top, bins + 1)

    def within(self, edges: Array) -> Array:
        return np.histogram(np.sqrt(_EDGES[1:] * _EDGES[:-1]), edges, weights=self._weights)[0]
