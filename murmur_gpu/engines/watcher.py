"""What `Simulation` asks of whatever follows it."""

from collections.abc import Mapping
from typing import Any, Protocol

from murmur_gpu.core.state import State


class Watcher(Protocol):
    """What follows a simulation's every step and change, as a recorder does."""

    @property
    def steps_to_next(self) -> int:
        """Until it must next be shown the flock; at least 1."""

    def capture(self, before_change: bool = False) -> None:
        """Called at those steps and at others, and before any change."""

    def note(self, kind: str, details: Mapping[str, Any], states: tuple[State, State] | None) -> None:
        """Called after a change. An intervention comes with the states before and after it."""

    def flush(self) -> None:
        """Called before a checkpoint is saved, which must never be ahead of a recording."""
