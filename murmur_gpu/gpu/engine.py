"""The GPU engine: a step is one short list of compute passes, and reads nothing back."""

import functools
import weakref
from collections.abc import Sequence

import wgpu

from murmur_gpu.core.state import Indices, State
from murmur_gpu.errors import InputError
from murmur_gpu.gpu.measure.labels import BirdLabels
from murmur_gpu.gpu.measure.reductions import Reductions
from murmur_gpu.gpu.measure.snapshot import DeviceSnapshot
from murmur_gpu.gpu.runtime.device import describe, keeps_textures, on_any_backend, shared_device
from murmur_gpu.gpu.runtime.kernel import Kernel, submit
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.step import queries
from murmur_gpu.gpu.step.memory import FlockMemory
from murmur_gpu.gpu.step.pacing import Pacer
from murmur_gpu.gpu.step.precision import check_resolved
from murmur_gpu.gpu.step.shader_key import ShaderKey
from murmur_gpu.gpu.step.sizes import Sizes, largest_flock
from murmur_gpu.gpu.step.transfer import download, upload
from murmur_gpu.models.model import Model


class GpuEngine:
    def __init__(self, models: Sequence[Model], state: State, device: wgpu.GPUDevice | None = None) -> None:
        self.steps = state.step
        if device:
            self._load(device, models, state)
        else:
            on_any_backend(lambda: self._load(shared_device(), models, state))

    def restarted(self, models: Sequence[Model], state: State) -> "GpuEngine":
        return GpuEngine(models, state, self.device)

    @staticmethod
    def check_room(models: Sequence[Model], birds: int) -> None:
        _check_fits(shared_device(), Sizes.of(models, birds))
        check_resolved(models, birds)

    @staticmethod
    def placed(models: Sequence[Model], state: State) -> State:
        """The state as the WGSL of the models' start leaves it."""

        def place() -> State:
            memory = FlockMemory(device := shared_device(), models, state.birds, keeps_textures(device))
            upload(memory, models, state)
            return download(memory, 0, "step/place")

        return on_any_backend(place)

    def _load(self, device: wgpu.GPUDevice, models: Sequence[Model], state: State) -> None:
        _check_fits(device, Sizes.of(models, state.birds))
        memory = FlockMemory(device, models, state.birds, keeps_textures(device))
        sort = memory.sorting_passes()
        # Workgroup memory is eight times slower than a texture on a software adapter.
        tiled = models[0].neighbours.rule == "all" and not memory.textured
        steer = "step/steer_tiled" if tiled else "step/steer"
        step = [memory.kernel("step/begin_step", groups=1), memory.kernel(steer), *sort]
        hunts_nearest = models[0].predator.hunts_nearest
        quarry = [memory.kernel("step/quarry", memory.sizes.quarry_groups)] if hunts_nearest else []
        resort = memory.resorting_passes(sort)
        upload(memory, models, state)
        pacer = Pacer(queue_of(device), memory.slicer)
        submit(device, resort)
        self.device, self.adapter, self.memory = device, describe(device.adapter), memory
        self._models = models
        self._quarry_passes, self._flight_passes, self.resort_passes = quarry, step, resort
        self.labels, self._pacer, self.step_passes = BirdLabels(memory), pacer, self._passes_for(models)

    def _passes_for(self, models: Sequence[Model]) -> list[Kernel]:
        hunted = any(model.predator.mode == "hunt" for model in models)
        return self._quarry_passes * hunted + self._flight_passes

    def step(self, steps: int) -> None:
        last, queue = self.steps + steps, queue_of(self.device)
        while self.steps < last:
            batch = self._pacer.next_batch(last - self.steps)
            with queue.batch():  # which Ctrl-C does not interrupt
                self._pacer.submit(batch, functools.partial(submit, self.device, self.step_passes))
                self.steps += batch

    def wait(self) -> None:
        self.memory.read_flocks()

    def set_models(self, models: Sequence[Model]) -> None:
        if ShaderKey.of(models) != self.memory.key or self._traits_of(models) != self._traits_of(
            self._models
        ):
            self._load(self.device, models, self.state())
            return
        self.memory.write_params(models)
        if any(new.neighbours != old.neighbours for new, old in zip(models, self._models, strict=True)):
            self._pacer = Pacer(queue_of(self.device), self.memory.slicer)
            submit(self.device, self.resort_passes)
        self._models, self.step_passes = models, self._passes_for(models)

    def _traits_of(self, models: Sequence[Model]) -> list[object]:
        """All that the rows of traits depend on."""
        birds = self.memory.sizes.birds
        return [
            (model.clock, model.variation(it, birds))
            for model in models
            if model.traits
            for it in model.traited
        ]

    def state(self) -> State:
        return download(self.memory, self.steps)

    def links(self, replica: int) -> tuple[Indices, Indices]:
        return queries.links(self.memory, replica)

    def snapshot(self) -> list[Reductions]:
        engine = weakref.ref(self)  # a measurement must not keep the whole flock's memory alive
        batch = DeviceSnapshot(self.memory, lambda: getattr(engine(), "steps", -1))
        return [Reductions(batch, replica, it.space) for replica, it in enumerate(self._models)]


def _check_fits(device: wgpu.GPUDevice, sizes: Sizes) -> None:
    if not sizes.fits(device.limits):
        most = largest_flock(device.limits, sizes.replicas, sizes.kept, sizes.field_rows, sizes.trait_rows)
        each = f" in each of {sizes.replicas:,} replicas" if sizes.replicas > 1 else ""
        raise InputError(
            f"birds must be at most {most:,}{each} on {describe(device.adapter)}, not {sizes.birds:,}"
        )
