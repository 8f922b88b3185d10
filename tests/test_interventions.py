"""Squeezing, and turning some of the birds."""

from dataclasses import replace

import numpy as np
import pytest
from flocks import after, flock, shaped

import murmur_gpu as mg


def test_a_squeeze_and_a_stretch_for_each_replica(engine):
    sim = mg.Simulation(birds=100, replicas=2, engine=engine)
    length = sim.measure().length
    sim.squeeze(2)
    sim.stretch([1, 6])
    np.testing.assert_allclose(sim.measure().length, length * [0.5, 3], rtol=1e-5)


def test_a_turn_is_to_the_left_and_only_of_the_birds_near_the_point(engine):
    positions = shaped("uniform", 200, 3) + 1000
    sim = flock(positions, np.tile([12.0, 0, 0], (200, 1)), engine=engine)
    turned = sim.turn(90, centre=(1001, 1000, 1000), radius=2)
    np.testing.assert_array_equal(turned, np.linalg.norm(positions - (1001, 1000, 1000), axis=1) <= 2)
    assert 0 < turned.sum() < 200
    expected = np.where(turned[:, None], [0, 12, 0], [12, 0, 0])
    np.testing.assert_allclose(sim.snapshot().velocities, expected, atol=1e-5)
    assert sim.turn(10, birds=17).sum() == 17


@pytest.mark.parametrize("size", [1e-30, 1e200])
def test_only_the_direction_of_an_axis_matters(size):
    sim = flock([[0, 0, 0]], [[12, 0, 0]], engine="numpy")
    sim.turn(90, axis=(0, 0, size))
    np.testing.assert_allclose(sim.snapshot().velocities, [[0, 12, 0]], atol=1e-9)


def test_a_turn_leaves_the_other_replicas_alone(engine):
    sim, untouched = (mg.Simulation(birds=100, replicas=2, seed=[3, 3], engine=engine) for _ in range(2))
    assert sim.turn(45, replicas=[0]).sum(axis=1).tolist() == [5, 0]
    found, expected = after(sim, 20).velocities, after(untouched, 20).velocities
    np.testing.assert_array_equal(found[1], expected[1])
    assert np.abs(found[0] - expected[0]).max() > 1


@pytest.mark.parametrize(
    ("scene", "act"),
    [
        ("starling", lambda sim: sim.stretch([1, 2])),
        ("vicsek", lambda sim: sim.stretch([1, 2])),
        ("starling-field", lambda sim: (sim.turn(0), sim.squeeze(1), sim.turn(45, replicas=[1]))),
        ("starling", lambda sim: sim.set([{}, {"space.box": 50, "noise.strength": 1}])),
        ("vicsek", lambda sim: sim.set([{}, {"space.box": 4}])),
        (
            "starling",
            lambda sim: sim.set([{}, {"predator.mode": "hunt", "predator.count": 3, "level.weight": 0}]),
        ),
        ("starling", lambda sim: sim.set([{}, {"neighbours.k": 20, "neighbours.field_of_view": 200}])),
    ],
)
def test_a_replica_that_is_left_alone_keeps_its_bits(engine, scene, act):
    sim, control = (mg.Simulation(scene, birds=40, replicas=2, engine=engine) for _ in range(2))
    for each in (sim, control):
        each.step(70)  # far enough for the flock to deserve another origin
    act(sim)
    found, expected = after(sim, 20), after(control, 20)
    np.testing.assert_array_equal(found.positions[0], expected.positions[0])
    np.testing.assert_array_equal(found.velocities[0], expected.velocities[0])
    assert np.abs(found.velocities[1] - expected.velocities[1]).max() > 1e-3


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda sim: sim.squeeze(0.5), "squeeze factor must be a number from 1"),
        (lambda sim: sim.stretch([1, 2]), "2 stretch factors were given for 1"),
        (lambda sim: sim.stretch([[1, 2]]), "stretch factor must be"),
        (lambda sim: sim.stretch([[1], [1, 2]]), "2 stretch factors"),
        (lambda sim: sim.stretch(10**400), "stretch factor must be"),
        (lambda sim: sim.stretch(True), "stretch factor must be"),
        (lambda sim: sim.series(1, names=3), "measures must be a list"),
        (lambda sim: sim.turn(float("nan")), "angle must be"),
        (lambda sim: sim.turn(30, radius=1, birds=2), "radius or birds, not both"),
        (lambda sim: sim.turn(30, centre=(1, 2)), "centre must be 3 finite numbers"),
        (lambda sim: sim.turn(30, axis=(0, 0, 0)), "axis must have a length"),
        (lambda sim: sim.turn(30, replicas=[1]), "replica must be"),
    ],
)
def test_bad_interventions_are_refused_by_name(act, message):
    with pytest.raises(mg.InputError, match=message):
        act(mg.Simulation(birds=10, engine="numpy"))


@pytest.mark.parametrize(
    "act", [lambda sim: sim.turn(70, birds=20, axis=(1, 2, 3)), lambda sim: sim.scatter()]
)
def test_the_spin_along_the_heading_is_carried_over(act):
    sim = mg.Simulation(birds=20, engine="numpy")
    before = replace(sim.state(), spins=np.random.default_rng(0).standard_normal((1, 20, 3)))
    sim.set_state(before)
    act(sim)
    now = sim.state()
    assert np.abs(now.headings - before.headings).max() > 0.5
    np.testing.assert_allclose(*((it.spins * it.headings).sum(axis=2) for it in (now, before)), atol=1e-12)
