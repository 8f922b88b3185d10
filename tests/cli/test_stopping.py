"""However a run stops, its outputs are readable and it can be resumed."""

import json
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import gsd.hoomd
import killed_recorders
import numpy as np
import pandas as pd
import pytest
from commands import murmur_here
from flocks import after, assert_same_bits
from recordings import SUFFIXES, TINY_RUN, contents, files_capped, tiny

import murmur_gpu as mg
from murmur_gpu.gpu.engine import GpuEngine
from murmur_gpu.tracks import Recorder, read_tracks

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a limit on file size")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("stop", "ctrl_c"),
    [
        ("SIGINT", signal.SIG_DFL),
        ("SIGTERM", signal.SIG_DFL),
        ("SIGTERM", signal.SIG_IGN),
        ("SIGHUP", signal.SIG_DFL),
    ],
    ids=["Ctrl-C", "time limit", "time limit in the background", "hang-up"],
)
def test_a_signal_leaves_the_run_so_far_and_resume_finishes_it(tmp_path, stop, ctrl_c):
    command, number = [*TINY_RUN, "--save", "k.npz", "--measures", "m.csv"], getattr(signal, stop)

    def as_from_a_shell():
        signal.signal(signal.SIGINT, ctrl_c)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(
        [sys.executable, "-m", "murmur_gpu", *map(str, command), "--steps=99999999"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=as_from_a_shell,
    ) as run:
        try:
            while not list(tmp_path.glob("*m.csv")) + list(tmp_path.glob(".*.part")) and run.poll() is None:
                time.sleep(0.02)
            time.sleep(0.3)
            run.send_signal(number)
            errors = run.communicate(timeout=30)[1]
        finally:
            run.kill()
    assert sorted(contents(tmp_path)) == ["k.npz", "m.csv"]
    steps = mg.Simulation.load("k.npz").steps
    assert (run.returncode, f"Stopped at step {steps:,}" in errors) == (128 + number, True)
    assert pd.read_csv("m.csv")["step"].tolist() == list(range(0, steps + 1, 2))
    murmur_here(*command, "--steps", steps + 7, "--resume")
    murmur_here(*TINY_RUN, "--steps", steps + 7, "--measures", "unbroken.csv")
    assert Path("m.csv").read_bytes() == Path("unbroken.csv").read_bytes()
    assert_same_bits(mg.Simulation.load("k.npz").snapshot(), after(tiny(), steps + 7))


def test_a_finished_run_can_be_made_longer_and_a_cut_row_is_mended():
    command = [*TINY_RUN, "--save", "k.npz", "--measures", "m.csv", "--resume"]
    murmur_here(*command, "--steps", 5)
    murmur_here(*command, "--steps", 8)
    with Path("m.csv").open("a", encoding="utf-8") as table:
        table.write("10,10.0,0.")
    murmur_here(*command, "--steps", 13)
    murmur_here(*TINY_RUN, "--steps", 13, "--measures", "unbroken.csv")
    assert Path("m.csv").read_bytes() == Path("unbroken.csv").read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_lost_device_leaves_every_output_readable_and_resumable(monkeypatch, suffix):
    def command(name):
        run = ("run", "--birds", 30, "--steps", 40, "--every", 3, "--checkpoint-every", 0)
        return (*run, "--out", name + suffix, "--measures", f"{name}-measures.csv")

    def until_step_20(method):
        def lost(engine, *arguments):
            if engine.steps >= 20:
                raise mg.DeviceError("the device was lost")
            return method(engine, *arguments)

        return lost

    with monkeypatch.context() as patch, pytest.raises(mg.DeviceError, match="was lost"):
        for name in ("step", "state", "wait", "snapshot"):
            patch.setattr(GpuEngine, name, until_step_20(getattr(GpuEngine, name)))
        murmur_here(*command("lost"))
    assert len(read_tracks(f"lost{suffix}")) == 7
    saved = mg.Simulation.load(f"lost{suffix}.checkpoint.npz").steps
    assert pd.read_csv("lost-measures.csv")["step"].max() > saved - 3 > 0
    murmur_here(*command("lost"), "--resume")
    murmur_here(*command("whole"))
    assert Path("lost-measures.csv").read_bytes() == Path("whole-measures.csv").read_bytes()
    lost = read_tracks(f"lost{suffix}")
    np.testing.assert_array_equal(lost.positions, read_tracks(f"whole{suffix}").positions)
    assert not lost.disturbed.any()


@pytest.mark.parametrize("output", ["--out=run.h5", "--measures=m.csv"])
def test_a_forced_run_resumes_though_it_stopped_before_its_first_checkpoint_was_due(monkeypatch, output):
    def lost(*arguments, **options):
        raise mg.DeviceError("the device was lost")

    command = [*TINY_RUN, "--steps", 6, "--save", "k.npz", output]
    murmur_here(*command, "--seed", 4)
    with monkeypatch.context() as patch, pytest.raises(mg.DeviceError):
        patch.setattr(mg.Simulation, "step", lost)
        murmur_here(*command, "--force")
    murmur_here(*command, "--resume")
    assert_same_bits(mg.Simulation.load("k.npz").snapshot(), after(tiny(), 6))


def test_the_advice_on_stopping_does_not_lead_to_overwriting_the_recording(monkeypatch, capsys):
    tiny().save("k.npz")
    monkeypatch.setattr("murmur_gpu.cli.run_outputs.stop_deferred", lambda: nullcontext(lambda: True))
    murmur_here("run", "k.npz", "--save", "k.npz", "--out", "run.h5", "--force")
    assert "new names for --out" in capsys.readouterr().err


def test_a_disk_that_fills_under_the_measurements():
    command = [*TINY_RUN, "--steps", 120, "--measures", "m.csv", "--checkpoint-every", 0]
    with files_capped(7000), pytest.raises(OSError, match=r"m\.csv"):
        murmur_here(*command)
    assert Path("m.csv").read_bytes().endswith(b"\n")
    murmur_here(*command, "--resume")
    murmur_here(*TINY_RUN, "--steps", 120, "--measures", "unbroken.csv")
    assert Path("m.csv").read_bytes() == Path("unbroken.csv").read_bytes()


def test_a_gsd_file_outlives_having_no_room_for_its_index():
    """The caps lie 2 kB apart, and the index grows by more than that."""
    with Recorder(sim := tiny(birds=2), "run.gsd", 1) as recorder:
        killed_recorders.fly(recorder, sim, 30)
    for cap in range(12_000, Path("run.gsd").stat().st_size, 2000):
        with (
            files_capped(cap),
            pytest.raises(OSError),
            Recorder(sim := tiny(birds=2), f"{cap}.gsd", 1) as cut,
        ):
            killed_recorders.fly(cut, sim, 30)
        with gsd.hoomd.open(f"{cap}.gsd") as frames:
            assert [frame.configuration.step for frame in frames] == list(range(cut.frames))


def assert_whole_and_resumable(path, reported):
    """Of the run that `killed_recorders.fly` makes."""
    with read_tracks(path) as tracks:
        frames = len(tracks)
    assert frames >= reported
    with Recorder(sim := tiny(), path, 1, resume=True) as recorder:
        flown = [sim.snapshot().positions]
        for step in range(frames + 9):
            killed_recorders.fly(recorder, sim, step + 1)
            flown.append(sim.snapshot().positions)
    with read_tracks(path) as tracks:
        np.testing.assert_allclose(tracks.positions, flown, atol=1e-6)
        assert_same_bits(after(tracks.repeat(), sim.steps), sim.snapshot())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_cap_on_file_size_loses_a_frame_that_was_reported_written(tmp_path, suffix):
    with Recorder(sim := tiny(), f"whole{suffix}", 1) as recorder:
        least = max(map(len, contents(tmp_path).values())) + 2000 * (suffix == ".h5")  # and its journal
        killed_recorders.fly(recorder, sim, 24)
    most = max(map(len, contents(tmp_path).values()))
    for cap in np.random.default_rng(13).integers(least, most, 6):
        path = f"{cap}{suffix}"
        with (
            files_capped(cap),
            pytest.raises(OSError, match=rf"frames before are whole.*{path}"),
            Recorder(sim := tiny(), path, 1) as recorder,
        ):
            killed_recorders.fly(recorder, sim, 24)
        assert_whole_and_resumable(path, recorder.frames)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_kill_loses_a_frame_that_was_reported_written(suffix):
    paths = [f"{number}{suffix}" for number in range(6)]
    reported = json.loads(subprocess.check_output([sys.executable, killed_recorders.__file__, *paths]))
    for path, frames in zip(paths, reported, strict=True):
        assert_whole_and_resumable(path, frames)


def test_a_gsd_frame_whose_entries_were_cut_short_is_dropped():
    with Recorder(sim := tiny(), "run.gsd", 1) as recorder:
        killed_recorders.fly(recorder, sim, 6)
    image = bytearray(Path("run.gsd").read_bytes())
    index_at, room = np.frombuffer(image, "<u8", 2, offset=8).tolist()
    entries = np.frombuffer(image, "<u8", 4 * room, offset=index_at).reshape(room, 4)
    entries[np.flatnonzero(entries[:, 2])[-3:]] = 0
    Path("run.gsd").write_bytes(image)
    assert len(read_tracks("run.gsd")) == 6
    assert_whole_and_resumable("run.gsd", 6)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_disk_that_is_full_from_the_start(suffix):
    command = [*TINY_RUN, "--steps", 4, "--out", f"run{suffix}"]
    with files_capped(100), pytest.raises(OSError, match="run"):
        murmur_here(*command)
    murmur_here(*command, "--resume")
    assert len(read_tracks(f"run{suffix}")) == 3
