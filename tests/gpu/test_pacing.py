"""Long work is cut into short submits, and comes out the same."""

import os
import time
from types import SimpleNamespace

import numpy as np
import pytest
from flocks import RULES, after, assert_same_bits, flock, shaped

import murmur_gpu as mg
from murmur_gpu.gpu.runtime.device import is_software
from murmur_gpu.gpu.runtime.queue import queue_of
from murmur_gpu.gpu.step import pacing, slicing


def slice_small_flocks(monkeypatch, slow_seconds):
    """A flock of 1,500 then has five slices."""
    monkeypatch.setattr(slicing, "takes_gpu_path", lambda device: True)  # textures too
    monkeypatch.setattr(slicing, "_PAIRS_A_SLICE", 500_000)
    monkeypatch.setattr(pacing, "_SLOW_STEP_SECONDS", slow_seconds)


@pytest.mark.parametrize("rule", RULES)
def test_slices_change_nothing(storage, monkeypatch, submits, rule):
    whole = flock(shaped("straggling", 1500, 3), params={"neighbours.rule": rule})
    slice_small_flocks(monkeypatch, slow_seconds=-1)
    sliced = flock(shaped("straggling", 1500, 3), params={"neighbours.rule": rule})
    submits.clear()
    sliced.step(6)
    assert len(submits) >= 6 * 3 * 5
    assert_same_bits(sliced.snapshot(), after(whole, 6))
    assert (sliced.neighbours() != whole.neighbours()).nnz == 0
    for name in ("neighbour_count", "nearest_distance", "clusters"):
        np.testing.assert_array_equal(getattr(sliced.measure(), name), getattr(whole.measure(), name))


def test_steps_are_sliced_only_while_they_may_be_slow(monkeypatch, submits):
    slice_small_flocks(monkeypatch, slow_seconds=1e9)
    sim = flock(shaped("uniform", 1500, 3))

    def next_step_is_sliced():
        sim.wait()
        submits.clear()
        sim.step()
        return len(submits) > 1

    assert [next_step_is_sliced() for _ in range(3)] == [True, False, False]
    sim.set({"neighbours.max_distance": 100})
    assert [next_step_is_sliced() for _ in range(3)] == [True, False, False]
    monkeypatch.setattr(pacing, "_SLOW_STEP_SECONDS", -1)
    assert next_step_is_sliced()


def test_a_frames_steps_are_one_submit_however_far_behind_the_device_is(device, monkeypatch, submits):
    sim = mg.Simulation(birds=200)
    monkeypatch.setattr(pacing, "_SUBMIT_SECONDS", 0)  # as slow drawing makes it seem
    with monkeypatch.context() as patch:
        patch.setattr(type(queue_of(device)), "wait", lambda *_: pytest.fail("a frame waited"))
        submits.clear()
        for _ in range(10):
            with queue_of(device).batch():
                sim.step(5)
    assert len(submits) == 10
    assert_same_bits(sim.snapshot(), after(mg.Simulation(birds=200), 50))


def test_a_large_flock_is_sliced_on_a_gpus_path_alone(storage):
    memory = mg.Simulation(birds=100_000).gpu.memory
    assert memory.textured == (os.environ["MURMUR_STORAGE"] == "textures")
    assert memory.slicer.count == (1 if memory.textured and is_software(memory.device) else 3)


def test_a_fence_is_seen_to_pass_while_the_caller_is_away(device):
    sim = mg.Simulation(birds=20_000)
    sim.step()
    fence, deadline = queue_of(device).fence(), time.perf_counter() + 60
    while not fence.passed and time.perf_counter() < deadline:
        time.sleep(0.01)
    assert fence.earliest < fence.latest < deadline


class PretendGpu:
    """Works through its queue while the host goes on, by a clock that moves when the host waits or idles."""

    in_batch = False

    def __init__(self, monkeypatch):
        self.now = self.busy_until = self.idled = 0.0
        self.submits = []  # seconds of work, and whether it was sliced
        monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=lambda: self.now))
        self.slicer = SimpleNamespace(wary=False)
        self.pacer = pacing.Pacer(self, self.slicer)

    def fence(self):
        gpu, end = self, self.busy_until

        class Fence:
            earliest, latest = end - 2e-4, end + 2e-4
            passed = property(lambda _: gpu.now >= end + 2e-4)

        return Fence()

    def wait(self, fence):
        self.now = max(self.now, fence.latest)

    def step(self, steps, step_seconds):
        def work(batch):
            self.idled += max(self.now - self.busy_until, 0)
            self.busy_until = max(self.now, self.busy_until) + batch * step_seconds
            self.submits.append((batch * step_seconds, self.slicer.wary))

        while steps:
            batch = self.pacer.next_batch(steps)
            self.pacer.submit(batch, work)
            steps -= batch

    def step_and_wait(self, steps, step_seconds):
        self.step(steps, step_seconds)
        self.wait(self.fence())


@pytest.mark.parametrize("pause", [1 / 60, 5.0])
@pytest.mark.parametrize(("step_seconds", "stays_sliced"), [(0.001, False), (0.4, True)])
def test_a_callers_idle_time_is_not_the_steps(monkeypatch, pause, step_seconds, stays_sliced):
    gpu = PretendGpu(monkeypatch)
    for _ in range(10):
        gpu.step(1, step_seconds)
        gpu.now += pause
    assert [sliced for _, sliced in gpu.submits] == [True] + [stays_sliced] * 9


@pytest.mark.parametrize("step_seconds", [1e-4, 1e-3, 0.05, 1.0])
def test_a_long_run_leaves_the_gpu_no_idle_time_and_little_in_hand(monkeypatch, step_seconds):
    gpu = PretendGpu(monkeypatch)
    gpu.step(2000, step_seconds)
    assert gpu.idled < 0.002
    assert gpu.busy_until - gpu.now < 4 * max(step_seconds, 0.02)


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_no_whole_submit_is_long_as_steps_grow_slow(monkeypatch, steps):
    gpu = PretendGpu(monkeypatch)
    for step_seconds in np.geomspace(0.05, 5, 30):
        gpu.step_and_wait(steps, step_seconds)
    assert 0.2 < max(seconds for seconds, sliced in gpu.submits if not sliced) < 0.7


def test_quick_steps_settle_at_20_ms_a_submit(monkeypatch):
    gpu = PretendGpu(monkeypatch)
    gpu.step_and_wait(2000, 0.001)
    seconds, sliced = zip(*gpu.submits[10:-1], strict=True)
    assert not any(sliced)
    np.testing.assert_allclose(seconds, 0.02, rtol=0.3)
