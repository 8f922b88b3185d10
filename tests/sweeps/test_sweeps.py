"""Sweeps in this process: their numbers, their folder, their figure and their command."""

import json
import re
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import murmur, murmur_json

import murmur_gpu as mg
from murmur_gpu.sweeps import figure, summary, sweep
from murmur_gpu.sweeps.grid import written_values

EXAMPLES = Path(__file__).parents[2] / "examples"
NOISES = {"noise.strength": [0.5, 2, 5]}
SMALL = {"birds": 20, "repeats": 2, "steps": 20, "measures": ["polarisation"]}


def assert_same(table, other):
    pd.testing.assert_frame_equal(table, other, check_exact=True)


def read(folder):
    """With every digit, which not all versions of pandas keep by default."""
    exact = dict.fromkeys(["polarisation", "polarisation_std"], float)
    return pd.read_csv(folder / "sweep.csv", converters=exact)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_row_is_the_run_that_it_names(engine):
    vary = NOISES | {"birds": [12, 30], "dt": [1, 0.5]}
    table = sweep("vicsek", vary, repeats=2, burn_in=7, steps=12, every=5, seed=3, engine=engine)
    assert len(table.drop_duplicates([*vary, "repeat"])) == len(table) == 24
    assert table["seed"][0] == 3 and table["seed"].nunique() == 2
    for row in table.to_dict("records")[::5]:
        params = {name: row[name] for name in ("noise.strength", "dt")}
        alone = mg.Simulation("vicsek", birds=row["birds"], seed=row["seed"], params=params, engine=engine)
        alone.step(7)
        samples = []
        for steps in (5, 5, 2):
            alone.step(steps)
            samples.append(alone.measure().polarisation)
        assert row["polarisation"] == pytest.approx(np.mean(samples), rel=1e-12)
        assert row["polarisation_std"] == pytest.approx(np.std(samples), rel=1e-9)
        assert (row["adapter"], row["version"], row["engine"]) == (alone.adapter, mg.__version__, engine)


@pytest.mark.parametrize(
    ("scene", "vary"),
    [
        ("starling", {"neighbours.k": [3, 7], "predator.mode": ["off", "hunt"], "start.density": [0.01, 2]}),
        (
            "vicsek",
            {"neighbours.field_of_view": [200, 360], "neighbours.radius": [0.1, 2], "space.box": [5, 9]},
        ),
    ],
)
def test_no_result_depends_on_the_packing(scene, vary):
    options = {"birds": 40, "repeats": 2, "steps": 10, "every": 5, "measures": "all"}
    together = sweep(scene, vary, **options)
    assert_same(together, sweep(scene, vary, batch=1, **options))
    assert together["nearest_distance"].nunique() >= 8


def test_runs_are_packed():
    reports = []
    sweep("vicsek", NOISES | {"dt": [1, 0.5]}, **SMALL, progress=lambda *report: reports.append(report))
    assert reports == [(0, 12), (6, 12), (12, 12)]


def test_names_that_change_together_and_vectors():
    vary = {("birds", "space.box"): [(9, 3), (16, 4)], "start.shape": "(1,2,3),(1,1,1.5)"}
    table = sweep("vicsek", vary, repeats=1, steps=0, engine="numpy")
    assert table[["birds", "space.box", "start.shape"]].to_numpy().tolist() == [
        [9, 3, "1, 2, 3"],
        [9, 3, "1, 1, 1.5"],
        [16, 4, "1, 2, 3"],
        [16, 4, "1, 1, 1.5"],
    ]
    assert table.attrs["units"]["density"] == "m⁻²"


def test_ranges():
    assert written_values("a", "0:0.4:5, 2") == ["0", "0.1", "0.2", "0.3", "0.4", "2"]
    assert written_values("birds", "10:100:3:log") == ["10", "32", "100"]


def test_the_summary_and_the_figure_show_the_table():
    table = sweep("vicsek", {"noise.strength": [5, 0.5, 2], "dt": [1, 0.5]}, **SMALL | {"repeats": 3})
    groups = table.groupby(["dt", "noise.strength"])["polarisation"]
    means = summary(table).sort_values(["dt", "noise.strength"])
    np.testing.assert_allclose(means["polarisation_error"], groups.sem())
    curves, phases, _ = figure(table).axes
    np.testing.assert_allclose(phases.images[0].get_array().ravel(), groups.mean())
    line, _, (bars,) = curves.containers[0]
    np.testing.assert_allclose(line.get_xydata().T, [[0.5, 2, 5], groups.mean()[0.5]])
    np.testing.assert_allclose([np.ptp(bar[:, 1]) / 2 for bar in bars.get_segments()], groups.sem()[0.5])
    assert len(figure(table[table["dt"] == 1]).axes) == 1


def test_what_is_undefined_stays_so(tmp_path):
    options = {"repeats": 1, "steps": 2, "measures": ["nearest_distance"], "engine": "numpy", "out": tmp_path}
    table = sweep("vicsek", {"birds": [1, 2]}, **options)
    assert table["nearest_distance"].isna().tolist() == [True, False]
    assert_same(table, sweep("vicsek", {"birds": [1, 2]}, **options))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vary": {}}, "vary must map"),
        ({"vary": {"noise.strenth": [1]}}, "did you mean 'noise.strength'"),
        ({"vary": {"noise.strength": 1}}, "needs a list"),
        ({"vary": {"noise.strength": [1, 1.0]}}, "value 1 twice"),
        ({"vary": {"noise.strength": "1:2"}}, "FIRST:LAST:COUNT"),
        ({"vary": {"noise.strength": "0:2:3:log"}}, "above 0"),
        ({"vary": {"neighbours.radius": [1, 4]}}, "at most half"),
        ({"vary": {"seed": [1, 2]}}, "repeats"),
        ({"vary": {"birds": [10, 0]}}, "birds must be a whole number"),
        ({"vary": {"birds": [10, 2**28]}}, "birds must be at most"),
        ({"vary": {"birds": [10]}, "birds": 5}, "both set and varied"),
        ({"vary": {("birds", "dt"): [(10, 1), (20,)]}}, "needs 2 values"),
        ({"vary": {"dt": [1], ("birds", "DT"): [(10, 1)]}}, "varied twice"),
        ({"params": {"noise": {"strength": 1}}}, "both set and varied"),
        ({"repeats": 10**6}, "at most 1,000,000 runs"),
        ({"measures": ["polarization"]}, "did you mean 'polarisation'"),
        ({"plot": "clusters"}, "cannot plot"),
        ({"engine": "cuda"}, "unknown engine"),
        ({"scheduler": ""}, "must be an address"),
        ({"scheduler": "absent.json"}, "scheduler file that exists"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, arguments, message):
    with pytest.raises(mg.InputError, match=message):
        sweep("vicsek", **{"vary": NOISES, "out": tmp_path / "out"} | arguments)
    assert not (tmp_path / "out").exists()


def test_a_folder_is_kept_for_its_own_sweep(tmp_path):
    options = SMALL | {"vary": NOISES, "out": tmp_path, "engine": "numpy"}
    (tmp_path / "notes.txt").write_text("mine")
    sweep("vicsek", **options)
    before = contents(tmp_path)
    for change, cause in [
        ({"seed": 1}, "its seed is 0, not 1"),
        ({"params": {"neighbours.radius": 2}}, "its neighbours.radius is 1.0, not 2.0"),
        ({"vary": {"noise.strength": [0.5, 2]}}, "its vary is"),
        ({"burn_in": 21}, "its burn_in is 20, not 21"),
    ]:
        with pytest.raises(mg.InputError, match=f"holds a different sweep: {re.escape(cause)}"):
            sweep("vicsek", **options | change)
    assert contents(tmp_path) == before

    table = sweep("vicsek", **options, seed=1, force=True)
    assert_same(read(tmp_path), table)
    assert table["seed"][0] == 1 and (tmp_path / "notes.txt").read_text() == "mine"
    (part,) = (tmp_path / "finished").iterdir()
    part.write_text('{"0": {"polar')
    assert_same(sweep("vicsek", **options, seed=1), table)
    (tmp_path / "sweep.json").unlink()
    with pytest.raises(mg.InputError, match=r"sweep\.csv exists"):
        sweep("vicsek", **options)


def test_an_edited_rule_makes_a_different_sweep(tmp_path):
    scene = shutil.copytree(EXAMPLES, tmp_path / "examples") / "personal_space.toml"
    options = SMALL | {"vary": {"foresight.weight": [0, 8]}, "out": tmp_path / "out"}
    assert sweep(scene, **options)["polarisation"].nunique() == 4
    code = scene.with_suffix(".wgsl")
    code.write_text(code.read_text().replace("-p.weight", "p.weight"))
    with pytest.raises(mg.InputError, match="its own rules are not these"):
        sweep(scene, **options)


def test_a_users_words_stay_text_in_the_csv(tmp_path):
    rule = 'wgsl = "fn steer(p: Params, me: Bird) -> vec3f { return UP; }"'
    kind = 'kind = { default = "a", choices = ["a", "=1+1"] }'
    (tmp_path / "scene.toml").write_text(f'preset = "swarm"\n[rules.mine]\n{rule}\n{kind}')
    vary = {"mine.kind": ["a", "=1+1"], "start.centre": [(-1, 2, 3)]}
    sweep(tmp_path / "scene.toml", vary, birds=5, repeats=1, steps=0, out=tmp_path)
    assert read(tmp_path)[list(vary)].to_numpy().tolist() == [["a", "-1, 2, 3"], ["'=1+1", "-1, 2, 3"]]


def test_killed_and_started_again_it_keeps_what_was_finished(tmp_path):
    arguments = ["sweep", "vicsek", "--vary", "noise.strength=1:4:4", "--birds", "20", "--steps", "150"]
    arguments += ["--repeats", "3", "--measure", "polarisation", "--out", str(tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "murmur_gpu", *arguments, "--batch", "1"]) as process:
        while process.poll() is None and not list(tmp_path.glob("finished/*.json")):
            time.sleep(0.01)
        process.kill()
    parts = sorted(tmp_path.glob("finished/*.json"))
    assert 0 < len(parts) < 12 and not (tmp_path / "sweep.csv").exists()
    marked = json.loads(parts[0].read_text())
    marked["0"]["polarisation"] = 7.0  # were the run flown again, this would be lost
    parts[0].write_text(json.dumps(marked))

    again = murmur(*arguments)
    assert again.returncode == 0 and f"{len(parts)} of 12 runs were already finished" in again.stderr
    whole = sweep("vicsek", {"noise.strength": [1, 2, 3, 4]}, **SMALL | {"steps": 150, "repeats": 3})
    whole.loc[0, "polarisation"] = 7.0
    assert_same(read(tmp_path), whole)
    assert (tmp_path / "polarisation.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_in_json(tmp_path):
    arguments = ["sweep", "vicsek", "--steps", "5", "--repeats", "2", "--out", tmp_path, "--vary"]
    result = murmur_json(*arguments, "birds=9,16;space.box=3,4", "--set", "noise.strength=2")
    assert [(row["birds"], row["space.box"]) for row in result["summary"]] == [(9, 3), (16, 4)]
    assert result["params"]["noise.strength"] == 2 and len(result["table"]) == 4
    refused = murmur(*arguments, "birds=9,16")
    assert refused.returncode == 2 and "different sweep" in refused.stderr
    assert len(refused.stderr.splitlines()) == 1


def test_without_a_scheduler_there_is_no_socket_and_no_dask():
    script = """
import sys, psutil
sys.addaudithook(lambda event, details: event in ("socket.bind", "socket.connect") and print(event))
from murmur_gpu.sweeps import sweep
look = lambda *_: print(len(psutil.Process().net_connections()))
sweep("vicsek", {"birds": [5]}, steps=2, progress=look)
print("distributed" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["0", "0", "False"]


def example(name, out, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", [name, str(out)])
    return summary(runpy.run_path(str(EXAMPLES / name))["table"])


def test_the_phase_diagram_example(tmp_path, monkeypatch):
    means = example("vicsek_phases.py", tmp_path, monkeypatch)
    order = means.pivot(index="noise.strength", columns="birds", values="polarisation")
    assert order.loc[1, 100] > 0.9 and order.loc[6, 100] < 0.15
    assert order.loc[2, 100] > order.loc[2, 12] + 0.1  # density holds order against noise
    assert (tmp_path / "polarisation.png").exists()


def test_the_own_rule_example(tmp_path, monkeypatch):
    means = example("personal_space_sweep.py", tmp_path, monkeypatch)
    distance = means.pivot(index="foresight.weight", columns="foresight.horizon", values="nearest_distance")
    assert distance.loc[0].nunique() == 1
    assert distance.loc[2, 2] > 1.1 * distance.loc[0, 2]


def with_earlier_definitions(folder, keep):
    """As murmur 0.1.0 left its parts: with no mark, and density inside half-axes of 2σ."""
    for index, part in enumerate(sorted((folder / "finished").iterdir())):
        runs = json.loads(part.read_text())
        for run in runs.values():
            del run["definitions"]
            run.update({name: run[name] * 1.25**1.5 for name in ("density", "density_std")})
        part.unlink()
        if index < keep:
            part.with_name(part.name.replace("-run", "-")).write_text(json.dumps(runs))
        else:
            (folder / "sweep.csv").unlink(missing_ok=True)


@pytest.mark.parametrize(("scene", "kept"), [("starling", 2), ("vicsek", 0)])
def test_a_table_never_mixes_two_definitions(tmp_path, scene, kept):
    options = SMALL | {"measures": ["density"], "engine": "numpy", "batch": 1, "out": tmp_path}
    whole = sweep(scene, {"noise.strength": [1, 2]}, **options)
    with_earlier_definitions(tmp_path, keep=2)
    counts = []
    resumed = sweep(
        scene, {"noise.strength": [1, 2]}, **options, progress=lambda done, _: counts.append(done)
    )
    assert counts[0] == kept
    pd.testing.assert_frame_equal(resumed, whole, rtol=1e-12)


def test_old_runs_are_flown_again_only_once_however_they_are_packed(tmp_path):
    options = SMALL | {"measures": ["density"], "engine": "numpy", "out": tmp_path}
    whole = sweep("vicsek", {"noise.strength": [1, 2]}, **options, batch=1)
    with_earlier_definitions(tmp_path, keep=len(whole) - 1)
    sweep("vicsek", {"noise.strength": [1, 2]}, **options)
    counts = []
    sweep("vicsek", {"noise.strength": [1, 2]}, **options, progress=lambda done, _: counts.append(done))
    assert counts == [len(whole)]


def test_a_sweep_that_was_finished_by_earlier_definitions_stays_as_it_is_and_says_so(tmp_path, caplog):
    options = SMALL | {"measures": ["density"], "engine": "numpy", "out": tmp_path}
    whole = sweep("vicsek", {"noise.strength": [1]}, **options)
    with_earlier_definitions(tmp_path, keep=1)
    opened = sweep("vicsek", {"noise.strength": [1]}, **options)
    np.testing.assert_allclose(opened["density"], whole["density"] * 1.25**1.5)
    assert "earlier definitions of density" in caplog.text
