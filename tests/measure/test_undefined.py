"""A measurement that a flock does not have is NaN, with its reason."""

import numpy as np
import pandas as pd
import pytest
from commands import murmur, murmur_json
from flocks import flock, random_velocities, shaped

import murmur_gpu as mg
from murmur_gpu.measure.declaration import MEASURES, in_set

SHAPE = {"milling", "length", "diameter", "thickness_ratio"}
BOX = {"space.boundary": "periodic", "space.box": 10}


def waves(positions, wavelength):
    return 12 + np.sin(2 * np.pi * positions / wavelength)


@pytest.mark.parametrize("apart", [40, 500, 50_000])
def test_no_correlation_length_is_drawn_across_the_gap_between_two_flocks(engine, apart):
    group = np.random.default_rng(0).uniform(0, 10, (200, 3))
    velocities = np.repeat([[12.0, 3, 0], [12, -3, 0]], 200, axis=0) + random_velocities(400) / 30
    found = flock(np.vstack([group, np.add(group, [0, apart, 0])]), velocities, engine=engine).measure()
    assert np.isnan([found.correlation_length, found.correlation_length_error]).all()
    assert np.isnan(found.velocity_correlation_length)
    assert found.undefined.keys() - {"density"} == {"correlation_length"}
    assert "as between two flocks" in found.why("correlation_length")


def test_a_correlation_length_under_the_first_bin_is_not_made_up(engine):
    places = shaped("uniform", 200, 3)
    offsets = random_velocities(200)
    found = flock(np.vstack([places, places + 0.01]), np.vstack([offsets, -offsets]), engine=engine).measure()
    assert np.isnan(found.correlation_length) and "least distance resolved" in found.why("correlation_length")


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("thickness", [10, 3], ids=["filled", "a band"])
def test_a_flock_that_reaches_round_its_box_has_no_shape(engine, dim, thickness):
    positions = np.random.default_rng(0).uniform(0, (thickness, 10, 10)[:dim], (1000, dim))
    sim = flock(positions, waves(positions, 10), BOX, engine=engine)
    reader = mg.LiveReader(sim)
    reader.request(in_set("basic"))
    for found in (sim.measure(), reader.poll(wait=True), mg.analyse(positions, waves(positions, 10), BOX)):
        assert found.density == 1000 / 10**dim
        assert found.undefined.keys() == SHAPE and "periodic box" in found.why("diameter")
        assert np.isnan([*found.centre, *found.spread]).all()
        assert 2 < found.correlation_length < 6
    found = sim.measure()
    assert [it.name for it in in_set("structure") if it.is_number and not it.curve and not found.why(it)] == [
        "largest_group"
    ]


def test_a_group_is_not_parted_where_the_box_is_cut():
    along = np.arange(0, 10, 0.1)
    positions = np.column_stack([np.delete(along, slice(20, 30)), np.full(90, 5)])
    block = np.mgrid[3:4:0.1, 5.1:6:0.1].reshape(2, -1).T  # draws the mean aside, so the cut misses the gap
    assert mg.analyse(np.vstack([positions, block]), params=BOX).largest_group == 1


def test_a_few_strays_leave_a_flock_in_a_box_its_shape(engine):
    positions = np.vstack([np.random.default_rng(0).uniform(1, 4, (500, 3)), [[7.5, 7.5, 7.5]]])
    found = flock(positions, waves(positions, 6), BOX, engine=engine).measure()
    assert found.undefined == {} and found.density > 10


CLOUD = shaped("uniform", 60, 3)
LINE = np.outer(np.arange(60.0), [1, 0, 0])


@pytest.mark.parametrize(
    ("positions", "velocities", "name", "reason"),
    [
        (np.zeros((0, 3)), None, "speed", "there are no birds"),
        (CLOUD[:1], CLOUD[:1], "correlation_length", "it needs two birds"),
        (CLOUD * 0, CLOUD, "milling", "all the birds are on one point"),
        (CLOUD, None, "polarisation", "no velocity is known"),
        (CLOUD, CLOUD * 0, "polarisation", "no bird moves"),
        (CLOUD, CLOUD * 0 + 1, "speed_correlation_length", "nothing fluctuates"),
        (CLOUD, CLOUD * 0 + 1, "rotation_share", "it needs velocities that differ"),
        (CLOUD[:, :2], None, "thin_axis_vertical", "it needs three dimensions"),
        (CLOUD[:20], None, "border_ratio", "it needs 50 birds"),
        (LINE, CLOUD, "density", "the birds enclose no volume"),
        (LINE, CLOUD, "thin_axis_forward", "the birds are in line"),
        (CLOUD, CLOUD - CLOUD.mean(axis=0), "long_axis_forward", "the flock has no mean velocity"),
    ],
)
def test_every_nan_has_a_reason(positions, velocities, name, reason):
    found = mg.analyse(positions, velocities)
    assert found.why(name).startswith(reason)
    for each in (it.name for it in MEASURES.values() if it.is_number):
        assert bool(found.why(each)) == np.isnan(getattr(found, each)), each


def test_replicas_have_a_reason_each(engine):
    sim = mg.Simulation("vicsek", replicas=[{"flight.speed": 0}, {}], engine=engine)
    assert sim.measure().why("polarisation") == ["no bird moves", ""]
    with pytest.raises(mg.InputError, match="did you mean 'density'"):
        sim.measure().why("densty")


def test_the_command_gives_the_reasons():
    arguments = ("run", "vicsek", "--steps", 20, "--engine", "numpy")
    result = murmur_json(*arguments)
    assert result["measures"]["density"] == 4
    assert (
        result["undefined"].keys() == {name for name, it in result["measures"].items() if it is None} >= SHAPE
    )
    assert f"undefined: {result['undefined']['length']}" in murmur(*arguments).stdout


def test_tracks_that_fill_their_box_keep_their_curve_and_give_the_reasons(tmp_path):
    murmur_json("run", "vicsek", "--steps", 20, "--engine", "numpy", "--out", tmp_path / "v.h5")
    found = mg.analyse_tracks(tmp_path / "v.h5")
    assert found.measures["density"] == 4 and found.correlation.pairs.sum() > 0
    assert all("periodic box" in found.undefined[name] for name in (*SHAPE, "border_ratio"))


@pytest.mark.parametrize("resolved", [2, 8])
def test_a_correlation_length_that_most_frames_lack_has_no_mean(resolved):
    places = shaped("uniform", 100, 3)
    smooth, opposed = waves(places, np.ptp(places)), random_velocities(100)
    frames = [np.vstack([smooth, smooth])] * resolved + [np.vstack([opposed, -opposed])] * (10 - resolved)
    table = pd.DataFrame(np.tile(np.vstack([places, places + 0.01]), (10, 1)), columns=list("xyz"))
    table[["vx", "vy", "vz"]] = np.vstack(frames)
    table["t"], table["id"] = np.divmod(np.arange(2000), 200)
    found = mg.analyse_tracks(table, length_unit="m")
    assert found.table["correlation_length"].count() == resolved
    for name in ("correlation_length", "velocity_correlation_length"):
        assert np.isnan((found.measures | found.field_measures)[name]) == (resolved == 2)
        assert ("only 2 of 10 frames" in found.undefined.get(name, "")) == (resolved == 2)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("leaving", [0, 30, 150])
def test_separate_flocks_have_no_density(engine, dim, leaving):
    positions = np.random.default_rng(0).uniform(0, 20, (300, dim))
    positions[:leaving, 0] += 500
    velocities = waves(positions, 40)
    sim = flock(positions, velocities, engine=engine)
    reader = mg.LiveReader(sim)
    reader.request(["density"])
    measured = (sim.measure(), reader.poll(wait=True), mg.analyse(positions, velocities))
    densities = [found.density for found in measured]
    densities += [sim.series(0, names=["density"])["density"][0]]
    densities += [mg.analyse_tracks(positions[None], length_unit="m").measures["density"]]
    np.testing.assert_allclose(densities, np.nan if leaving else 300 / 20**dim, rtol=0.15)
    assert all(("separate flocks" in found.why("density")) == bool(leaving) for found in measured)
