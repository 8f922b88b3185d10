"""Keeping Ctrl-C and SIGTERM alive across wgpu calls."""

import _signal  # type: ignore[import-not-found]  # `signal` adds 20 µs a block, in conversions to enums
import contextlib
import threading
from collections.abc import Iterator

_STOPS = (_signal.SIGINT, _signal.SIGTERM)
_held: list[tuple[int, object]] = []


def _hold(number: int, frame: object) -> None:
    _held.append((number, frame))


@contextlib.contextmanager
def interrupts_held() -> Iterator[None]:
    """Run the Python handler of a Ctrl-C or a SIGTERM at the end of the outermost block.

    wgpu runs Python callbacks and finalisers inside its calls. An exception raised in one is thrown
    away, and whoever waits for that callback waits for ever.
    """
    usual = {}
    if threading.current_thread() is threading.main_thread():
        for number in _STOPS:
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
