"""Keeping Ctrl-C, SIGTERM and a hang-up alive across wgpu calls."""

import _signal  # type: ignore[import-not-found]  # `signal` adds 20 µs a block, in conversions to enums
import contextlib
import threading
from collections.abc import Iterator

STOPS = [getattr(_signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(_signal, name)]
_held: list[tuple[int, object]] = []


def _hold(number: int, frame: object) -> None:
    _held.append((number, frame))


@contextlib.contextmanager
def interrupts_held() -> Iterator[None]:
    """Run the Python handler of one of these signals at the end of the outermost block.

    wgpu runs Python callbacks and finalisers inside its calls. An exception raised in one is thrown
    away, and whoever waits for that callback waits for ever.
    """
    usual = {}
    if threading.current_thread() is threading.main_thread():
        for number in STOPS:
            if callable(handler := _signal.getsignal(number)) and handler is not _hold:
                usual[number] = _signal.signal(number, _hold)
    try:
        yield
    finally:
        for number, handler in usual.items():
            _signal.signal(number, handler)
        if usual and _held:
            number, frame = _held[0]
            _held.clear()
            usual[number](number, frame)
