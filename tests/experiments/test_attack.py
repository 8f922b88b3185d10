"""The attack experiment, and its estimators on waves whose speed is known."""

import numpy as np
import pytest

from murmur_gpu.experiments import run_experiment
from murmur_gpu.experiments.roll_wave import RollWave, banks_hard, leftward_load

PLACES = np.random.default_rng(0).uniform((0, -8, -3), (70, 8, 3), (3000, 3))
RANGES = np.linalg.norm(PLACES, axis=1)


def findings(onsets, falcon_speed=0.0):
    """Of a flock that flies along x at 12 m/s, while a falcon goes through it from its rear."""
    wave = RollWave(len(PLACES), alarm_radius=15)
    for time in np.arange(0, 5, 1 / 30):
        gaps = np.linalg.norm(PLACES - (falcon_speed * time, 0, 0), axis=1)
        wave.note(time, PLACES + np.array([12 * time, 0, 0]), (onsets <= time) & (time < onsets + 0.3), gaps)
    return wave.findings()


@pytest.mark.parametrize("speed", [25, 60])
def test_a_wave_s_speed_is_found_in_the_flock_s_frame(speed):
    found = findings(RANGES / speed)
    assert found["wave_speed"] == pytest.approx(speed, rel=0.03)
    assert found["share_rolled_unalarmed"] == np.mean(RANGES >= 15)
    assert found["lead_metres"] == pytest.approx(np.median(RANGES[RANGES >= 15]) - 15)
    assert np.isnan(found["lead_seconds"])  # a falcon that stays put never reaches them


def test_a_wave_leads_a_slower_falcon_and_not_a_faster_one():
    assert findings(RANGES / 60, falcon_speed=20)["lead_seconds"] == pytest.approx(0.8, abs=0.1)
    behind = findings(RANGES / 25, falcon_speed=35)
    assert behind["share_rolled_unalarmed"] == 0
    assert np.isnan(behind["wave_speed"])


def test_rolls_at_random_times_make_no_front():
    assert findings(np.random.default_rng(1).uniform(0, 2, len(PLACES)))["r_squared"] < 0.3


def test_only_a_hard_level_turn_that_the_twin_does_not_make_is_a_roll():
    spins = np.array([[0, 0, 2.0], [0, 0, -2], [0, 0, 1.3], [3, 0, 0], [0, 3, 0]])
    loads = leftward_load(np.tile([1.0, 0, 0], (5, 1)), np.full(5, 12.0), spins)
    assert loads[0] == pytest.approx(24 / 9.81)
    assert banks_hard(loads, np.zeros(5)).tolist() == [True, True, False, False, False]
    assert not banks_hard(loads, loads).any()


def test_an_attack_that_no_bird_notices_changes_nothing(tmp_path):
    blind = {"predator.alarm_radius": 0, "predator.bubble": 0, "predator.count": 2, "dt": 1 / 30}
    result = run_experiment("attack", quick=True, birds=40, replicas=1, params=blind)
    assert (result.summary["share_rolled"], result.summary["wave_speed"]) == (0, None)
    assert result.summary["flash_expansion"] == pytest.approx(1)
    assert all(path.stat().st_size for path in result.write(tmp_path))


@pytest.mark.long
def test_the_wave_outruns_the_alarm_because_birds_copy():
    copying, not_copying = (
        run_experiment("attack", quick=True, params=params).summary for params in ({}, {"roll.rate": 0})
    )
    assert copying["wave_speed"] == pytest.approx(copying["speed_by_clocks"], rel=0.25)
    assert copying["share_rolled_unalarmed"] > 2 * not_copying["share_rolled_unalarmed"]
    assert copying["flash_expansion"] > 1.1
