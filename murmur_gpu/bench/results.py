"""The results file: what ran where, and sections of rows. It names no user, host or path."""

import contextlib
import json
import os
import platform
import re
import time
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import wgpu

from murmur_gpu.errors import DeviceError, ShaderError
from murmur_gpu.gpu.runtime.device import describe, is_software, shared_device
from murmur_gpu.io.atomic import replacing
from murmur_gpu.io.tables import plain
from murmur_gpu.simulation import Simulation
from murmur_gpu.version import __version__

Row: TypeAlias = dict[str, Any]  # a "name", and figures or a reason under "skipped" or "failed"
Results: TypeAlias = dict[str, Any]


def new_results() -> Results:
    """This machine, and no rows yet."""
    device = shared_device()
    return {
        "version": __version__,
        "date": time.strftime("%Y-%m-%d"),
        "adapter": describe(device.adapter),
        "software": is_software(device),
        "driver": device.adapter.info["description"],
        "backend": device.adapter.info["backend_type"],
        "storage": _storage(),
        "os": platform.platform(),
        "processor": platform.machine(),
        "cores": os.cpu_count(),
        "versions": {"python": platform.python_version(), "wgpu": wgpu.__version__, "numpy": np.__version__},
        "sections": {},
    }


def _storage() -> str:
    with contextlib.suppress(DeviceError, ShaderError):  # the rows will give the cause
        return "textures" if Simulation("school", birds=1).gpu.memory.textured else "buffers"
    return "unknown"


def write_results(results: Results, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(plain(results), indent=1).encode() + b"\n")


def reason(error: BaseException) -> str:
    """An error on one line, less its absolute paths, which may hold a user's name."""
    home = r"[/\\]+".join(map(re.escape, re.split(r"[/\\]", os.path.expanduser("~"))))  # noqa: PTH111  (Path.home may raise)
    text = re.sub(rf"""(?<![\w.])(?:{home}|[A-Za-z]:[/\\]|[/\\]+\w)[^\s'"]*""", "<path>", str(error))
    return " ".join(f"{type(error).__name__}: {text}".split())
