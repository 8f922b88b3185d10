import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from commands import murmur, murmur_here

import murmur_gpu as mg
from murmur_gpu.experiments import Lab
from murmur_gpu.gallery import ENTRIES, run_gallery
from murmur_gpu.gallery.entry import Band, Row
from murmur_gpu.gallery.flight import Flight
from murmur_gpu.gallery.result import GalleryResult, Outcome


def shrunk(entry, quick):
    """A few birds and steps of every flight."""

    def small(flight):
        dt = mg.Simulation(flight.preset, birds=20, engine="numpy", params=flight.params).params["dt"]
        birds = flight.birds if flight.options([0]) else min(flight.birds, 30)
        times = [dt * it for it in (range(25) if flight.ramp else range(3))]
        return replace(flight, birds=birds, seeds=2, times=times)

    return replace(entry, flights=lambda _: {key: small(it) for key, it in entry.flights(quick).items()})


@pytest.mark.parametrize("quick", [True, False])
@pytest.mark.parametrize("name", ENTRIES)
def test_every_protocol_flies_and_draws_and_a_flight_cut_short_fails(name, quick, monkeypatch):
    monkeypatch.setitem(ENTRIES, name, shrunk(ENTRIES[name], quick))
    result = run_gallery(name, quick=quick, engine="numpy")
    assert not result.passed
    assert "FAIL" in str(result)
    assert {row["protocol"] for row in result.table} == {"quick" if quick else "full"}
    json.dumps(result.as_dict(), allow_nan=False)
    assert len(result.figure(name).axes) == len(ENTRIES[name].panels)


def test_a_flight_is_read_at_its_times_with_seeds_that_follow_the_users():
    flight = Flight("vicsek", 10, 3, [0, 2, 6], ramp={"flight.speed": (0.1, 0.2)})
    first, again, other = (flight.fly(Lab(seed=seed, engine="numpy")) for seed in (0, 0, 1))
    assert first.times.tolist() == [0, 2, 6]
    np.testing.assert_allclose(np.linalg.norm(first.velocities[:, -1], axis=-1), 0.2)
    np.testing.assert_array_equal(first.positions, again.positions)
    assert len({*first.positions[:, 0, 0, 0], *other.positions[:, 0, 0, 0]}) == 6


def test_a_row_is_the_mean_over_the_seeds_that_count():
    row = Row("", "", "", Band(1.5, 2.5), [1, 3, np.nan])
    assert (row.ours, row.passed) == ((2, 1), True)
    assert not replace(row, band=Band(), by_seed=[np.nan]).passed


@pytest.mark.parametrize(
    ("by_seed", "shown"),
    [
        ([0.8, 0.9], "0.850 ± 0.050"),
        ([1.404, 1.4041], "1.404 ± 0.001"),
        ([3.4e-5, 3.6e-5], "(3.50 ± 0.10)e-5"),
        ([1, 1], "1 ± 0"),
        ([2], "2"),
        ([np.nan], "undefined"),
    ],
)
def test_a_value_is_shown_to_its_errors_digits(by_seed, shown):
    entry = replace(ENTRIES["vicsek"], judge=lambda _: [Row("x", "", "", Band(), by_seed)])
    assert f"x: {shown}\n" in str(GalleryResult({"vicsek": Outcome(entry, {}, Lab())}))


def test_the_command_writes_its_files_once(tmp_path):
    done = murmur("gallery", "cucker-smale", "--out", tmp_path, "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == json.loads((tmp_path / "result.json").read_text(encoding="utf-8"))
    with (tmp_path / "gallery.csv").open(encoding="utf-8") as table:
        assert [row["passed"] for row in csv.DictReader(table)] == ["True"] * 4
    for name in ("result.json", "gallery.csv", "gallery.png"):
        (tmp_path / name).unlink()
    with pytest.raises(mg.InputError, match=r"cucker-smale\.png exists"):
        murmur_here("gallery", "cucker-smale", "--out", tmp_path)


def test_a_failure_is_shown_written_and_in_the_exit_status(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(ENTRIES, "dorsogna", shrunk(ENTRIES["dorsogna"], True))
    assert murmur_here("gallery", "dorsogna", "--quick", "--engine", "numpy", "--out", tmp_path) == 1
    printed = capsys.readouterr().out
    assert "FAIL  milling" in printed and "the quick protocol" in printed
    assert json.loads((tmp_path / "result.json").read_text(encoding="utf-8"))["passed"] is False


@pytest.mark.parametrize(
    ("given", "message"),
    [({"name": "vicsec"}, "vicsek"), ({"seed": -1}, "seed"), ({"engine": "cuda"}, "engine")],
)
def test_bad_input(given, message):
    with pytest.raises(mg.InputError, match=message):
        run_gallery(**given)


@pytest.mark.long
@pytest.mark.parametrize("name", ENTRIES)
def test_the_quick_protocol_passes(name):
    result = run_gallery(name, quick=True)
    assert result.passed, str(result)
