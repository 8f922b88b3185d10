"""Ramps: their values, their bits, and what the outputs say of them."""

import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import murmur_here
from flocks import after, assert_same_bits
from hypothesis import given
from hypothesis import strategies as st
from recordings import SUFFIXES, TINY_RUN, tiny

import murmur_gpu as mg
from murmur_gpu.cli import run_outputs
from murmur_gpu.gpu.runtime.queue import Queue
from murmur_gpu.models.ramp import Ramp
from murmur_gpu.sweeps import figure, summary
from murmur_gpu.tracks import Recorder

NOISE = "noise.strength"
LOOP = {NOISE: (0, 4, 0)}
BOTH = LOOP | {"neighbours.radius": "1:2"}
RUN = (*TINY_RUN, "--steps", 600, "--ramp", f"{NOISE}=0:4:0")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@given(st.lists(st.floats(0, 100), min_size=2, max_size=6), st.integers(11, 3000), st.integers(0, 50))
def test_stages_are_even_hit_every_knot_and_retrace_their_values(out, steps, first):
    knots = (*out, *out[-2::-1])
    ramp = Ramp({NOISE: knots}, first, steps)
    lengths = np.bincount([ramp.stage(step) for step in range(first, first + steps)])
    assert len(lengths) == ramp.stages <= 241 and lengths.min() >= max(lengths.max() - 1, 1)
    assert [ramp.end_of(stage) for stage in range(ramp.stages)] == list(first + lengths.cumsum())
    values = [ramp.values(stage)[NOISE] for stage in range(ramp.stages)]
    assert values == values[::-1]
    assert tuple(values[:: (ramp.stages - 1) // (len(knots) - 1)]) == knots
    line = np.interp(np.linspace(0, 1, ramp.stages), np.linspace(0, 1, len(knots)), knots)
    np.testing.assert_allclose(values, line, atol=1e-9)


def test_a_ramp_is_the_sets_that_its_series_shows(engine):
    ramped, by_hand = tiny(engine=engine), tiny(engine=engine)
    series = ramped.series(5, every=1, names=["polarisation"], ramp=LOOP)
    assert list(series) == ["step", "time", NOISE, "ramp_leg", "polarisation"]
    assert series[NOISE].tolist() == [0, 0, 2, 4, 2, 0]
    assert series["ramp_leg"].tolist() == [1, 1, 1, 1, 2, 2]
    for value in (0, 2, 4, 2, 0):
        by_hand.set({NOISE: value})
        by_hand.step()
    assert_same_bits(after(ramped, 3), after(by_hand, 3))
    assert NOISE not in ramped.series(2, names=["polarisation"])


def test_bits_do_not_depend_on_batching_measuring_saving_or_other_replicas(engine):
    whole, measured, pieces = (tiny(engine=engine) for _ in range(3))
    batch = tiny(engine=engine, replicas=[{"flight.speed": 0.1}, {}], seed=[9, 3])
    for sim in (whole, batch):
        sim.step(500, ramp=BOTH)
    measured.series(500, every=37, names=["polarisation"], ramp=BOTH)
    pieces.ramp(BOTH, 500)
    for steps in (1, 101, 97, 2, 294):
        pieces.save("part.npz")
        pieces = copy.deepcopy(mg.Simulation.load("part.npz"))
        pieces.step()
        pieces.set({NOISE: 77})  # which the next step undoes
        pieces.step(steps)
    for sim in (measured, pieces):
        assert_same_bits(sim.snapshot(), whole.snapshot())
    np.testing.assert_array_equal(batch.snapshot().positions[1], whole.snapshot().positions)


def test_the_engines_agree():
    sims = [tiny(engine=engine) for engine in ("gpu", "numpy")]
    for sim in sims:
        sim.step(12, ramp=LOOP | {"flight.speed": (0.03, 0.2)})
    np.testing.assert_allclose(*(sim.snapshot().velocities for sim in sims), atol=1e-5)


def test_the_gpu_is_written_to_once_a_stage_and_never_read(monkeypatch):
    sim, calls = tiny(engine="gpu"), []
    set_values = mg.Simulation.set
    monkeypatch.setattr(mg.Simulation, "set", lambda *given: calls.append(set_values(*given)))
    monkeypatch.setattr(Queue, "map", lambda *given: pytest.fail("a buffer was read back"))
    sim.step(1000, ramp=BOTH)
    assert len(calls) == 1 + 241


@pytest.mark.parametrize(
    ("ramp", "cause"),
    [
        ({"dt": "1:2"}, "dt cannot ramp, since it sets the clock"),
        ({"neighbours.k": (3, 9)}, "cannot ramp, since it is a whole number"),
        ({"neighbours.rule": "metric:topological"}, "cannot ramp, since it is a choice"),
        ({"space.box": (5, 9)}, "cannot ramp, since it is a vector"),
        ({"start.order": (0, 1)}, "cannot ramp, since it acts only on a new flock"),
        ({"noise.strenth": (0, 1)}, "did you mean"),
        ({NOISE: 2}, "two or more values"),
        ({NOISE: (1, -1)}, "must be a number from 0"),
        ({NOISE: range(11)}, "at least 11 steps"),
        ({"neighbours.radius": (0.5, 4, 1)}, "half the periodic"),
        ({}, "must map names"),
    ],
)
def test_a_ramp_that_cannot_be_flown_is_refused_before_any_change(ramp, cause):
    sim = tiny()
    with pytest.raises(mg.InputError, match=cause):
        sim.step(10, ramp=ramp)
    assert (sim.steps, sim.params, sim.ramping) == (0, tiny().params, None)
    with pytest.raises(mg.InputError, match=cause):
        mg.sweep("vicsek", ramp=ramp, steps=10)


def test_a_recording_holds_the_values_and_repeats_a_ramp_that_was_ended_early():
    sim = tiny()
    sim.ramp({NOISE: (0, 8)}, 9)
    with Recorder(sim, "run.h5", 2):
        sim.step(4)
        sim.ramp(None)
        sim.step(4)
    with mg.read_tracks("run.h5") as tracks:
        assert tracks.provenance["ramp"] == {"knots": {NOISE: [0, 8]}, "first_step": 0, "steps": 9}
        assert [tracks.params(frame)[NOISE] for frame in range(5)] == [0, 1, 3, 3, 3]
        assert_same_bits(after(tracks.repeat(), 8), sim.snapshot())
        with pytest.raises(mg.InputError, match="cannot also ramp"):
            tracks.repeat().step(8, ramp=LOOP)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_stopped_run_resumes_as_the_unbroken_one_and_with_no_other_ramp(suffix, monkeypatch):
    outputs = "--out", f"run{suffix}", "--measures", "rows.csv", "--checkpoint-every", 0, "--every", 25
    advance = run_outputs._Flight.advance

    def stopping(flight, steps):
        advance(flight, min(steps, 333 - flight._simulation.steps))
        if flight._simulation.steps == 333:
            raise OSError("stopped")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="stopped"):
        patch.setattr(run_outputs._Flight, "advance", stopping)
        murmur_here(*RUN, *outputs)
    with pytest.raises(mg.InputError, match="another ramp"):
        murmur_here(*RUN, *outputs, "--resume", "--steps", 700)
    murmur_here(*RUN, *outputs, "--resume")
    with pytest.raises(mg.InputError, match="another ramp"):  # now that the checkpoint has gone
        murmur_here(*RUN, *outputs, "--resume", "--steps", 700)
    murmur_here(*RUN, "--every", 25, "--measures", "whole.csv", "--save", "whole.npz")
    assert Path("rows.csv").read_bytes() == Path("whole.csv").read_bytes()
    with mg.read_tracks(f"run{suffix}") as tracks:
        assert [tracks.params(frame)[NOISE] for frame in range(25)] == pytest.approx(
            pd.read_csv("rows.csv")[NOISE].tolist()
        )
        assert not tracks.disturbed.any()
        assert_same_bits(after(tracks.repeat(), 600), mg.Simulation.load("whole.npz").snapshot())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("run", "--ramp", NOISE), "takes NAME=A:B"),
        ((*RUN, "--ramp", f"{NOISE}=1:2"), "ramped twice"),
        ((*RUN, "--set", f"{NOISE}=1"), "both set and ramped"),
        (("sweep", "--ramp", f"{NOISE}=1:2", "--set", f"{NOISE}=1"), "both set and ramped"),
        (("sweep", "--ramp", f"{NOISE}=1:2", "--vary", f"{NOISE}=1,2"), "both varied and ramped"),
        (("sweep",), "needs --vary"),
    ],
)
def test_options_that_disagree(arguments, cause):
    with pytest.raises(mg.InputError, match=cause):
        murmur_here(*arguments, "--birds", 12, "--engine", "numpy")


def test_a_sweep_s_rows_are_the_stages_of_the_runs_that_they_name(engine):
    options = {"birds": 12, "repeats": 2, "burn_in": 5, "steps": 482, "every": 1, "measures": "polarisation"}
    table = mg.sweep("vicsek", {"flight.speed": [0.03, 0.1]}, ramp=LOOP, engine=engine, **options)
    assert len(table) == 4 * 241 == 2 * len(summary(table))
    run = table[(table["flight.speed"] == 0.1) & (table["repeat"] == 1)]
    alone = tiny(engine=engine, seed=int(run["seed"].iloc[0]), params={"flight.speed": 0.1, NOISE: 0})
    alone.step(5)
    series = alone.series(482, every=1, names=["polarisation"], ramp=LOOP)
    for name in (NOISE, "ramp_leg", "polarisation"):
        np.testing.assert_allclose(run[name], series[name][1:].reshape(241, 2).mean(axis=1), rtol=1e-12)
    panels = figure(table).axes
    assert [text.get_text() for text in panels[0].get_legend().texts] == ["1: 0 → 4", "2: 4 → 0"]
    assert (len(panels), panels[0].get_xlabel()) == (2, f"{NOISE} (rad)")


def test_a_ramped_sweep_needs_no_axis_and_goes_on_from_its_folder():
    command = "sweep", "vicsek", "--birds", 12, "--steps", 20, "--engine", "numpy", "--batch", 2
    murmur_here(*command, "--ramp", f"{NOISE}=0:4:0")
    whole = Path("sweep/sweep.csv").read_bytes()
    Path("sweep/sweep.csv").unlink()
    max(Path("sweep/finished").glob("*.json")).unlink()
    murmur_here(*command, "--ramp", f"{NOISE}=0:4:0")
    assert Path("sweep/sweep.csv").read_bytes() == whole
    with pytest.raises(mg.InputError, match="its ramp is"):
        murmur_here(*command, "--ramp", f"{NOISE}=0:5:0")
