"""The scorecard: its judging on made-up flocks, and its flights on tiny ones."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from scorecards.brief import BRIEF
from typer.testing import CliRunner

import murmur_gpu as mg
from murmur_gpu.cli.scorecard import scorecard
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.physics.starts.cloud import Cloud
from murmur_gpu.scorecards import fly, judge, scoring
from murmur_gpu.scorecards.entry import Entry
from murmur_gpu.scorecards.protocol import TURN_INTERVAL, conditions, pace
from murmur_gpu.scorecards.turn import led_turns

SIZES = (100, 400, 1600)


def like_starlings(**changes):
    """Flocks with the field's own values. A change is a value, or a function of the flock."""
    flocks = []
    for birds in SIZES:
        for replica in range(4):
            diameter = birds**0.5 + replica
            flock = {
                "birds": birds,
                "replica": replica,
                "diameter": diameter,
                "polarisation": 0.96,
                "speed": 12,
            }
            flock |= {
                "velocity_correlation_length": 0.35 * diameter,
                "speed_correlation_length": 0.36 * diameter,
            }
            flock |= {"nearest_distance": 1, "middle_axis_ratio": 2.8, "long_axis_ratio": 5.6}
            flock |= {"thin_axis_vertical": 0.95, "border_ratio": 0.7, "largest_group": 1}
            flock |= {"anisotropy": np.maximum(0.85 - 0.1 * np.arange(20), 1 / 3)}
            flock |= {"mixing_exponent": 1.73, "mixing_at_one_second": 1.9}
            if birds == SIZES[1]:
                flock |= {"turn_speed": 30, "turn_r_squared": 0.98, "turn_crosses": 1}
            flocks.append(flock | {name: it(flock) if callable(it) else it for name, it in changes.items()})
    return flocks


@pytest.mark.parametrize(
    ("failing", "changes"),
    [
        ([], {}),
        ([1], {"polarisation": lambda flock: 0.995 if flock["birds"] == 100 else 0.96}),
        ([2], {"velocity_correlation_length": lambda flock: 0.44 * flock["diameter"]}),
        (
            [2],
            {"velocity_correlation_length": lambda it: 0.35 * it["diameter"] + 5 * (it["replica"] in (1, 2))},
        ),
        ([3], {"speed_correlation_length": 3}),
        ([4], {"speed": lambda flock: np.nan if flock["birds"] == 400 else 12}),
        ([5], {"nearest_distance": lambda flock: 0.6 if flock["birds"] == 1600 else 1}),
        ([6], {"middle_axis_ratio": 1.9}),
        ([6], {"long_axis_ratio": 7.7}),
        ([6], {"thin_axis_vertical": 0.8}),
        ([], {"border_ratio": lambda flock: 1 if flock["birds"] == 100 else 0.7}),
        ([7], {"border_ratio": 1.05}),
        ([8], {"anisotropy": np.maximum(0.55 - 0.03 * np.arange(20), 1 / 3)}),
        ([8], {"anisotropy": np.maximum(0.85 - 0.3 * np.arange(20), 1 / 3)}),
        ([8], {"anisotropy": np.full(20, 0.85)}),
        ([9], {"turn_speed": 15}),
        ([9], {"turn_r_squared": 0.85}),
        ([9], {"turn_crosses": lambda flock: flock["replica"] % 2}),
        ([10], {"mixing_exponent": 1.99}),
        ([10], {"mixing_at_one_second": 0.5}),
    ],
)
def test_each_band_fails_its_own_row_and_no_other(failing, changes):
    verdicts = judge(like_starlings(**changes), errors=False)
    assert [verdict.row.number for verdict in verdicts] == list(range(1, 11))
    assert [verdict.row.number for verdict in verdicts if not verdict.passed] == failing


def test_sizes_count_alike_and_the_error_is_that_of_their_means():
    speeds = {100: [10, 11, 12, 13, 14, 12], 400: [13, 15]}
    (verdict,) = judge([{"birds": birds, "speed": it} for birds, own in speeds.items() for it in own])
    (found,) = verdict.findings
    assert (found.value, found.by_size) == (13, {100: 12, 400: 14})
    variances = [np.var(own, ddof=1) / len(own) for own in speeds.values()]
    assert found.error == pytest.approx(np.sqrt(sum(variances)) / 2, rel=0.1)
    assert np.isnan(judge([{"birds": 100, "speed": 12}])[0].findings[0].error)


def test_only_the_fitted_preset_is_marked_and_a_broken_flock_is_noticed():
    fitted = Entry("mine.toml", "starling-field", {}, like_starlings())
    bases = [fitted.basis(verdict.row) for verdict in fitted.verdicts]
    assert bases == ["predicted" if row in (3, 10) else "fitted" for row in range(1, 11)]
    other = Entry("school", "school", {}, like_starlings(largest_group=0.9))
    assert other.basis(fitted.verdicts[0].row) is None
    assert (fitted.group.passed, other.group.passed) == (True, False)


CLOUDS = [name for name, it in PRESETS.items() if isinstance(it.model.start, Cloud)]


@pytest.mark.parametrize("preset", [it for it in CLOUDS if PRESETS[it].model.clock.dt >= TURN_INTERVAL])
def test_every_cloud_starts_as_a_sparse_ball_and_half_its_dt_is_half_in_every_part(preset):
    scene = PRESETS[preset]
    start = mg.Simulation(scene, birds=500, engine="numpy", params=conditions(scene)).measure()
    assert start.long_axis_ratio < 1.2
    assert start.nearest_distance > 1.7
    np.testing.assert_allclose(start.mean_heading, [1, 0, 0], atol=1e-12)
    dt = scene.model.clock.dt
    for interval in (0.1, TURN_INTERVAL):
        step, stride = pace(scene, dt, interval)
        assert step * stride == pytest.approx(interval)
        assert pace(scene, dt / 2, interval) == (step / 2, 2 * stride)


def test_a_flock_is_the_same_in_any_batch_and_has_only_what_was_asked():
    def flown(replicas, seed):
        return fly("starling", 50, replicas, seed=seed, quantities=["speed", "correlation"], protocol=BRIEF)

    slow, fast = flown([{"flight.speed": 8}, {"flight.speed": 15}], [4, 5])
    assert (slow["speed"], fast["speed"]) == pytest.approx((8, 15), rel=0.01)
    assert flown([{"flight.speed": 15}], [5]) == [fast]
    assert set(fast) == {"birds", "seed", "dt", "speed", "diameter", "velocity_correlation_length"}


@pytest.mark.parametrize("side", [1, -1])
def test_the_leaders_are_at_the_foremost_tip_and_turn_towards_the_flock(side):
    along = np.linspace(0, 40, 40)
    positions = np.column_stack([0.2 * along, side * along, np.sin(along)])
    alone = {"neighbours.max_distance": 0.01, "noise.strength": 0, "leash.weight": 0, "dt": 1 / 120}
    sim = mg.Simulation(
        positions=positions,
        velocities=np.tile([12.0, 0, 0], (40, 1)),
        replicas=1,
        params=alone,
        engine="numpy",
    )
    states = []
    led_turns(sim, 1, replace(BRIEF, turn_time=0.5), lambda share: states.append(sim.state()))
    x, y, _ = states[-1].headings[0].T
    np.testing.assert_allclose(np.degrees(np.arctan2(y, x)), [0] * 32 + [-45 * side] * 8, atol=0.1)
    assert states[30].spins[0, -1, 2] == pytest.approx(-side * np.pi, rel=0.05)  # twice the mean rate


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: mg.scorecard("starling", params={"leash": {"weight": 1}}), "sets leash.weight itself"),
        (lambda: mg.scorecard("starling", "shcool"), "did you mean 'school'"),
        (lambda: mg.scorecard("starling", "school", params={"level.weight": 0}), "level.weight"),
        (lambda: mg.scorecard("starling", birds=100), "birds must be"),
        (lambda: fly("starling", 50, [{"start.density": 1}]), "sets start.density itself"),
        (lambda: fly("starling", 50, quantities=["turns"]), "did you mean 'turn'"),
    ],
)
def test_mistakes_are_refused_before_any_flight(act, message):
    with pytest.raises(mg.InputError, match=message):
        act()


def test_the_command_prints_and_writes_two_models_side_by_side(tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "QUICK", BRIEF)
    app = typer.Typer()
    app.command()(scorecard)
    arguments = ["starling", "school", "--quick", "--seed", "3", "--set", "dt=0.02", "--engine", "numpy"]
    arguments += ["--out", str(tmp_path)]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    result = json.loads((tmp_path / "result.json").read_text())
    starling, school = result["models"]
    assert (result["seed"], result["adapter"], result["version"]) == (3, "numpy (float64)", mg.__version__)
    assert (school["params"]["space.boundary"], school["params"]["dt"]) == ("open", 0.02)
    assert [model["rows"][3]["passed"] for model in (starling, school)] == [True, False]  # 12 and 4.5 m/s
    assert next(line for line in printed.splitlines() if " 4 Speed" in line).split()[2:] == ["pass", "FAIL"]
    assert starling["flocks"][0]["turn_dt"] == pytest.approx(0.02 / 3)
    assert len({flock["seed"] for flock in starling["flocks"]}) == 4
    assert set(pd.read_csv(tmp_path / "scorecard.csv")["row"]) == set(range(1, 11))
    assert (tmp_path / "scorecard.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in str(CliRunner().invoke(app, arguments).exception)


@pytest.mark.parametrize("change", [{"watch": 0}, {"relax": -1}, {"snapshots": 0}])
def test_a_protocol_that_cannot_be_filmed_is_refused(change):
    with pytest.raises(mg.InputError, match=next(iter(change))):
        replace(BRIEF, **change)


def test_a_protocol_is_not_given_by_name():
    with pytest.raises(mg.InputError, match="must be a Protocol"):
        mg.scorecard(protocol="quick")


def test_one_quantity_needs_no_list():
    brief = replace(BRIEF, relax=0, watch=0.1)
    (flock,) = fly("starling", 20, quantities="speed_correlation", protocol=brief, engine="numpy")
    assert "speed_correlation_length" in flock
    assert "speed" not in flock


def test_a_quick_scorecard_gives_no_verdict_on_rows_that_need_large_flocks():
    flocks = like_starlings(middle_axis_ratio=1.5)
    full, quick = (Entry("mine", "starling", {}, flocks, it.unjudged) for it in (scoring.FULL, scoring.QUICK))
    assert (full.passed, full.judged, full.verdicts[5].passed) == (9, 10, False)
    assert (quick.passed, quick.judged, quick.verdicts[5].passed) == (8, 8, None)
    assert quick.verdicts[5].findings[0].value == pytest.approx(1.5)
    assert "✗" not in scoring.table([quick]).partition("Rows passed")[0]
