"""When each bird first banks hard under an attack, and what those times say of the wave."""

import numpy as np
from numpy.typing import NDArray

from murmur_gpu.core.state import Array
from murmur_gpu.measure.statistics import Line, fitted_line
from murmur_gpu.physics.vectors import dot, left_of, length

HARD_BANK = 60.0  # degrees
UNLIKE_TWIN = 1.0  # g; calm birds bank hard now and then, but so do their twins
SHELL = 3.0  # m thick
WINDOW = 3.0  # s from the first rolls, in which others count
_FIRST_BIRDS = 10  # whose middle is where the wave begins
_LEAST_BIRDS = 10  # in a shell
_GRAVITY = 9.81  # m/s²


def leftward_load(headings: Array, speeds: Array, spins: Array) -> Array:
    """The acceleration to each bird's left, in g: the tangent of its bank in a balanced level turn."""
    return dot(np.cross(spins, headings), left_of(headings)) * speeds / _GRAVITY


def banks_hard(loads: Array, twins_loads: Array) -> NDArray[np.bool_]:
    """Which birds bank hard because of the attack."""
    hard: NDArray[np.bool_] = np.abs(loads) > np.tan(np.radians(HARD_BANK))
    return hard & (np.abs(loads - twins_loads) > UNLIKE_TWIN)


class RollWave:
    """One flock's record. Arrays have a value for each bird, which is infinite until the event."""

    def __init__(self, birds: int, alarm_radius: float) -> None:
        self._alarm_radius = alarm_radius
        self.rolled = np.full(birds, np.inf)  # s
        self.alarmed = np.full(birds, np.inf)  # s, when a falcon first came within the alarm radius
        self.beyond_alarm = np.full(birds, np.inf)  # m outside the alarm zone, as it rolled
        self.distance = np.full(birds, np.inf)  # m from the first birds to roll, when they did
        self.start = np.inf  # s, when they did

    def note(self, time: float, positions: Array, rolling: NDArray[np.bool_], falcon_gaps: Array) -> None:
        if time > self.start + WINDOW:
            return
        self.alarmed[np.isinf(self.alarmed) & (falcon_gaps < self._alarm_radius)] = time
        rolling = rolling & np.isinf(self.rolled)
        self.rolled[rolling], self.beyond_alarm[rolling] = time, falcon_gaps[rolling] - self._alarm_radius
        first = np.isfinite(self.rolled)
        if np.isinf(self.start) and np.count_nonzero(first) >= _FIRST_BIRDS:
            # Distances are frozen here, which takes out the flock's own flight.
            self.start, self.distance = time, length(positions - np.median(positions[first], axis=0))

    def shells(self) -> tuple[Array, Array]:
        """Distances, and the median delay there of birds that rolled with no falcon near."""
        told = (self.rolled < self.alarmed) & np.isfinite(self.distance)
        index, delays = self.distance[told] // SHELL, self.rolled[told] - self.start
        shells, counts = np.unique(index, return_counts=True)
        shells = shells[counts >= _LEAST_BIRDS]
        return (shells + 0.5) * SHELL, np.array([np.median(delays[index == shell]) for shell in shells])

    def front(self) -> Line:
        """Distance against delay."""
        distances, delays = self.shells()
        return fitted_line(delays, distances)

    def findings(self) -> dict[str, float]:
        ahead, front = self.rolled < self.alarmed, self.front()
        reached = ahead & np.isfinite(self.alarmed)
        return {
            "wave_speed": front.slope,
            "r_squared": front.r_squared,
            "share_rolled": float(np.isfinite(self.rolled).mean()),
            "share_alarmed": float(np.isfinite(self.alarmed).mean()),
            "share_rolled_unalarmed": float(ahead.mean()),
            "lead_metres": _median(self.beyond_alarm[ahead]),
            "lead_seconds": _median(self.alarmed[reached] - self.rolled[reached]),
        }


def _median(values: Array) -> float:
    return float(np.median(values)) if len(values) else np.nan
