"""Equal bits on one adapter."""

import numpy as np
import pytest
from flocks import RULES, after, assert_same_bits, flock

import murmur_gpu as mg
from murmur_gpu.gpu.runtime.kernel import submit


@pytest.fixture(params=RULES)
def params(request):
    return {"neighbours.rule": request.param, "predator.mode": "hunt", "predator.speed": 100}


def test_one_seed_twice_and_another_seed(engine, params):
    first, second, other = (
        after(mg.Simulation(birds=500, seed=seed, params=params, engine=engine), 30) for seed in (1, 1, 2)
    )
    assert_same_bits(first, second)
    assert not np.allclose(first.positions, other.positions)


def test_however_the_steps_are_batched_and_whatever_is_read_between(engine, params):
    whole, piecemeal = (mg.Simulation(birds=300, params=params, engine=engine) for _ in range(2))
    for step in range(100):
        piecemeal.step()
        if step % 25 == 0:
            piecemeal.measure(), piecemeal.neighbours(), piecemeal.snapshot(), piecemeal.set({})
    assert_same_bits(after(whole, 100), piecemeal.snapshot())


def test_save_and_resume(engine, params, tmp_path):
    sim = mg.Simulation(birds=300, params=params, engine=engine, replicas=[{}, {"noise.strength": 0.1}])
    sim.step(200)  # far enough for the origin to move
    sim.set({"dt": 0.01})
    sim.step(3)
    sim.save(tmp_path / "flock.npz")
    resumed = mg.Simulation.load(tmp_path / "flock.npz")
    assert (resumed.engine, resumed.params, resumed.seed) == (engine, sim.params, sim.seed)
    assert_same_bits(after(resumed, 50), after(sim, 50))


def test_a_replica_alone_and_in_a_batch(engine, params):
    own = [{"neighbours.k": 8}, {"neighbours.k": 7, "noise.strength": 0.2}, {"neighbours.field_of_view": 270}]
    batch = after(mg.Simulation(birds=333, params=params, engine=engine, replicas=own, seed=[7, 8, 9]), 40)
    alone = after(mg.Simulation(birds=333, params=params | own[1], engine=engine, seed=8), 40)
    np.testing.assert_array_equal(batch.positions[1], alone.positions)
    np.testing.assert_array_equal(batch.velocities[1], alone.velocities)


def test_replicas_differ_unless_they_share_a_seed():
    twins = after(mg.Simulation(birds=100, replicas=2, seed=[5, 5]), 20).positions
    np.testing.assert_array_equal(*twins)
    first, second = (mg.Simulation(birds=1, replicas=64, seed=seed).seed for seed in (1, 2))
    assert first[0] == 1
    assert len({*first, *second}) == 128


@pytest.mark.parametrize("start", ["lattice", "random"])
def test_the_order_of_storage_does_not_matter(storage, params, start):
    """A GPU's atomics order a cell differently in each run, which a software adapter would hide."""
    rng = np.random.default_rng(0)
    positions = np.indices((10, 10, 10)).reshape(3, -1).T * 0.5
    if start == "random":
        positions = positions + rng.random(positions.shape)
    plain, shuffled = flock(positions, params=params), flock(positions, params=params)
    memory = shuffled.gpu.memory
    order = rng.permutation(len(positions))
    for table in (memory.tables["places"], memory.tables["motion"]):
        table.write(table.read().reshape(-1, len(order), 4)[:, order].reshape(-1, 4))
    submit(memory.device, shuffled.gpu.resort_passes)
    assert (memory.tables["places"].read() != plain.gpu.memory.tables["places"].read()).any() == (
        params["neighbours.rule"] == "topological"
    )
    assert_same_bits(after(shuffled, 20), after(plain, 20))
