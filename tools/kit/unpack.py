"""Setting the kit up in a scratch folder. Nothing is installed, so neither pip nor root is needed."""

import ctypes
import importlib.util
import json
import os
import platform
import sys
import zipfile
from pathlib import Path

MANIFEST = "kit.json"
# Too large for a small kit. A machine's own are preferred, since its CUDA libraries were built for them.
HEAVY = {"numpy": "numpy", "scipy": "scipy", "pillow": "PIL"}  # package: module


class UnfitKitError(Exception):
    """The kit was made for another machine."""


def unpack(kit: Path, scratch: Path) -> dict[str, str]:
    """Fill `scratch`, and return the environment in which `scratch`/source runs."""
    for wheel in wheels_for_this_python(json.loads((kit / MANIFEST).read_bytes())):
        _extract(kit / "wheels" / wheel, scratch / "packages")
    _extract(kit / "source.zip", scratch / "source")
    if (kit / "libraries.zip").exists():
        with zipfile.ZipFile(kit / "libraries.zip") as archive:
            archive.extractall(scratch / "libraries", filter(_is_missing, archive.namelist()))
    return os.environ | {
        "PYTHONPATH": searched_first("PYTHONPATH", scratch / "source", scratch / "packages"),
        "LD_LIBRARY_PATH": searched_first("LD_LIBRARY_PATH", scratch / "libraries"),
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # the machine's own may not suit the kit's pytest
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # or JAX takes three quarters of the GPU
    }


def wheels_for_this_python(manifest: dict) -> list[str]:
    python, processor = "{}.{}".format(*sys.version_info), platform.machine()
    if processor != manifest["processor"] or python not in manifest["wheels"]:
        raise UnfitKitError(
            f"this kit is for Python {' or '.join(manifest['wheels'])} on {manifest['processor']}, "
            f"and this is Python {python} on {processor}"
        )
    wheels = {package_of(name): name for name in manifest["wheels"][python]}
    present = {package for package, module in HEAVY.items() if importlib.util.find_spec(module)}
    if missing := sorted(HEAVY.keys() - present - wheels.keys()):
        raise UnfitKitError(
            f"{sys.executable} lacks {', '.join(missing)}; use another Python, or a kit made with --complete"
        )
    return [name for package, name in wheels.items() if package not in present]


def package_of(wheel: str) -> str:
    return wheel.partition("-")[0].lower()


def searched_first(variable: str, *folders: Path, environment=os.environ) -> str:
    return os.pathsep.join(filter(None, [*map(str, folders), environment.get(variable)]))


def _extract(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)


def _is_missing(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return True
    return False
