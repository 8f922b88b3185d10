"""Where the flock, the predators and one chosen bird are: a kilobyte a frame, for cameras to aim by."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import wgpu

from murmur_gpu.core.state import MAX_PREDATORS, Array
from murmur_gpu.gpu.runtime.kernel import Kernel, submit
from murmur_gpu.gpu.runtime.readback import read_buffer
from murmur_gpu.gpu.runtime.readback_ring import ReadbackRing
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.physics.probes import MAX_PROBES, probe_ids

_NOBODY = 0xFFFFFFFF
_SIGHTING = np.dtype(  # as in wgsl/viewer/targets.wgsl
    [
        ("origin", np.float32, 4),
        ("predators", np.float32, (MAX_PREDATORS, 2, 4)),
        ("bird", np.float32, (2, 4)),
        ("probes", np.float32, (MAX_PROBES, 4)),
    ]
)
_REQUEST = np.dtype(  # as in wgsl/viewer/request.wgsl
    [("start", np.float32, 3), ("lead", np.float32), ("ray", np.float32, 3), ("bird", np.uint32)]
    + [(name, np.float32) for name in ("reach", "spread", "_a", "_b")]
)


@dataclass(frozen=True)
class Flier:
    position: Array
    velocity: Array

    def after(self, seconds: float) -> "Flier":
        return Flier(self.position + seconds * self.velocity, self.velocity)


@dataclass(frozen=True)
class CameraTargets:
    """The world at simulated `time`."""

    time: float
    probes: Array  # the positions of a few birds that stand for the flock
    predators: tuple[Flier, ...]
    bird: Flier | None
    neighbours: int  # of that bird

    @property
    def predator(self) -> Flier | None:
        """The first, which the camera follows."""
        return self.predators[0] if self.predators else None


class TargetFinder:
    """It also writes the chosen bird's links to its neighbours into `links`, for the renderer."""

    def __init__(self, memory: FlockMemory, links: wgpu.GPUBuffer) -> None:
        self.memory = memory
        self._device = device = memory.device
        self._request = device.create_buffer(size=_REQUEST.itemsize, usage="UNIFORM|COPY_DST")
        self._targets = memory.storage(_SIGHTING.itemsize)
        self._resources = {"targets": self._targets, "request": self._request, "links": links}
        self._locate_flock = memory.kernel("viewer/locate_flock", 1, self._resources)
        self._link_neighbours: Kernel | None = None
        self._readback = ReadbackRing[float](device, self._targets)
        self._latest: CameraTargets | None = None

    def read(self, time: float, lead: float, bird: int | None, wait: bool = False) -> CameraTargets:
        """Ask after the flock as it is at `time`, and return the latest answer, a frame or two old."""
        kernels = [self._locate_flock]
        if bird is not None:
            self._write_request(lead=lead, bird=bird)
            self._link_neighbours = self._link_neighbours or self.memory.kernel(
                "viewer/link_neighbours", extra=self._resources
            )
            kernels.append(self._link_neighbours)
        submit(self._device, kernels)
        self._readback.post(time)
        if arrived := self._readback.newest(wait or self._latest is None):
            self._latest = self._unpacked(*arrived)
        assert self._latest
        return self._latest

    def pick(self, start: Array, ray: Array, reach: float, spread: float, lead: float) -> int | None:
        """The bird nearest a line of sight, if one is within `reach` + `spread` × its distance (m)."""
        self._write_request(start=start, ray=ray, reach=reach, spread=spread, lead=lead)
        nearest = self._device.create_buffer_with_data(
            data=np.array([_NOBODY, _NOBODY], np.uint32), usage="STORAGE|COPY_SRC"
        )
        resources = {**self._resources, "nearest": nearest}
        passes = [self.memory.kernel(f"viewer/{stem}", extra=resources) for stem in ("least_miss", "pick")]
        submit(self._device, passes)
        bird = int(np.frombuffer(read_buffer(self._device, nearest), np.uint32)[1])
        return None if bird == _NOBODY else bird

    def _write_request(self, **fields: Any) -> None:
        request = np.zeros(1, _REQUEST)
        for name, value in fields.items():
            request[name] = value
        self._device.queue.write_buffer(self._request, 0, request.tobytes())

    def _unpacked(self, data: bytearray, time: float) -> CameraTargets:
        record = np.frombuffer(data, _SIGHTING)[0]
        origin = record["origin"][:3].astype(np.float64)
        *predators, bird = (
            Flier(origin + place[:3], np.array(velocity[:3])) if place[3] else None
            for place, velocity in (*record["predators"].tolist(), record["bird"].tolist())
        )
        probes = origin + record["probes"][: len(probe_ids(self.memory.sizes.birds)), :3]
        return CameraTargets(time, probes, tuple(filter(None, predators)), bird, int(record["bird"][1, 3]))
