"""Long work is cut into short submits, and comes out the same."""

from types import SimpleNamespace

import numpy as np
import pytest
from flocks import RULES, after, assert_same_bits, flock, shaped

from murmur_gpu.gpu import pacing, slicing


@pytest.fixture
def submits(device, monkeypatch):
    """A list that gains an item at each submit."""
    calls, submit = [], type(device.queue).submit
    monkeypatch.setattr(type(device.queue), "submit", lambda *given: calls.append(submit(*given)))
    return calls


def slice_small_flocks(monkeypatch, slow_seconds):
    """A flock of 1,500 then has five slices."""
    monkeypatch.setattr(slicing, "has_watchdog", lambda device: True)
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
        submits.clear()
        sim.step()
        return len(submits) > 1

    assert [next_step_is_sliced() for _ in range(3)] == [True, True, False]
    sim.set({"neighbours.max_distance": 100})
    assert [next_step_is_sliced() for _ in range(3)] == [True, True, False]
    monkeypatch.setattr(pacing, "_SLOW_STEP_SECONDS", -1)
    assert [next_step_is_sliced() for _ in range(3)][-1]


class PretendCard:
    """Works through its queue while the host goes on, by a clock that moves only when the host waits."""

    def __init__(self, monkeypatch):
        self.now = self.busy_until = 0.0
        self.submits = []  # seconds of work, and whether it was sliced
        monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=lambda: self.now))
        self.slicer = SimpleNamespace(wary=False)
        self.pacer = pacing.Pacer(SimpleNamespace(queue=self), self.slicer)

    def on_submitted_work_done_async(self):
        end = self.busy_until
        return SimpleNamespace(sync_wait=lambda: setattr(self, "now", max(self.now, end)))

    def step_and_wait(self, steps, step_seconds):
        while steps:
            batch = self.pacer.next_batch(steps)
            self.busy_until = max(self.now, self.busy_until) + batch * step_seconds
            self.submits.append((batch * step_seconds, self.slicer.wary))
            steps -= batch
        self.on_submitted_work_done_async().sync_wait()


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_no_whole_submit_is_long_as_steps_grow_slow(monkeypatch, steps):
    card = PretendCard(monkeypatch)
    for step_seconds in np.geomspace(0.05, 5, 30):
        card.step_and_wait(steps, step_seconds)
    assert 0.2 < max(seconds for seconds, sliced in card.submits if not sliced) < 0.7


def test_quick_steps_settle_at_20_ms_a_submit(monkeypatch):
    card = PretendCard(monkeypatch)
    card.step_and_wait(2000, 0.001)
    seconds, sliced = zip(*card.submits[10:-1], strict=True)
    assert not any(sliced)
    np.testing.assert_allclose(seconds, 0.02, rtol=0.3)
