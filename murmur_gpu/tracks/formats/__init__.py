"""The files that a recording can be. Each format's library is imported only when it is needed."""

from pathlib import Path
from types import ModuleType

from murmur_gpu.core.optional import imported
from murmur_gpu.errors import InputError
from murmur_gpu.io.track_files import RECORDING_FORMATS


def format_of(path: Path) -> ModuleType:
    """The module whose `Writer` writes such a file."""
    if path.suffix.lower() not in RECORDING_FORMATS:
        endings = ", ".join(RECORDING_FORMATS)
        raise InputError(f"cannot tell what to write to {path}; end its name in {endings}")
    return imported(f"{__name__}.{RECORDING_FORMATS[path.suffix.lower()]}")


def files_of(path: Path) -> list[Path]:
    """`path`, and the files beside it that are part of such a recording."""
    return [path, *(path.with_name(path.name + ending) for ending in format_of(path).Writer.side_endings)]


def is_begun(path: Path) -> bool:
    """False for no file, and for the empty file or folder that a run leaves if it is stopped at once."""
    return any(path.glob("[!._]*")) if path.is_dir() else path.is_file() and path.stat().st_size > 0


def framed_format(path: Path) -> ModuleType | None:
    """The module whose `read` opens such a file a frame at a time, if there is one."""
    module = format_of(path) if path.suffix.lower() in RECORDING_FORMATS else None
    return module if hasattr(module, "read") else None
