"""The files that a recording can be. Each format's library is imported only when it is needed."""

from pathlib import Path
from types import ModuleType

from murmur_gpu.core.optional import imported
from murmur_gpu.errors import InputError

_FRAMED = {".h5": "hdf5_file", ".hdf5": "hdf5_file", ".nc": "hdf5_file", ".gsd": "gsd_file"}
_MODULES = _FRAMED | {".csv": "csv_file", ".parquet": "parquet_folder"}


def format_of(path: Path) -> ModuleType:
    """The module whose `Writer` writes such a file."""
    if path.suffix.lower() not in _MODULES:
        raise InputError(f"cannot tell what to write to {path}; end its name in {', '.join(_MODULES)}")
    return imported(f"{__name__}.{_MODULES[path.suffix.lower()]}")


def files_of(path: Path) -> list[Path]:
    """`path`, and the files beside it that are part of such a recording."""
    return [path, *(path.with_name(path.name + ending) for ending in format_of(path).Writer.side_endings)]


def is_begun(path: Path) -> bool:
    """False for no file, and for the empty file or folder that a run leaves if it is stopped at once."""
    return any(path.glob("[!._]*")) if path.is_dir() else path.is_file() and path.stat().st_size > 0


def framed_format(path: Path) -> ModuleType | None:
    """The module whose `read` opens such a file a frame at a time, if there is one."""
    return format_of(path) if path.suffix.lower() in _FRAMED else None
