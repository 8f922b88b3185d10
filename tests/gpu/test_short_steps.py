"""A step that f32 positions would round away is refused, and the least that is allowed flies true."""

import re

import numpy as np
import pytest
from flocks import NO_STEERING, after

import murmur_gpu as mg

STRAIGHT_VICSEK = {"noise.strength": 0, "neighbours.radius": 0, "space.box": 100}


def share_flown(sim):
    start = sim.snapshot()
    moves = after(sim, 200).positions - start.positions
    return np.linalg.norm(moves, axis=1) / np.linalg.norm(start.velocities, axis=1) / sim.time


@pytest.mark.parametrize(
    ("scene", "params"),
    [
        ("vicsek", STRAIGHT_VICSEK),
        ("vicsek", STRAIGHT_VICSEK | {"space.boundary": "walls"}),
        ("starling", NO_STEERING | {"flight.speed": 0.5}),
    ],
)
def test_the_least_dt_is_named_and_flies_the_right_distance(scene, params):
    with pytest.raises(mg.InputError, match=r"dt must be at least .* or use engine 'numpy'") as refusal:
        mg.Simulation(scene, birds=50, params=params | {"dt": 1e-5})
    least = re.search(r"at least (\S+) s", str(refusal.value))[1]
    shares = share_flown(mg.Simulation(scene, birds=50, params=params | {"dt": least}))
    np.testing.assert_allclose(shares, 1, atol=0.015)
    shares = share_flown(mg.Simulation(scene, birds=50, params=params | {"dt": 1e-5}, engine="numpy"))
    np.testing.assert_allclose(shares, 1, atol=1e-6)


@pytest.mark.parametrize(
    "change",
    [
        {"dt": 1e-5},
        [{}, {"flight.speed": 1e-6}],
        [{}, {"space.box": 1e5}],
        {"predator.mode": "hunt", "predator.speed": 1e-6},
    ],
    ids=str,
)
def test_a_change_in_flight_is_refused_too(change):
    sim = mg.Simulation("vicsek", replicas=2)
    before = sim.params
    with pytest.raises(mg.InputError, match="dt must be at least"):
        sim.set(change)
    assert sim.params == before


def test_a_checkpoint_with_too_short_a_step_opens_and_flies_once_that_is_longer(tmp_path):
    saved = mg.Simulation("vicsek", birds=20, params=STRAIGHT_VICSEK | {"dt": 1e-5}, engine="numpy")
    saved.save(tmp_path / "short.npz")
    sim = mg.Simulation.load(tmp_path / "short.npz", engine="gpu")
    np.testing.assert_allclose(sim.snapshot().positions, saved.snapshot().positions, atol=1e-5)
    with pytest.raises(mg.InputError, match="dt must be at least"):
        sim.step()
    sim.set({"dt": 1})
    assert after(sim, 2).step == 2
