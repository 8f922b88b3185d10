"""Outliving wgpu-native's abort.

Vulkan first tells of a lost device in a submit, a poll or a present, and wgpu-native answers any error there
by aborting the process. So these calls run on a stack of their own, which SIGABRT's handler leaves for good.
On Windows the abort is no signal, and cannot be caught.
"""

import ctypes
import signal
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import greenlet

Result = TypeVar("Result")


class AbortedError(Exception):
    """wgpu-native frees nothing after this, so it must not be used again."""


class _Call(greenlet.greenlet):
    pass


if sys.platform == "win32":

    def guarded(function: Callable[..., Result], *arguments: Any) -> Result:
        return function(*arguments)

else:
    _set_handler = ctypes.PyDLL(None).signal
    _set_handler.argtypes, _set_handler.restype = [ctypes.c_int, ctypes.c_void_p], ctypes.c_void_p

    def _leave_call(number: int) -> None:
        call = greenlet.getcurrent()
        if isinstance(call, _Call) and call.parent is not None:  # any other thread's abort goes ahead
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(call))  # collecting it would resume the abort
            signal.pthread_sigmask(signal.SIG_SETMASK, [])
            call.parent.throw(AbortedError)

    _LEAVE_CALL = ctypes.CFUNCTYPE(None, ctypes.c_int)(_leave_call)

    def guarded(function: Callable[..., Result], *arguments: Any) -> Result:
        """Call `function`, and raise AbortedError if it aborts. Only one thread at a time may."""
        usual = _set_handler(signal.SIGABRT, _LEAVE_CALL)
        try:
            result: Result = _Call(function).switch(*arguments)
            return result
        finally:
            _set_handler(signal.SIGABRT, usual)
