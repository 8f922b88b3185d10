"""Long work is cut into short submits, and comes out the same."""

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
