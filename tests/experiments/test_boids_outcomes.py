"""What whole flocks do. Run with `-m "long or not long" -s` to see the figures that the docs quote."""

import numpy as np
import pytest

import murmur_gpu as mg
from murmur_gpu.experiments import run_experiment

SEEDS = list(range(10))
DIMS = pytest.mark.parametrize("dim", [2, 3])


def ten_flocks(preset, dim, **params):
    return mg.Simulation(preset, replicas=10, seed=SEEDS, params={"space.dim": dim, **params})


def followed(sim, seconds, *names):
    """Each measurement once a second, by moment and replica."""
    rows = []
    for _ in range(seconds):
        sim.step(round(1 / sim.models[0].clock.dt))
        found = sim.measure()
        rows.append([getattr(found, name) for name in names])
    return np.swapaxes(rows, 0, 1)


def show(**figures):
    print("", *(f"{name}: {np.round(values, 2)}" for name, values in figures.items()), sep="\n")


@pytest.mark.long
@DIMS
def test_a_school_orders_itself_at_about_the_separation_radius(dim):
    sim = ten_flocks("school", dim)
    assert sim.measure().polarisation.max() < 0.2
    order, nearest = followed(sim, 20, "polarisation", "nearest_distance")
    show(order=order[-1], seconds_to_order=(order > 0.9).argmax(axis=0) + 1, nearest=nearest[-1])
    assert np.count_nonzero(order[-1] > 0.9) >= 9
    np.testing.assert_allclose(np.median(nearest[-1]), sim.params[0]["separation.radius"], rtol=0.3)


@pytest.mark.long
@DIMS
def test_a_swarm_stays_together_without_order(dim):
    order, milling, clusters = followed(
        ten_flocks("swarm", dim), 30, "polarisation", "milling", "clusters"
    ).max(axis=1)
    show(most_order=order, most_milling=milling, most_clusters=clusters)
    assert np.count_nonzero((order < 0.3) & (milling < 0.3) & (clusters == 1)) >= 9


@pytest.mark.long
@DIMS
def test_a_mill_turns_for_a_minute(dim):
    order, milling = followed(ten_flocks("mill", dim), 60, "polarisation", "milling")
    show(most_order=order.max(axis=0), least_milling=milling.min(axis=0))
    assert np.count_nonzero(((order < 0.3) & (milling > 0.7)).all(axis=0)) >= 9


def test_vicseks_order_against_noise():
    levels = [{"noise.strength": level} for level in (1, 2, 3, 4, 5) for _ in range(3)]
    sim = mg.Simulation("vicsek", replicas=levels)
    sim.step(300)
    order = sim.series(700, 5, ["polarisation"])["polarisation"].mean(axis=0).reshape(5, 3).mean(axis=1)
    show(order=order)
    np.testing.assert_allclose(order, [0.95, 0.81, 0.62, 0.35, 0.13], atol=0.05)


@pytest.mark.long
@pytest.mark.parametrize(("preset", "own"), [("couzin", 2.5), ("couzin-2002", 3)])
def test_couzins_four_states(preset, own):
    radii = [{"zones.orientation": radius} for radius in (1, own, 5, 12) for _ in range(5)]
    sim = mg.Simulation(preset, replicas=radii)
    sim.step(1500)
    order, milling = np.median(
        followed(sim, 30, "polarisation", "milling").mean(axis=1).reshape(2, 4, 5), axis=2
    )
    show(order=order, milling=milling)
    swarm, torus, dynamic, parallel = zip(order, milling, strict=True)
    assert max(swarm) < 0.3
    assert torus[0] < 0.3 and torus[1] > 0.6
    assert dynamic[0] > 0.6 and dynamic[1] < 0.3
    assert dynamic[0] < parallel[0] or preset == "couzin-2002"  # which is highly parallel already
    assert parallel[0] > 0.95 and parallel[1] < 0.1


def quick(name, folder):
    result = run_experiment(name, quick=True)
    assert all(path.stat().st_size for path in result.write(folder))
    return result.summary


def test_without_alignment_order_falls_to_chance(tmp_path):
    found = quick("no-alignment", tmp_path)
    assert found["alignment_on"]["polarisation"] > 0.9
    assert found["alignment_off"]["polarisation"] < 2 * found["random_level"]


def test_noise_takes_order_away_and_gives_it_back(tmp_path):
    found = quick("noise", tmp_path)["polarisation"]
    assert found["at_noise_8"] < 0.3
    assert min(found["before"], found["after"]) > 0.9


@pytest.mark.long
def test_a_narrow_view_leaves_fewer_neighbours(tmp_path):
    found = quick("field-of-view", tmp_path)
    assert found["view_120"]["neighbour_count"] < 0.5 * found["view_360"]["neighbour_count"]


@pytest.mark.long
def test_pillars_split_a_school_that_merges_again(tmp_path):
    found = quick("pillars", tmp_path)
    assert found["pillars_6"]["splits"] > found["pillars_0"]["splits"]
    assert found["pillars_6"]["merges"] > 0


def test_stronger_alignment_realigns_sooner(tmp_path):
    slow, usual, fast = quick("realign", tmp_path)["time_to_realign"].values()
    assert slow > usual > fast
