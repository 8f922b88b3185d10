"""Recordings, being read or written, in copies and in other processes."""

import copy
import multiprocessing
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from flocks import after, assert_same_bits
from recordings import SUFFIXES, contents, tiny

import murmur_gpu as mg
from murmur_gpu.tracks import Recorder, analyse_tracks, read_tracks

ON_DISK = [".h5", ".gsd"]
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recorded(path, steps=6, **options):
    with Recorder(sim := tiny(**options), path, 1, overwrite=True):
        sim.step(2)
        sim.scatter()
        sim.step(steps - 2)
    return sim


def exit_codes_of_forks(work, count):
    children = [multiprocessing.get_context("fork").Process(target=work) for _ in range(count)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    return [child.exitcode for child in children]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_tracks_and_their_analysis_can_be_copied(suffix, copied):
    sim = recorded(f"run{suffix}")
    with read_tracks(f"run{suffix}") as tracks:
        analysis = analyse_tracks(tracks)
        twin, twin_analysis = copied(tracks), copied(analysis)
        positions = tracks.positions
    np.testing.assert_array_equal(twin.positions, positions)
    assert_same_bits(after(twin.repeat(), 6), sim.snapshot())
    assert twin_analysis.summary() == analysis.summary()


@pytest.mark.parametrize("suffix", ON_DISK)
def test_a_copy_reads_a_file_that_has_grown_and_refuses_one_that_was_written_anew(suffix, monkeypatch):
    path = Path(f"run{suffix}").resolve()
    sim = recorded(path)
    with read_tracks(path.name) as tracks:
        kept, positions = pickle.dumps(tracks), tracks.positions
    monkeypatch.chdir(path.parent.parent)
    with Recorder(sim, path, 1, resume=True):
        sim.step(3)
    with pickle.loads(kept) as twin:
        np.testing.assert_array_equal(twin.positions, positions)
    for other in ({"seed": 4}, {"steps": 3}):
        recorded(path, **other)
        with pytest.raises(mg.InputError, match="written anew"):
            pickle.loads(kept).frame(0)


@forks
def test_forked_readers_do_not_move_each_others_place_in_the_file(monkeypatch):
    """They would otherwise be given each other's frames, now and then."""
    recorded("run.h5")
    handles, usual = [], Path.open
    with monkeypatch.context() as patch:
        patch.setattr(
            Path, "open", lambda *args, **named: handles.append(usual(*args, **named)) or handles[-1]
        )
        tracks = read_tracks("run.h5")
    expected, place = read_tracks("run.h5").positions, handles[0].seek(0)

    def read():
        np.testing.assert_array_equal(tracks.positions, expected)
        tracks.repeat()

    assert exit_codes_of_forks(read, 2) == [0, 0]
    assert handles[0].tell() == place


@forks
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_fork_does_not_write_to_its_parents_recording(tmp_path, suffix):
    def fly_another_way():
        sim.scatter()
        sim.step(9)
        recorder.close()

    with Recorder(sim := tiny(), f"run{suffix}", 1) as recorder:
        sim.step(2)
        before = contents(tmp_path)
        assert exit_codes_of_forks(fly_another_way, 1) == [0]
        assert contents(tmp_path) == before
        sim.step(2)
    assert len(read_tracks(f"run{suffix}")) == 5
