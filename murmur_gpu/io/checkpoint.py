"""Checkpoints: a .npz of the state's arrays and a JSON header. docs/files.md gives the format."""

import contextlib
import dataclasses
import hashlib
import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from murmur_gpu.core.params import whole_number
from murmur_gpu.core.state import MAX_PREDATORS, NEVER, PREDATOR, TALLIES, State
from murmur_gpu.errors import InputError
from murmur_gpu.interventions import settled
from murmur_gpu.io.atomic import replacing
from murmur_gpu.io.model_record import check_version, migrated_model, model_record, recorded_model
from murmur_gpu.models.model import Model, check_shared
from murmur_gpu.models.ramp import Ramp
from murmur_gpu.physics.contract import Rule
from murmur_gpu.physics.vectors import length
from murmur_gpu.version import __version__

FORMAT = "murmur-checkpoint"
FORMAT_VERSION = 2
SEEDED = "seed"

_ARRAYS = [field.name for field in dataclasses.fields(State) if field.name != "step"]
_DAMAGE = (
    ValueError,
    KeyError,
    IndexError,
    TypeError,
    AttributeError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class Lineage:
    """What tells a run from another with the same model and seed."""

    start: str | None  # SEEDED, or a digest of the user's own start; None where a file does not say
    changed_at: int | None = None  # the step of the last change of parameters or intervention
    ramp: Ramp | None = dataclasses.field(default=None, compare=False)  # the latest, finished or not

    @classmethod
    def of_own_start(cls, state: State) -> Self:
        digest = hashlib.sha256()
        for array in (state.origins, state.positions, state.headings, state.speeds):
            digest.update(np.ascontiguousarray(array).data)
        return cls(digest.hexdigest()[:16])


@dataclass(frozen=True)
class Checkpoint:
    preset: str
    setting: str
    models: list[Model]
    state: State
    batched: bool  # whether users see a replica axis
    epoch: tuple[int, float]  # the step and the time at which dt last changed
    lineage: Lineage
    engine: str
    adapter: str

    def on_engine(self, engine: str) -> Self:
        """Another engine rounds differently, which counts as a change."""
        if engine == self.engine:
            return self
        lineage = replace(self.lineage, changed_at=self.state.step)
        return replace(self, engine=engine, state=settled(self.state, self.models), lineage=lineage)

    def of_replica(self, replica: int) -> Self:
        """That flock by itself."""
        rows = {name: getattr(self.state, name)[replica : replica + 1] for name in _ARRAYS}
        return replace(self, models=[self.models[replica]], state=replace(self.state, **rows), batched=False)


def differing_arrays(first: State, second: State, replica: int) -> set[str]:
    return {
        name
        for name in _ARRAYS
        if not np.array_equal(getattr(first, name)[replica], getattr(second, name)[replica])
    }


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    with replacing(path) as stream:
        _write(stream, checkpoint)


def checkpoint_bytes(checkpoint: Checkpoint) -> bytes:
    _write(stream := io.BytesIO(), checkpoint)
    return stream.getvalue()


def read_checkpoint(path: Path, rules: Sequence[Rule] = ()) -> Checkpoint:
    try:
        with path.open("rb") as stream:
            return parsed_checkpoint(stream, str(path), rules)
    except OSError as error:
        raise InputError(f"cannot read the checkpoint {path}: {error.strerror}") from None


def parsed_checkpoint(stream: BinaryIO, name: str, rules: Sequence[Rule]) -> Checkpoint:
    with _opened(stream, name) as archive:
        return _parse(archive, rules)


def parsed_state(stream: BinaryIO, step: int) -> State:
    with _opened(stream, f"the state at step {step:,}") as archive:
        return _state(archive, step)


@contextlib.contextmanager
def _opened(stream: BinaryIO, name: str) -> Iterator[Any]:
    try:
        with np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
            yield archive
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged, or is not a murmur checkpoint: {error}") from None


def _write(stream: BinaryIO, checkpoint: Checkpoint) -> None:
    header: dict[str, Any] = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "murmur_version": __version__,
        "preset": checkpoint.preset,
        "setting": checkpoint.setting,
        **model_record(checkpoint.models[0]),
        "params": [model.values() for model in checkpoint.models],
        "step": checkpoint.state.step,
        "batched": checkpoint.batched,
        "epoch": checkpoint.epoch,
        **vars(checkpoint.lineage),
        "ramp": checkpoint.lineage.ramp and checkpoint.lineage.ramp.record(),
        "engine": checkpoint.engine,
        "adapter": checkpoint.adapter,
    }
    arrays = {name: getattr(checkpoint.state, name) for name in _ARRAYS}
    np.savez(stream, header=np.bytes_(json.dumps(header)), **arrays)


def _parse(archive: Any, rules: Sequence[Rule]) -> Checkpoint:
    header = json.loads(archive["header"].item())
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    check_version(header["format_version"], FORMAT_VERSION)
    if header["format_version"] == 1:
        header |= migrated_model(header, header["params"][0]) | vars(Lineage(None))
    base = recorded_model(header, header["params"][0], rules)
    models = [base.with_values(values) for values in header["params"]]
    check_shared(models)
    step = whole_number("step", header["step"], 0, 2**63)
    state = _state(archive, step)
    _check_state(state, len(models))
    epoch_step, epoch_time = header["epoch"]
    if not math.isfinite(epoch_time):
        raise ValueError(f"its time is {epoch_time}")
    changed_at = header["changed_at"]
    ramp = Ramp.of(base, **header["ramp"]) if header.get("ramp") else None
    return Checkpoint(
        header["preset"],
        header["setting"],
        models,
        state,
        batched=bool(header["batched"]) or len(models) > 1,
        epoch=(whole_number("epoch", epoch_step, 0, step), float(epoch_time)),
        lineage=Lineage(
            header["start"], changed_at and whole_number("changed_at", changed_at, 0, step), ramp
        ),
        engine=header["engine"],
        adapter=header["adapter"],
    )


def _state(archive: Any, step: int) -> State:
    return State(step, **{name: archive[name] for name in _ARRAYS})


def _check_state(state: State, replicas: int) -> None:
    flock = (replicas, max(state.birds, 1))
    expected: dict[str, tuple[Any, tuple[int, ...]]] = {
        "seeds": (np.uint32, (replicas,)),
        "origins": (np.float64, (replicas, 3)),
        "speeds": (np.float64, flock),
        "predators": (PREDATOR, (replicas, MAX_PREDATORS)),
        "tallies": (TALLIES, (replicas,)),
    }
    for name in _ARRAYS:
        array = getattr(state, name)
        dtype, shape = expected.get(name, (np.float64, (*flock, 3)))
        if array.dtype != dtype or array.shape != shape:
            raise ValueError(f"{name} is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}")
        columns = [array[field] for field in array.dtype.names] if array.dtype.names else [array]
        if not all((np.abs(column) <= 2 * NEVER).all() for column in columns):
            raise ValueError(f"{name} holds values that are not finite")
    if np.abs(length(state.headings) - 1).max() > 1e-3:
        raise ValueError("headings are not unit vectors")
