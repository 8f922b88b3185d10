"""What was done to a flock while it was recorded, as bytes. docs/recording.md gives the format."""

import io
import json
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from murmur_gpu.core.state import Array, State
from murmur_gpu.errors import InputError
from murmur_gpu.io.checkpoint import Checkpoint, parsed_checkpoint, parsed_state, stored_traits
from murmur_gpu.physics.contract import Behaviour

START, SET, RESUME = "start", "set", "resume"

_LENGTHS = struct.Struct("<QQ")  # of an entry's JSON, and of the checkpoint that follows it
_TEXT_FIELDS = {"kind": str, "step": int, "time": float, "params": dict, "details": dict, "displaced": bool}


@dataclass(frozen=True)
class Change:
    """Made after `step` steps, and after the frame of that step if there is one."""

    kind: str  # "start", "set", "resume", or the intervention's method, such as "stretch"
    step: int
    time: float  # s
    params: Mapping[str, Any] = field(default_factory=dict)  # the new values of those that changed
    details: Mapping[str, Any] = field(default_factory=dict)  # such as the intervention's arguments
    displaced: bool = False  # whether birds may have been put in other places, and not only turned
    # Gives the bytes of a checkpoint of the flock just afterwards. A "set" has none.
    read_state: Callable[[], bytes] | None = field(default=None, repr=False, compare=False)

    def checkpoint(self, rules: Sequence[Behaviour] = ()) -> Checkpoint | None:
        if self.read_state is None:
            return None
        return parsed_checkpoint(io.BytesIO(self.read_state()), f"the state at step {self.step:,}", rules)

    def state(self) -> State:
        """The arrays of its checkpoint, which need none of the model's pieces to be read."""
        return parsed_state(io.BytesIO(self.read_state() if self.read_state else b""), self.step)

    def traits(self) -> dict[str, Array]:
        return stored_traits(io.BytesIO(self.read_state() if self.read_state else b""))

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _TEXT_FIELDS}

    def encoded(self) -> bytes:
        text = json.dumps(self.as_dict()).encode()
        state = self.read_state() if self.read_state else b""
        return _LENGTHS.pack(len(text), len(state)) + text + state


# A change still to be made, with the flock as it was just afterwards unless it only sets parameters.
Cue = tuple[Change, Checkpoint | None]


def changes_in(source: Callable[[], Any]) -> Iterator[Change]:
    """`source` gives the stream, as anything that slices into bytes. States stay there until read."""
    stream = source()
    for start, middle, end in _entries(stream):
        try:
            entry = json.loads(bytes(stream[start:middle]))
            fields = {name: kind(entry[name]) for name, kind in _TEXT_FIELDS.items()}
            yield Change(**fields, read_state=partial(_read, source, middle, end) if end > middle else None)
        except (ValueError, KeyError, TypeError):
            raise InputError("its history of changes is damaged") from None


def _read(source: Callable[[], Any], start: int, end: int) -> bytes:
    return bytes(source()[start:end])


def whole_length(stream: Any) -> int:
    """Without the entry that a kill cut short."""
    return max((end for _, _, end in _entries(stream)), default=0)


def standing(changes: Iterable[Change]) -> tuple[Change, ...]:
    """A resumed run takes the place of whatever the stopped one did after its last frame."""
    kept: list[Change] = []
    for change in changes:
        while change.kind == RESUME and kept and kept[-1].kind != START:
            if kept[-1].step < change.details.get("last_frame_step", change.step):
                break
            kept.pop()
        kept.append(change)
    return tuple(kept)


def _entries(stream: Any) -> Iterator[tuple[int, int, int]]:
    """Where each whole entry's JSON begins, where its state begins, and where it ends."""
    end, size = 0, len(stream)
    while (start := end + _LENGTHS.size) <= size:
        text, state = _LENGTHS.unpack(bytes(stream[end:start]))
        if (end := start + text + state) <= size:
            yield start, start + text, end
