"""Stopping a command. SIGTERM, as at a scheduler's time limit, and a hang-up act as Ctrl-C does."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FrameType

from murmur_gpu.gpu.runtime.interrupts import STOPS

_BY_SIGNAL = 128  # plus its number is a shell's exit status


@dataclass
class _Stop:
    is_deferred: bool = False
    is_asked: bool = False
    ended_by: int | None = None  # a signal other than Ctrl-C's


_stop = _Stop()


@contextlib.contextmanager
def signals_handled() -> Iterator[None]:
    """For the whole of a command."""
    _stop.ended_by = None
    # A job in the background ignores Ctrl-C, and one under nohup a hang-up.
    usual = {it: signal.signal(it, _interrupt) for it in STOPS if signal.getsignal(it) is not signal.SIG_IGN}
    try:
        yield
    except (KeyboardInterrupt, SystemExit) as ending:
        if getattr(ending, "code", _BY_SIGNAL + signal.SIGINT) != _BY_SIGNAL + signal.SIGINT:
            raise
        raise SystemExit(_BY_SIGNAL + (_stop.ended_by or signal.SIGINT)) from None
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def stop_deferred() -> Iterator[Callable[[], bool]]:
    """A function that says whether to stop, for work that picks its moment. A second Ctrl-C does not wait."""
    _stop.is_deferred = True
    try:
        yield lambda: _stop.is_asked
    finally:
        _stop.is_deferred = _stop.is_asked = False


def _interrupt(number: int, frame: FrameType | None) -> None:
    if number != signal.SIGINT:
        _stop.ended_by = number
    if not _stop.is_deferred or (_stop.is_asked and not _stop.ended_by):
        raise KeyboardInterrupt
    _stop.is_asked = True
