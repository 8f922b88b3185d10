"""The measurements: closed forms on both engines, and the GPU's against numpy's."""

import copy
import gc
import pickle

import numpy as np
import pytest
from flocks import RULES, SHAPES, as_f32, flock, random_velocities, shaped
from scipy.spatial.distance import pdist

import murmur_gpu as mg
from murmur_gpu.gpu.measure import passes
from murmur_gpu.measure.declaration import MEASURES, in_set

PLAIN = [it.name for it in in_set("basic") if it.name not in ("correlation_length", "clusters")]


def ellipsoid(birds, half_axes, seed=0):
    rng = np.random.default_rng(seed)
    radii = rng.random((birds, 1)) ** (1 / len(half_axes))
    return random_velocities(birds, len(half_axes), seed + 1) / 12 * radii * half_axes


def swirling(positions, seed=0):
    """Velocities that vary smoothly through the flock, with some noise."""
    waves = np.sin(1.2 * np.roll(positions - np.median(positions, axis=0), 1, axis=1) / positions.std())
    noise = np.random.default_rng(seed).normal(0, 0.7, positions.shape)
    return as_f32(12 * np.eye(positions.shape[1])[0] + 3 * waves + noise)


def analysed(sim):
    state = sim.snapshot()
    params = {name: it for name, it in sim.params.items() if name.startswith(("neighbours.", "space."))}
    return mg.analyse(state.positions, state.velocities, params)


def assert_agree(found, expected):
    for name in [*PLAIN, "centre", "spread", "mean_heading"]:
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), 1e-4, 1e-6, err_msg=name)
    assert found.clusters == expected.clusters
    np.testing.assert_allclose(found.agitation, expected.agitation, atol=1e-4)
    np.testing.assert_allclose(found.speed_histogram.edges, expected.speed_histogram.edges, 1e-5)
    assert np.abs(found.speed_histogram.counts - expected.speed_histogram.counts).sum() <= 2
    for of in ("heading", "velocity", "speed"):
        np.testing.assert_allclose(found.correlation(of).length, expected.correlation(of).length, 0.02)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rule", "dim"), [("topological", 3), ("metric", 2)])
def test_the_gpu_agrees_with_numpy(shape, rule, dim):
    positions = shaped(shape, 700, dim)
    sim = flock(positions, swirling(positions), {"neighbours.rule": rule, "neighbours.radius": 1.1})
    assert_agree(sim.measure(), analysed(sim))


def test_both_ways_of_storing_agree_with_numpy_under_a_view_cone(storage):
    positions = shaped("straggling", 200, 3)
    sim = flock(positions, swirling(positions), {"neighbours.field_of_view": 90, "neighbours.k": 2})
    assert_agree(sim.measure(), analysed(sim))
    nearest = np.sort(np.linalg.norm(positions[:, None] - positions, axis=2))[:, 1]
    assert sim.measure().nearest_distance == pytest.approx(nearest.mean(), rel=1e-5)


def test_a_large_flock_in_flight_agrees_with_numpy():
    sim = mg.Simulation(birds=24_000)
    sim.step(20)
    found, expected = sim.measure(), analysed(sim)
    for name in [*PLAIN, "clusters"]:
        assert getattr(found, name) == pytest.approx(getattr(expected, name), rel=1e-4, abs=1e-6), name


def test_a_stray_bird_100_km_away_leaves_the_length_alone():
    positions = as_f32(np.vstack([[1e5, 0, 0], ellipsoid(999, [20, 10, 4])]))
    sim = flock(positions, swirling(positions))
    found, expected = sim.measure(), analysed(sim)
    for name in ("length", "diameter", "nearest_distance", "clusters"):
        assert getattr(found, name) == pytest.approx(getattr(expected, name), rel=1e-4), name
    assert found.length < 40


def test_a_flock_through_a_corner_of_a_periodic_box(engine):
    positions = ellipsoid(600, [12, 7, 3])
    velocities = swirling(positions)
    box = {"space.boundary": "periodic", "space.box": (60, 50, 55)}
    cut = flock(positions % (60, 50, 55), velocities, box, engine=engine).measure()
    assert cut.as_dict() == pytest.approx(mg.analyse(positions, velocities).as_dict(), rel=1e-4, abs=1e-6)
    np.testing.assert_allclose(cut.centre, positions.mean(axis=0) % (60, 50, 55), atol=1e-4)


@pytest.mark.parametrize("half_axes", [(28, 14, 5), (30, 10)])
def test_an_ellipsoid_of_known_axes(engine, half_axes):
    dim, birds = len(half_axes), 20_000
    tilt = np.linalg.qr(np.random.default_rng(3).standard_normal((dim, dim)))[0]
    found = flock(ellipsoid(birds, half_axes) @ tilt + 500, engine=engine).measure()
    sigmas = np.array(half_axes) / np.sqrt(dim + 2)
    np.testing.assert_allclose(found.spread, sigmas, rtol=0.015)
    assert found.thickness_ratio == pytest.approx(half_axes[-1] / half_axes[0], rel=0.02)
    volume = {2: np.pi, 3: 4 * np.pi / 3}[dim] * np.prod(half_axes)
    assert found.density == pytest.approx(birds / volume, rel=0.03)
    inside_two_sigma = volume * np.prod(2 * sigmas / half_axes)
    assert found.two_sigma_density == pytest.approx(birds / inside_two_sigma, rel=0.03)
    # The 95 % point along an axis of a filled disc, and of a filled ball.
    assert found.length == pytest.approx(2 * half_axes[0] * {2: 0.8054, 3: 0.7293}[dim], rel=0.015)
    assert 0.97 < found.diameter / (2 * half_axes[0]) <= 1


@pytest.mark.parametrize("shape", ["ring", "triangle", "ball"])
def test_the_diameter_is_the_longest_of_all_pairs(engine, shape):
    rng = np.random.default_rng(1)
    corners = [[0, 0, 0], [40, 0, 0], [20, 34.6, 0]]
    positions = {
        "ring": np.pad(random_velocities(1600, 2), [(0, 0), (0, 1)]) * rng.uniform(3, 3.001, (1600, 1)),
        "triangle": rng.dirichlet([1, 1, 1], 1600) @ corners,
        "ball": ellipsoid(1600, [9, 9, 9]),
    }[shape]
    assert flock(positions, engine=engine).measure().diameter == pytest.approx(
        pdist(positions).max(), rel=5e-6
    )


def test_a_rigid_rotation(engine):
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    found = flock(20 * outward, 12 * np.cross([0, 0, 1], outward), engine=engine).measure()
    assert found.milling == pytest.approx(1, abs=1e-5)
    assert found.polarisation < 1e-5
    assert found.nearest_distance == pytest.approx(40 * np.sin(np.pi / 720), rel=1e-4)
    # On a ring C(r) = 1 - r² / 2R².
    curve = found.correlation()
    known = curve.pairs > 0
    np.testing.assert_allclose(curve.values[known], 1 - curve.distances[known] ** 2 / 800, atol=0.04)
    assert found.correlation_length == pytest.approx(20 * np.sqrt(2), rel=0.01)
    assert curve.exact and curve.pairs.sum() == 720 * 719 // 2 and found.correlation_length_error == 0


def test_random_headings(engine):
    sim = mg.Simulation(birds=100, replicas=300, params={"start.order": 0}, engine=engine)
    found = sim.measure()
    assert found.polarisation.mean() == pytest.approx(np.sqrt(8 / (3 * np.pi * 100)), rel=0.07)
    assert found.agitation.shape == (300, 100)
    assert np.median(found.agitation) == pytest.approx(np.pi / 2, rel=0.12)
    assert np.median([curve.first_zero for curve in found.correlation()] / found.length) < 0.15


@pytest.mark.parametrize("rule", RULES)
def test_two_far_groups(engine, rule):
    group = ellipsoid(150, [3, 2, 2])
    velocities = np.repeat([[12.0, 5, 0], [12, -5, 0]], 150, axis=0)
    positions = np.vstack([group, np.add(group, [0, 200, 0])])
    found = flock(positions, velocities, {"neighbours.rule": rule}, engine=engine).measure()
    assert found.clusters == 2
    assert found.polarisation == pytest.approx(12 / 13)
    np.testing.assert_allclose(found.agitation, np.arctan2(5, 12), atol=1e-4)
    values = found.correlation().values
    assert values[0] == pytest.approx(1, abs=1e-4) and np.nanmin(values) == pytest.approx(-1, abs=1e-4)


def test_a_sampled_correlation_keeps_its_stated_error():
    positions = as_f32(ellipsoid(6000, [30, 15, 6]))
    sim = flock(positions, swirling(positions))
    found = sim.measure()
    sampled, exact = found.correlation(), found.correlation(pairs=2**31)
    assert exact.exact and not sampled.exact
    assert 0 < sampled.length_error < 0.0125 * sampled.length
    assert abs(sampled.length - exact.length) < 4 * sampled.length_error
    assert analysed(sim).correlation_length == pytest.approx(sampled.length, rel=1e-3)


def test_a_faint_correlation_is_not_lost_in_the_noise_of_a_sample(storage):
    positions = as_f32(ellipsoid(9000, [30, 15, 6]))
    velocities = as_f32(swirling(positions) + np.random.default_rng(9).normal(0, 7, positions.shape))
    velocities[::50] = 0
    sampled = flock(positions, velocities).measure().correlation("velocity", pairs=2**20)
    twin = mg.analyse(positions, velocities).correlation("velocity", pairs=2**20)
    np.testing.assert_allclose(sampled.values[:40], twin.values[:40], atol=1e-3)
    np.testing.assert_allclose(sampled.errors[:40], twin.errors[:40], rtol=0.05)
    assert sampled.errors[16] < 0.5 / np.sqrt(3 * sampled.pairs[16])  # half that of pairs of single birds


SHAPELESS = {"thickness_ratio", "density", "correlation_length", "milling"}
LINE = np.outer(np.arange(50.0), [0.6, 0.48, 0.64])
CLOUD = shaped("uniform", 50, 3)


@pytest.mark.parametrize(
    ("positions", "velocities", "undefined"),
    [
        ([[1, 2, 3]], [[12, 0, 0]], SHAPELESS | {"length", "diameter", "nearest_distance"}),
        (np.full((9, 3), 0.1), random_velocities(9), SHAPELESS),
        (LINE, swirling(LINE), {"density"}),
        (CLOUD, np.zeros((50, 3)), {"polarisation", "milling", "correlation_length"}),
        (CLOUD, np.tile([3.3, 7.1, 0.9], (50, 1)), {"correlation_length"}),
    ],
)
def test_what_is_undefined_is_nan(engine, positions, velocities, undefined):
    for found in (flock(positions, velocities, engine=engine).measure(), mg.analyse(positions, velocities)):
        assert {name for name, value in found.as_dict().items() if np.isnan(value)} == undefined
        assert found.undefined.keys() == undefined


def test_nan_is_a_missing_animal():
    positions = shaped("clumped", 300, 3)
    velocities = swirling(positions)
    gappy = positions.copy()
    gappy[::3, 1] = np.nan
    present = ~np.isnan(gappy[:, 1])
    found = mg.analyse(gappy, velocities)
    np.testing.assert_equal(found.as_dict(), mg.analyse(positions[present], velocities[present]).as_dict())
    np.testing.assert_array_equal(np.isnan(found.agitation), ~present)
    frames = mg.analyse([gappy, gappy * np.nan], [velocities, velocities]).as_dict()
    np.testing.assert_equal(frames, {name: [value, np.nan] for name, value in found.as_dict().items()})
    still = mg.analyse(positions)
    assert np.isnan([still.speed, still.polarisation, still.correlation_length]).all()
    assert still.neighbour_count == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros((5, 4)),), r"positions must have shape .* not \(5, 4\)"),
        ((np.zeros((5, 3)), np.zeros((4, 3))), "velocities must have the shape of positions"),
        (([[0, np.inf]],), r"positions\[0, 1\] is inf"),
        (([["a", "b"]],), "real numbers"),
        ((CLOUD, CLOUD, {"neighbours.kk": 3}), "did you mean 'neighbours.k'"),
        ((CLOUD, CLOUD, {"space.dim": 2}), "space.dim is 2 but positions has 3"),
    ],
)
def test_bad_arrays_are_refused_by_name(arguments, message):
    with pytest.raises(mg.InputError, match=message):
        mg.analyse(*arguments)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("change", ["step", "set", "stretch", "drop"])
def test_a_late_read_describes_the_flock_as_it_was(engine, rule, change):
    positions = shaped("clumped", 300, 3)
    sim = flock(positions, swirling(positions), {"neighbours.rule": rule}, engine=engine)
    sim.step(3)
    expected, late = sim.measure().as_dict(), sim.measure()
    if change == "step":
        sim.step(60)
    elif change == "set":
        sim.set({"neighbours.radius": 0.3, "neighbours.max_distance": 0.3})
    else:
        sim.stretch(30)
    assert sim.measure().clusters != expected["clusters"]
    if change == "drop":
        del sim
        gc.collect()
    np.testing.assert_equal(late.as_dict(), expected)
    assert late.step == 3


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_measurement_has_the_same_bits(engine, copied):
    sim = mg.Simulation(birds=300, replicas=[{"predator.mode": "hunt"}, {}], engine=engine)
    sim.step(40)
    found = sim.measure()
    sim.step(5)
    twin = copied(found)
    for name in MEASURES.keys() - {"speed_histogram"} | {"time"}:
        np.testing.assert_array_equal(getattr(twin, name), getattr(found, name), name)
    np.testing.assert_array_equal(twin.speed_histogram[1].counts, found.speed_histogram[1].counts)
    assert twin.why("closest_approach") == ["", "no predator has flown"]
    assert twin.correlation(pairs=5000)[0].pairs.sum() == found.correlation(pairs=5000)[0].pairs.sum()


def test_a_replica_measures_alike_alone_and_in_a_batch():
    batch = mg.Simulation(birds=700, replicas=[{"neighbours.k": k} for k in (2, 7)], seed=[4, 5])
    alone = mg.Simulation(birds=700, seed=5)
    for sim in (batch, alone):
        sim.step(10)
    assert {
        name: values[1] for name, values in batch.measure().as_dict().items()
    } == alone.measure().as_dict()


def test_one_odd_bird_does_not_drown_the_correlation_of_the_others():
    positions, velocities = shaped("uniform", 1500, 3), np.tile([12.0, 0, 0], (1500, 1))
    velocities[5] = (0, 12, 0)
    found, expected = flock(positions, velocities).measure(), mg.analyse(positions, velocities)
    np.testing.assert_allclose(
        found.correlation().values[5:40], expected.correlation().values[5:40], atol=5e-5
    )


def test_a_view_cone_needs_headings():
    blind = mg.analyse(CLOUD, params={"neighbours.field_of_view": 90})
    assert np.isnan([blind.neighbour_count, blind.clusters]).all()
    velocities = -CLOUD  # all look inwards
    velocities[::2] = np.nan
    cone = {"neighbours.field_of_view": 170, "neighbours.k": 2}
    assert mg.analyse(CLOUD, velocities, cone).neighbour_count == 2


def test_a_second_search_is_built_only_for_birds_that_need_it(monkeypatch):
    sim = flock(CLOUD)
    with monkeypatch.context() as patch:
        patch.setattr(passes, "NearestSearch", None)
        expected = sim.measure().nearest_distance
    sim.set({"neighbours.max_distance": 0.5})
    assert sim.measure().nearest_distance == pytest.approx(expected, rel=1e-6)
