"""`starling-field`: each piece against its equation, the two engines against each other, and the flock."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from flocks import NO_STEERING, after, assert_exact_neighbours, assert_same_bits
from scipy.integrate import solve_ivp

import murmur_gpu as mg
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.physics.rules.copied_roll import CopiedRoll
from murmur_gpu.scorecards import FULL, fly

FIELD = "starling-field"
DT = 1 / 60
X, Y, Z = np.eye(3)
# With no lag and no limits, one step's change of velocity shows the steering sum.
DIRECT = {
    "flight.inertia_time": 0,
    "flight.max_turn_rate": 100,
    "flight.thrust": 1,
    "flight.speed_control": 0,
}
LINE = np.outer(np.arange(30), 2 * Y)  # abreast, each seeing only the next two with k = 2


def flock(positions, velocities, params, engine):
    velocities = np.broadcast_to(velocities, np.shape(positions))
    return mg.Simulation(
        FIELD, positions=positions, velocities=velocities, params=NO_STEERING | params, engine=engine
    )


def steering(positions, velocities, params, engine):
    """Of bird 0, which flies along x at 12 m/s."""
    sim = flock(positions, velocities, DIRECT | params, engine)
    sim.step()
    state = sim.state()
    return (state.speeds[0, 0] - 12) / DT * X + 12 * np.cross(state.spins[0, 0], X)


def rolls(sim):
    return sim.snapshot().fields["roll"]


def test_alignment_weighs_by_distance_and_does_not_brake(engine):
    velocities = [12 * X, [12 * 0.8, 12 * 0.6, 0], 13 * X]
    params = {"alignment.weight": 2, "alignment.urgency": 2}
    found = steering([0 * X, Z, 2 * Y], velocities, params, engine)
    np.testing.assert_allclose(found, 2 * (2 / 2.5) ** 2 * (1 * 7.2 * Y + 4 * X) / 5, atol=1e-3)


def test_cohesion_acts_only_at_the_border_and_most_vertically(engine):
    params = {"cohesion.weight": 10, "cohesion.dead_band": 0.25, "cohesion.urgency": 1}
    params |= {"cohesion.ahead": 0.5, "cohesion.upward": 3}
    found = steering([0 * X, X, Y, 4 * Z], 12 * X, params, engine)
    pull = 10 * (3**0.5 / 3 - 0.25) * (4 / 2) / 3**0.5
    np.testing.assert_allclose(found, pull * np.array([0.5, 1, 3]), atol=1e-3)
    inside = steering([0 * X, Y, -2 * Y, Z, -Z, X], 12 * X, params, engine)  # one-sidedness 0.2
    np.testing.assert_allclose(inside, 0, atol=1e-3)


@pytest.mark.parametrize(("border_begins", "radius"), [(0.9, 4), (0.1, 2)])
def test_the_zone_is_long_ahead_and_shrinks_at_the_border(engine, border_begins, radius):
    params = {"weight": 10, "radius": 4, "ahead": 2, "upward": 0.5, "push_ahead": 0.5, "at_border": 0.5}
    params = {f"separation.{name}": it for name, it in (params | {"border_begins": border_begins}).items()}
    found = steering([0 * X, 3 * X, Y, 0.75 * Z], 12 * X, params, engine)
    np.testing.assert_allclose(found, -10 * (1 - np.array([1.5, 1, 1.5]) / radius) * (0.5, 1, 1), atol=1e-3)


def test_coloured_noise_takes_its_pushes_back(engine):
    # Under white noise the spread of the headings would grow fourfold from 2 s to 32 s.
    apart = np.outer(np.arange(200), 1000 * Y)
    sim = flock(
        apart, 12 * X, {"noise.strength": 3, "noise.upward": 0, "noise.time": 0.5, "dt": 0.05}, engine
    )
    early, late = (after(sim, steps).velocities[:, 1].std() for steps in (40, 600))
    assert early > 0.3
    assert late == pytest.approx(early, rel=0.2)


def test_the_spin_lags_its_steering(engine):
    sim = flock([0 * X], [0.6 * 12, 0, 0.8 * 12], {"level.weight": 6, "flight.inertia_time": 0.1}, engine)
    sim.step()
    wanted = 6 * 0.8 * 0.6 / 12
    np.testing.assert_allclose(sim.state().spins[0, 0], wanted * (1 - np.exp(-DT / 0.1)) * Y, atol=1e-6)


def test_small_changes_of_speed_are_free_and_large_ones_are_stopped(engine):
    speeds = np.array([12.1, 15, 9, 0, 100])
    sim = flock(
        np.outer(np.arange(5), 1000 * Y),
        np.outer(speeds, X),
        {"flight.speed_control": 0.3, "dt": 0.005},
        engine,
    )
    exact = solve_ivp(
        lambda _, v: -8 * 0.3 * v * (v**2 / 144 - 1) ** 3, (0, 5), np.clip(speeds, 6, 20.4), rtol=1e-8
    ).y[:, -1]
    np.testing.assert_allclose(np.linalg.norm(after(sim, 1000).velocities, axis=1), exact, atol=0.005)
    assert exact[0] == pytest.approx(12.1, abs=0.002)


def started_line(params, engine, side=1):
    sim = flock(LINE, 12 * X, {"neighbours.k": 2} | params, engine)
    state = sim.state()
    clocks = np.zeros_like(state.speeds)
    clocks[0, 0] = side * (sim.params["roll.time"] + sim.params["roll.rest"])
    sim.set_state(replace(state, fields={"roll": clocks}))
    return sim


@pytest.mark.parametrize("dt", [1 / 60, 1 / 240])
def test_a_roll_is_copied_a_reaction_time_later_at_any_dt(engine, dt):
    sim = started_line({"roll.rate": 0, "roll.reaction_time": 0.045, "dt": dt}, engine)
    sim.step(round(1 / dt))
    clocks = rolls(sim)
    np.testing.assert_allclose(np.diff(clocks[:22]), 0.045, atol=1e-3)
    np.testing.assert_allclose(clocks[24:], 0, atol=1e-5)


@pytest.mark.parametrize("side", [1, -1])
def test_every_bird_makes_the_whole_turn_once(engine, side):
    sim = started_line({"roll.rate": 0.5, "roll.time": 0.4}, engine, side)
    x, y, _ = after(sim, 400).velocities.T
    np.testing.assert_allclose(np.arctan2(y, x), side * 0.5 * 0.4 / 2, rtol=0.01)
    np.testing.assert_allclose(rolls(sim), 0, atol=1e-5)


def test_a_shorter_rest_set_in_mid_roll_does_not_send_a_bird_circling(engine):
    sim = started_line({"roll.rate": 0.5, "neighbours.max_distance": 1}, engine)
    sim.set({"roll.rest": 0})
    x, y, _ = after(sim, 240).velocities[0]
    assert np.arctan2(y, x) == pytest.approx(0.5 * 0.3 / 2, rel=0.01)


def test_rolls_leave_a_2d_flock_in_its_plane(engine):
    falcon = {"predator.mode": "placed", "predator.position": (0, 3), "space.dim": 2}
    sim = flock(LINE[:, :2], (9, 8), falcon, engine)
    sim.step(30)
    assert (np.abs(rolls(sim)) > 1).any()
    assert not sim.state().headings[..., 2].any()
    assert not sim.state().positions[..., 2].any()


def test_a_close_falcon_starts_a_roll_away_from_it(engine):
    falcon = {"predator.mode": "placed", "predator.position": (0, 3, 0), "predator.weight": 0}
    sim = flock(np.outer([0, 6, 16], Y), 12 * X, falcon, engine)  # the last is alarmed, but only a little
    sim.step()
    np.testing.assert_array_equal(np.sign(rolls(sim).round(3)), [-1, 1, 0])


@pytest.mark.parametrize(("sharp", "starts"), [(4, False), (5, True)])
def test_a_quorum_of_sharp_turns_starts_a_roll(engine, sharp, starts):
    sim = flock(LINE[:8], 12 * X, {"roll.quorum": 5, "roll.cue_rate": 2}, engine)
    spins = np.outer([0] + [-2.1] * sharp + [-1.9] * (7 - sharp), Z)
    sim.set_state(replace(sim.state(), spins=spins[None]))
    sim.step()
    assert (rolls(sim)[0] < -1) == starts


def test_a_second_rolling_rule_is_refused(engine):
    @dataclass(frozen=True)
    class Another(CopiedRoll):
        section = "another"
        wgsl = """fn steer(p: Params, me: Bird) -> vec3f { return UP; }
        fn roll(p: Params, me: Bird) -> f32 { return 1.0; }"""

    with pytest.raises(mg.InputError, match="only one rule"):
        mg.Simulation(FIELD, birds=5, rules=[Another()], engine=engine)


@pytest.mark.parametrize("params", [{}, {"space.dim": 2}, {"space.boundary": "periodic", "space.box": 19}])
def test_the_engines_agree_and_resume_in_the_middle_of_a_wave(params, storage, tmp_path):
    sim = mg.Simulation(FIELD, birds=800, seed=2, params=params)
    edge = max(after(sim, 300).positions.tolist())
    sim.set({"predator.mode": "placed", "predator.position": edge, "predator.alarm_radius": 4})
    sim.step(4)
    assert 0 < (np.abs(rolls(sim)) > 1).mean() < 0.8
    sim.save(tmp_path / "wave.npz")
    resumed, reference = (mg.Simulation.load(tmp_path / "wave.npz", engine=it) for it in ("gpu", "numpy"))
    # Each step starts from one state: a rounding that swaps a twelfth neighbour soon reaches every bird.
    for _ in range(30):
        reference.set_state(sim.state())
        alike = (sim.neighbours() != reference.neighbours()).sum(axis=1) == 0
        ours, theirs = after(sim, 1), after(reference, 1)
        if not alike.all():  # only a near-tie at the cut excuses a bird
            assert_exact_neighbours(sim)
            assert_exact_neighbours(reference)
        assert np.abs(ours.velocities - theirs.velocities)[alike].max() < 1e-4
        np.testing.assert_allclose(rolls(sim)[alike], rolls(reference)[alike], atol=1e-5)
    assert_same_bits(ours, after(resumed, 30))


def test_birds_on_one_point_or_flying_straight_up_stay_finite(engine):
    sim = mg.Simulation(FIELD, positions=np.zeros((20, 3)), velocities=[12 * Z] * 20, engine=engine)
    assert np.isfinite(after(sim, 120).velocities).all()
    assert sim.measure().nearest_distance > 0.3


def test_a_ball_becomes_a_flat_flock_with_a_dense_border():
    quantities = ["polarisation", "speed", "spacing", "axes", "border", "group"]
    (found,) = fly(FIELD, 400, quantities=quantities, protocol=replace(FULL, relax=25, watch=4, snapshots=10))
    assert 0.93 < found["polarisation"] < 0.995
    assert 10 < found["speed"] < 14
    assert 0.68 < found["nearest_distance"] < 1.51
    assert found["long_axis_ratio"] > 2.5
    assert found["thin_axis_vertical"] > 0.85
    assert found["border_ratio"] < 1  # a uniform cloud has 1.2
    assert found["largest_group"] > 0.95


@pytest.mark.long
@pytest.mark.parametrize("start", [{}, {"start.shape": 1, "start.density": 0.03, "start.order": 1}])
def test_with_no_leash_the_flock_holds_for_a_minute(start):
    sim = mg.Simulation(FIELD, birds=2000, replicas=8, params=start | {"leash.weight": 0})
    sim.step(round(60 / PRESETS[FIELD].model.clock.dt))
    shares = sim.measure().largest_group
    print(shares)
    assert shares.min() >= 0.95
