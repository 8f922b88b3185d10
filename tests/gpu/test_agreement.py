"""The GPU follows the numpy reference, noise and all."""

import numpy as np
import pytest
from flocks import RULES, after, as_f32, flock

import murmur_gpu as mg

CASES = {
    "open": {},
    "periodic": {"space.boundary": "periodic", "space.box": (24, 20, 12)},
    "2d": {"space.dim": 2},
    "2d-periodic": {"space.dim": 2, "space.boundary": "periodic", "space.box": 70},
    "cone": {"neighbours.field_of_view": 250},
    "placed": {"predator.mode": "placed"},
    "short-steps": {"dt": 1 / 240},
}


def both_engines(params):
    flown = mg.Simulation(birds=2000, seed=3, params=params)
    state = after(flown, 60)
    if "predator.mode" in params:
        params = params | {"predator.position": as_f32(state.positions.mean(axis=0))}
    arguments = {"positions": state.positions, "velocities": state.velocities, "params": params, "seed": 4}
    return [mg.Simulation(engine=engine, **arguments) for engine in ("gpu", "numpy")]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("rule", RULES)
def test_one_step_to_rounding_and_thirty_to_a_millimetre(rule, case):
    params = CASES[case] | {"neighbours.rule": rule}
    gpu, reference = both_engines(params)
    box = np.broadcast_to(params.get("space.box", 1e9), 3)[: params.get("space.dim", 3)]

    def errors(steps):
        ours, theirs = after(gpu, steps), after(reference, steps)
        offsets = ours.positions - theirs.positions
        offsets -= box * np.round(offsets / box)
        return np.linalg.norm(offsets, axis=1), np.linalg.norm(ours.velocities - theirs.velocities, axis=1)

    position_errors, velocity_errors = errors(1)
    assert position_errors.max() < 1.6e-5  # two f32 steps at 100 m
    assert velocity_errors.max() < 1e-5  # ten f32 steps at 12 m/s
    assert np.quantile(errors(29)[0], 0.99) < 1e-3


@pytest.mark.parametrize("rule", RULES)
def test_both_kinds_of_storage(storage, rule):
    gpu, reference = both_engines({"neighbours.rule": rule, "predator.mode": "placed"})
    errors = np.linalg.norm(after(gpu, 30).positions - after(reference, 30).positions, axis=1)
    assert np.quantile(errors, 0.99) < 1e-3


@pytest.mark.parametrize("dim", [2, 3])
def test_the_falcon_flies_the_same_hunt(dim):
    # A lone bird that does not dodge is not chaotic, so a whole attack and the next approach can be compared.
    params = {"predator.mode": "hunt", "noise.strength": 0, "predator.rest": 2}
    params |= {"predator.weight": 0, "predator.bubble": 0}
    gpu, reference = (flock([[0, 0, 60][:dim]], params=params, engine=engine) for engine in ("gpu", "numpy"))
    for _ in range(10):
        ours, theirs = after(gpu, 60), after(reference, 60)
        np.testing.assert_allclose(ours.predator.position, theirs.predator.position, atol=0.01)
        np.testing.assert_allclose(ours.positions, theirs.positions, atol=0.01)
    assert ours.predator.closest_approach == pytest.approx(theirs.predator.closest_approach, abs=0.01)
    assert ours.predator.closest_approach < 20


def test_the_flock_flees_a_passing_falcon_alike(tmp_path):
    sim = mg.Simulation(birds=2000, params={"predator.mode": "hunt"})
    while not after(sim, 10).predator.closest_approach < 10:
        assert sim.time < 30
    sim.save(tmp_path / "attack.npz")
    reference = mg.Simulation.load(tmp_path / "attack.npz", engine="numpy")
    errors = np.linalg.norm(after(sim, 30).positions - after(reference, 30).positions, axis=1)
    assert np.quantile(errors, 0.99) < 1e-3


@pytest.mark.parametrize("rule", RULES)
def test_measurements(rule):
    gpu, reference = (sim.measure() for sim in both_engines({"neighbours.rule": rule}))
    for name in ("polarisation", "speed", "neighbour_count"):
        assert getattr(gpu, name) == pytest.approx(getattr(reference, name), rel=1e-5)
