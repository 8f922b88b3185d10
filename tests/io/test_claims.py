"""Every output is checked against --force, and has one writer."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from commands import murmur_here
from recordings import SUFFIXES, TINY_RUN, contents, tiny

import murmur_gpu as mg
from murmur_gpu.io.claims import Locks
from murmur_gpu.tracks import Recorder, read_tracks

BUSY = "another run is writing"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_requeued_job_is_refused_until_the_first_is_killed(tmp_path):
    command = [*TINY_RUN, "--out", "w.h5", "--measures", "m.csv", "--resume"]
    with subprocess.Popen(
        [sys.executable, "-m", "murmur_gpu", *map(str, command), "--steps=99999999"]
    ) as first:
        try:
            while not Path("m.csv").exists() and first.poll() is None:
                time.sleep(0.02)
            for second in (command, [*TINY_RUN, "--save", "m.csv", "--force"]):
                with pytest.raises(mg.InputError, match=BUSY):
                    murmur_here(*second, "--steps", 2)
        finally:
            first.kill()
    murmur_here(*command, "--steps", 2 * len(read_tracks("w.h5")) + 4)
    assert sorted(contents(tmp_path)) == ["m.csv", "w.h5"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_recording_has_one_writer_by_any_name(tmp_path, suffix):
    path, link = Path(f"w{suffix}"), Path(f"link{suffix}")
    with Recorder(tiny(), path, 2) as recorder:
        link.symlink_to(path)
        for second in (
            lambda: Recorder(tiny(), path, 2, resume=True),
            lambda: Recorder(tiny(), link, 2, overwrite=True),
            lambda: tiny().save(path),
        ):
            with pytest.raises(mg.InputError, match=BUSY):
                second()
        recorder.step(6)
    assert len(read_tracks(path)) == 4
    assert not list(tmp_path.glob(".*"))


def test_a_folder_takes_one_sweep_at_a_time():
    def sweep(**options):
        sizes = {"repeats": 1, "steps": 2, "birds": 5}
        return mg.sweep("vicsek", {"noise.strength": [1, 2]}, **sizes, engine="numpy", out="sweep", **options)

    def intrude(finished, total):
        with ThreadPoolExecutor(1) as other:
            refusals.append(str(other.submit(sweep, force=bool(finished)).exception()))

    refusals = []
    assert len(sweep(progress=intrude)) == 2
    assert [BUSY in refusal for refusal in refusals] == [True, True]


@pytest.mark.parametrize(
    "command",
    [
        ("experiment", "noise", "--out", "out"),
        ("scorecard", "--out", "out"),
        ("analyse", "absent.csv", "--out", "elsewhere/deep", "--table", "out/table.csv"),
        ("render", "--out", "out/picture.png"),
    ],
    ids=lambda command: command[0],
)
def test_every_command_is_refused_before_its_work(tmp_path, command):
    Path("out").mkdir()
    locks = Locks(Path("out", name) for name in ("result.json", "table.csv", "picture.png"))
    with pytest.raises(mg.InputError, match=BUSY):
        murmur_here(*command, "--force")
    locks.release()
    assert list(tmp_path.rglob("*")) == [tmp_path / "out"]


@pytest.mark.parametrize(
    ("mine", "options"),
    [
        ("x.csv.json", "--out x.csv"),
        ("x.csv.json", "--out x.csv --resume"),
        ("x.csv.history", "--out x.csv"),
        ("x.csv", "--out x.csv --resume"),
        ("x.h5", "--out x.h5 --resume"),
        ("x.gsd", "--out x.gsd --resume"),
        ("x.parquet", "--out x.parquet --resume"),
        ("x.h5.checkpoint.npz", "--out x.h5"),
        ("x.h5.checkpoint.npz", "--out x.h5 --resume"),
        ("mine.npz", "--out new.h5 --save mine.npz --resume"),
        ("m.csv", "--measures m.csv --resume"),
        ("m.csv", "--out new.h5 --measures m.csv --resume"),
    ],
)
def test_a_file_of_the_users_is_never_overwritten_without_force(tmp_path, mine, options):
    Path(mine).write_text("a year's work", encoding="utf-8")
    with pytest.raises((mg.InputError, OSError), match=mine.partition(".")[0]):
        murmur_here(*TINY_RUN, "--steps", 4, *options.split())
    assert contents(tmp_path) == {mine: b"a year's work"}


def disturbed(sim):
    sim.scatter()
    return sim


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda: tiny(seed=4), "seed = 4"),
        (lambda: tiny(params={"noise.strength": 2}), "noise.strength = 2"),
        (lambda: tiny(positions=np.random.default_rng(0).random((12, 2))), "another start"),
        (lambda: disturbed(tiny()), "disturbed"),
    ],
)
def test_resume_keeps_the_checkpoint_of_another_run(tmp_path, other, cause):
    other().save("mine.npz")
    before = contents(tmp_path)
    with pytest.raises(mg.InputError, match=cause):
        murmur_here(*TINY_RUN, "--out", "new.h5", "--save", "mine.npz", "--resume")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("other", "cause"), [("--seed=4", "another run"), ("--every=3", "other steps")])
def test_resume_keeps_the_measurements_of_another_run(tmp_path, other, cause):
    murmur_here(*TINY_RUN, "--steps", 4, "--save", "k.npz")
    murmur_here(*TINY_RUN, "--steps", 9, "--measures", "m.csv", other)
    before = contents(tmp_path)
    with pytest.raises(mg.InputError, match=cause):
        murmur_here(*TINY_RUN, "--save", "k.npz", "--measures", "m.csv", "--resume")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("added", ["--out=new.h5", "--measures=new.csv"])
def test_resume_never_takes_a_saved_run_back_for_a_new_output(tmp_path, added):
    command = [*TINY_RUN, "--resume", "--steps", 8]
    murmur_here(*command, "--save", "k.npz")
    before = contents(tmp_path)
    with pytest.raises(mg.InputError, match=r"k\.npz back from step 8"):
        murmur_here(*command, "--save", "k.npz", added)
    assert contents(tmp_path) == before
    murmur_here(*command, "--save", "other.npz", added)
    assert mg.Simulation.load("other.npz").steps == 8


def test_two_options_cannot_share_a_side_file():
    with pytest.raises(mg.InputError, match=r"--out and --save both write x\.csv\.json"):
        murmur_here(*TINY_RUN, "--out", "x.csv", "--save", "x.csv.json")


def test_a_recorder_keeps_a_side_file():
    Path("x.csv.json").write_text("{}", encoding="utf-8")
    with pytest.raises(mg.InputError, match=r"x\.csv\.json exists"):
        Recorder(tiny(), "x.csv")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to replace a file that is open")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_open_tracks_keep_their_frames_when_the_file_is_written_anew(suffix):
    command = ("run", "--birds", 3000, "--engine", "numpy", "--steps", 1, "--every", 1, "--out", f"a{suffix}")
    murmur_here(*command)
    tracks, expected = read_tracks(f"a{suffix}"), read_tracks(f"a{suffix}").positions
    murmur_here(*command, "--seed", 1, "--force")
    np.testing.assert_array_equal(tracks.positions, expected)
    assert not np.array_equal(read_tracks(f"a{suffix}").positions, expected)


@pytest.mark.parametrize("refusals", [2, 1000], ids=["for a moment", "for good"])
def test_finished_work_outlives_a_target_that_is_in_use(tmp_path, monkeypatch, refusals):
    """As on Windows, while another program has the old file open."""
    replace, tries = Path.replace, iter(range(1000))

    def replace_unless_open(path, target):
        if next(tries) < refusals:
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    tiny(seed=1).save("k.npz")
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    if refusals == 2:
        tiny(seed=2).save("k.npz")
        assert mg.Simulation.load("k.npz").seed == 2
        return
    with pytest.raises(PermissionError, match="kept as") as error:
        tiny(seed=2).save("k.npz")
    (kept,) = tmp_path.glob("k-*.npz")
    assert kept.name in str(error.value)
    assert (mg.Simulation.load("k.npz").seed, mg.Simulation.load(kept).seed) == (1, 2)
