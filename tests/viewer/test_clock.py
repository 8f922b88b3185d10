"""Fixed steps at any frame rate, and quality that adapts."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import murmur_gpu as mg
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.viewer.clock import StepClock
from murmur_gpu.viewer.controller import Controller
from murmur_gpu.viewer.governor import Governor

DT = 1 / 60


def shown_times(frames, dt=DT):
    clock, steps = StepClock(), 0
    return np.array([(steps := steps + clock.steps_due(elapsed, dt)) * dt + clock.lead for elapsed in frames])


@pytest.mark.parametrize("fps", [30, 59.94, 60, 144, 240])
@pytest.mark.parametrize("dt", [DT, 1 / 240])
def test_every_frame_shows_just_its_own_share_of_time(fps, dt):
    assert np.diff(shown_times([1 / fps] * 500, dt))[10:] == pytest.approx(1 / fps)


def test_a_stall_is_not_made_up_for():
    moves = np.diff(shown_times([1 / 144] * 50 + [2.0] + [1 / 144] * 50))
    assert moves.min() > 0
    assert moves.max() < 0.1
    assert moves[-45:] == pytest.approx(1 / 144)


@pytest.mark.parametrize("step_cost", [0.015, 0.03, 0.2])
def test_a_slow_machine_slows_time_and_keeps_its_frame_rate(step_cost):
    clock, elapsed = StepClock(), 0.1
    for _ in range(100):
        steps = clock.steps_due(elapsed, DT)
        elapsed = 0.02 + steps * step_cost
        assert steps >= 1
    assert elapsed <= 0.07 + step_cost


def test_slow_drawing_does_not_hold_back_cheap_steps():
    clock = StepClock()
    clock.step_cost = 0.001
    assert sum(clock.steps_due(0.1, DT) for _ in range(50)) == 300


@pytest.mark.parametrize("frames", [[1 / 144], [1 / 24], [1 / 60] * 7 + [2.0]])
def test_the_state_at_a_step_does_not_depend_on_the_frames(frames):
    controller = Controller(replace(PRESETS["starling"], birds=100))
    for elapsed in itertools.takewhile(lambda _: controller.simulation.steps < 25, itertools.cycle(frames)):
        controller.advance(elapsed)
    plain = mg.Simulation("starling", birds=100)
    plain.step(controller.simulation.steps)
    assert np.array_equal(controller.simulation.snapshot().positions, plain.snapshot().positions)


@pytest.mark.parametrize(
    ("first", "costs", "settled"),
    [
        ("high", {"low": 5, "medium": 12, "high": 30}, "medium"),
        ("high", {"draft": 10, "low": 30, "medium": 60, "high": 90}, "low"),
        ("high", {"draft": 35, "low": 60, "medium": 90, "high": 120}, "draft"),
        ("low", {"low": 2, "medium": 3, "high": 5}, "high"),
        (
            "high",
            {"draft": 79, "low": 80, "medium": 81, "high": 82},
            "high",
        ),  # the step is what takes the time
    ],
)
def test_quality_settles_on_the_best_that_keeps_up(first, costs, settled):
    governor, seen = Governor(first, period=DT, bearable=0.04), []
    for _ in range(10_000):
        governor.observe(max(costs[governor.quality] / 1000, DT))
        seen.append(governor.quality)
    assert seen[5000:].count(settled) > 4900


@pytest.mark.parametrize("hertz", [75, 120, 144, 240])
@pytest.mark.parametrize(("high", "settled"), [(1 / 60, "high"), (1 / 40, "medium")])
def test_a_fast_display_keeps_the_best_quality_that_holds_60_fps(hertz, high, settled):
    governor, seen = Governor("high", period=1 / hertz, bearable=1 / 40), []
    costs = {"draft": 0.002, "low": 0.004, "medium": 0.01, "high": high}
    for _ in range(10_000):
        governor.observe(max(costs[governor.quality], 1 / hertz))
        seen.append(governor.quality)
    assert seen[5000:].count(settled) > 4900
