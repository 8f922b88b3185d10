"""What a sweep runs on a Dask worker."""

import functools
import hashlib
import threading
from dataclasses import dataclass

from murmur_gpu.core.resources import PACKAGE, WGSL
from murmur_gpu.errors import InputError
from murmur_gpu.simulation import Simulation
from murmur_gpu.sweeps.batches import Outcomes, RunBatch, birds_a_batch, fly
from murmur_gpu.version import __version__

_device_lock = threading.Lock()  # a worker has one device, however many threads it was given


@dataclass(frozen=True)
class Ability:
    adapter: str
    birds: int  # that suit one batch


@functools.cache
def build() -> str:
    """The version and a digest of the source, since commits between releases share a version."""
    digest = hashlib.sha256()
    for folder, pattern in ((PACKAGE, "*.py"), (WGSL, "*.wgsl")):
        for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob(pattern)):
            digest.update((name + (folder / name).read_text(encoding="utf-8")).encode())
    return f"{__version__} (source {digest.hexdigest()[:8]})"


def probe(engine: str, wanted_build: str) -> Ability:
    """Raises unless this worker has the same murmur, and can fly a flock."""
    if build() != wanted_build:
        raise InputError(f"it has murmur {build()}, and the sweep was started with {wanted_build}")
    with _device_lock:
        trial = Simulation("vicsek", birds=2, engine=engine)
        trial.step()
        trial.wait()
        return Ability(trial.adapter, birds_a_batch(engine))


def fly_alone(batch: RunBatch) -> Outcomes:
    with _device_lock:
        return fly(batch)
