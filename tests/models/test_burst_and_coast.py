"""The example of a model with its own state and motion law."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
from commands import murmur_here
from PIL import Image

import murmur_gpu as mg

SCRIPT = Path(__file__).parents[2] / "examples" / "burst_and_coast.py"
SCENE = SCRIPT.with_suffix(".toml")


def test_it_is_at_most_60_lines():
    assert sum(len(it.read_text(encoding="utf-8").splitlines()) for it in (SCRIPT, SCENE)) <= 60


def test_a_pair_keeps_together_only_if_they_heed_each_other():
    gaps = runpy.run_path(SCRIPT)["gaps"]
    assert np.median(gaps[:, ::2]) < 0.07 and np.median(gaps[:, 1::2]) > 0.2


def test_a_lone_fish_kicks_twice_a_second_and_follows_the_wall():
    sim = mg.Simulation(SCENE, birds=1, replicas=64)
    sim.step(1000)
    seen = [sim.step() or sim.snapshot() for _ in range(250)]
    from_wall = 0.25 - np.linalg.norm([it.positions for it in seen], axis=-1)
    kicks = np.diff([it.fields["timer"] for it in seen], axis=0) > 0
    assert abs(kicks.mean() / 0.02 - 2) < 0.15
    assert from_wall.min() > 0 and np.median(from_wall[1:][kicks]) < 0.03


def test_the_commands_take_it_as_it_is(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    murmur_here("render", SCENE, "--out", "fish.png", "--size", "300x300", "--start", 2, "--colour", "timer")
    assert np.ptp(np.asarray(Image.open("fish.png").convert("L"))[:240]) > 50
    murmur_here("sweep", SCENE, "--vary", "flight.speed=0.1,0.2", "--steps", 100, "--out", "speeds")
    table = pd.read_csv(next(Path("speeds").glob("*.csv")))
    assert set(table["flight.speed"]) == {0.1, 0.2}
    murmur_here("run", SCENE, "--steps", 200, "--out", "fish.h5")
    capsys.readouterr()
    murmur_here("analyse", "fish.h5", "--json")
    assert 0.07 < json.loads(capsys.readouterr().out)["measures"]["speed"] < 0.14
