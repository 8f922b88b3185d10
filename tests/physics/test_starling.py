"""Each term alone, against the value from its equation. A broken rule can still look like a flock."""

import numpy as np
import pytest
from flocks import NO_STEERING, after, flock

import murmur_gpu as mg

DT = 1 / 60
X, Y, Z = np.eye(3)
# With no lag, no limit and τ = 1 s, a bird turns by exactly α·dt towards the desired direction.
DIRECT = NO_STEERING | {"flight.inertia_time": 0, "flight.reaction_time": 1, "flight.max_turn_rate": 100}


def unit(vector):
    return np.divide(vector, np.linalg.norm(vector))


def assert_steers_towards(desired, positions, headings, params, engine):
    """Bird 0 flies along x."""
    sim = flock(positions, 12 * np.array(headings, float), DIRECT | params, engine=engine)
    turn = np.arctan2(np.hypot(*desired[1:]), desired[0]) * DT
    expected = np.cos(turn) * X + np.sin(turn) * unit([0, *desired[1:]])
    np.testing.assert_allclose(after(sim, 1).velocities[0] / 12, expected, atol=1e-6)


def test_alignment(engine):
    headings = [X, Y, unit([1, 0, 1])]
    desired = (headings[1] + headings[2]) / 2
    assert_steers_towards(
        desired, [[0, 0, 0], [5, 0, 0], [0, 5, 0]], headings, {"alignment.weight": 2}, engine
    )


@pytest.mark.parametrize(("rule", "reach"), [("topological", 4), ("metric", 5)])
def test_cohesion_is_in_units_of_the_range(engine, rule, reach):
    m = np.array([0, 2, 1.5]) / reach
    desired = X + 0.8 * unit(m) * (np.linalg.norm(m) - 0.35) / 0.65
    params = {"alignment.weight": 1, "cohesion.weight": 0.8, "neighbours.rule": rule, "neighbours.radius": 5}
    assert_steers_towards(desired, [[0, 0, 0], [0, 4, 0], [0, 0, 3]], [X, X, X], params, engine)


def test_cohesion_has_a_dead_band(engine):
    params = DIRECT | {"cohesion.weight": 5, "alignment.weight": 1}
    sim = flock([[0, 0, 0], [0, 4, 0], [0, -2, 0]], [12 * X] * 3, params, engine=engine)  # |m| = 0.25
    np.testing.assert_array_equal(after(sim, 1).velocities[0], 12 * X)


def test_repulsion_sums_over_the_close_birds(engine):
    positions = [[0, 0, 0], [0, 0.5, 0], [0, 0, -0.25], [0, -2, 0]]
    params = {"alignment.weight": 1, "separation.weight": 0.3}
    assert_steers_towards(X - 0.3 * (Y - Z), positions, [X] * 4, params, engine)


@pytest.mark.parametrize(("roost", "pull"), [((0, 20, 5), (0, 0.5, 0.25)), ((300, 400, -90), (0.6, 0.8, -1))])
def test_leash(engine, roost, pull):
    params = {
        "alignment.weight": 1,
        "leash.weight": 0.5,
        "leash.radius": 40,
        "leash.height": 20,
        "leash.roost": roost,
    }
    assert_steers_towards(X + 0.5 * np.array(pull), [[0, 0, 0]], [X], params, engine)


def test_the_leash_wanders_and_swells(engine):
    params = {"alignment.weight": 1, "leash.weight": 0.5, "leash.radius": 40, "leash.height": 20}
    params |= {"leash.roost": (0, 10, 0), "leash.wander": 30, "leash.swell": 5}
    # The point begins at (30, 10, 0), a quarter of a wavelength along the swell.
    assert_steers_towards(X + 0.5 * np.array([0.75, 0.25, 0.25]), [[0, 0, 0]], [X], params, engine)


def test_level_flight(engine):
    sim = flock(
        [[0, 0, 0]],
        [12 * unit([1, 0, 1])],
        DIRECT | {"alignment.weight": 1, "level.weight": 0.5},
        engine=engine,
    )
    pitch = np.pi / 4 - (np.pi / 4 - np.arctan(0.5)) * DT
    np.testing.assert_allclose(after(sim, 1).velocities[0] / 12, [np.cos(pitch), 0, np.sin(pitch)], atol=1e-6)


@pytest.mark.parametrize(("distance", "alarm"), [(19, 0.5), (38.5, 0)])
def test_alarm_turns_a_bird_away_and_hurries_it(engine, distance, alarm):
    params = {"alignment.weight": 1, "predator.mode": "placed", "predator.position": (0, distance, 0)}
    params |= {"predator.weight": 2, "flight.speed_time": 0}
    velocity = after(flock([[0, 0, 0]], [12 * X], DIRECT | params, engine=engine), 1).velocities[0]
    turn = -np.arctan(2 * alarm**2) * DT
    np.testing.assert_allclose(
        velocity, 12 * (1 + 0.3 * alarm) * np.array([np.cos(turn), np.sin(turn), 0]), atol=1e-5
    )


def test_the_turn_rate_is_limited_and_lags(engine):
    params = NO_STEERING | {"leash.weight": 1, "leash.roost": (0, 1e6, 0)}
    sim = flock([[0, 0, 0]], [12 * X], params, engine=engine)
    vx, vy, _ = after(sim, 20).velocities[0]
    rates = 3 * (1 - np.exp(-np.arange(1, 21) * DT / 0.25))
    assert np.arctan2(vy, vx) == pytest.approx(rates.sum() * DT, abs=1e-5)


@pytest.mark.parametrize("dt", [DT, 0.4])
def test_a_steady_turn_is_an_exact_circle_at_any_step(engine, dt):
    params = DIRECT | {"leash.weight": 1, "leash.roost": (0, 4, 0), "flight.max_turn_rate": 3, "dt": dt}
    sim = flock([[0, 0, 0]], [12 * X], params | {"flight.reaction_time": 0}, engine=engine)
    angle = 3 * 50 * dt
    np.testing.assert_allclose(
        after(sim, 50).positions[0], [4 * np.sin(angle), 4 - 4 * np.cos(angle), 0], atol=1e-4
    )


@pytest.mark.parametrize("heading", [X, -Y, Z, unit([1, 1, 1])])
def test_a_bird_turns_when_the_desired_direction_is_straight_behind(engine, heading):
    sim = flock(
        [[0, 0, 0], [5, 0, 0]], [12 * heading, -12 * heading], DIRECT | {"alignment.weight": 1}, engine=engine
    )
    turned = np.linalg.norm(np.cross(after(sim, 1).velocities[0] / 12, heading))
    assert turned == pytest.approx(np.sin(np.pi * DT), abs=1e-5)


def test_a_tiny_heading_error_is_still_corrected(engine):
    sim = flock(
        [[0, 0, 0], [5, 0, 0]],
        [12 * X, 12 * unit([1, 2e-4, 0])],
        DIRECT | {"alignment.weight": 1},
        engine=engine,
    )
    assert after(sim, 1).velocities[0, 1] / 12 == pytest.approx(2e-4 * DT, rel=1e-3)


def test_a_bird_flying_straight_up_levels_out(engine):
    sim = flock([[0, 0, 60]], [12 * Z], {"leash.weight": 0}, engine=engine)
    assert abs(after(sim, 600).velocities[0, 2]) < 6


def test_speed_is_held_within_thirty_percent_and_relaxes(engine):
    sim = flock([[0, 0, 0], [500, 0, 0]], [100 * X, X], NO_STEERING, engine=engine)
    np.testing.assert_allclose(after(sim, 1).velocities[:, 0], [15.6, 8.4], rtol=1e-6)
    np.testing.assert_allclose(after(sim, 30).velocities[:, 0], 12 + np.array([3.6, -3.6]) / np.e, rtol=1e-5)


def test_halving_dt_leaves_the_disorder_alone():
    def disorder(dt):
        sim = mg.Simulation(birds=200, replicas=16, params={"dt": dt, "leash.weight": 0, "noise.strength": 1})
        samples = []
        for _ in range(6):
            sim.step(round(0.5 / dt))
            samples.append(1 - sim.measure().polarisation)
        return np.mean(samples[2:])

    assert disorder(DT / 2) == pytest.approx(disorder(DT), rel=0.1)


@pytest.mark.parametrize("space", [{}, {"space.dim": 2}, {"space.boundary": "periodic", "space.box": 12}])
def test_the_bubble_is_never_breached(engine, space):
    params = space | {"predator.mode": "hunt", "predator.weight": 0, "predator.speed": 60}  # nobody dodges
    sim = mg.Simulation(birds=400, params=params | {"flight.speed": 2}, engine=engine)
    assert np.isnan(sim.snapshot().predator.closest_approach)
    nearest = []
    for _ in range(150):
        state = after(sim, 1)
        offsets = state.positions - state.predator.position
        offsets -= space.get("space.box", 0) * np.round(offsets / 12)
        nearest.append(np.linalg.norm(offsets, axis=1).min())
    assert min(nearest) >= 4
    assert state.predator.closest_approach == pytest.approx(min(nearest), abs=1e-4)
    assert state.predator.bubble_pushes > 0


def test_a_bird_on_the_predator_itself_is_moved_out(engine):
    params = NO_STEERING | {"predator.mode": "placed", "predator.position": (0, 0, 0), "flight.speed": 0}
    state = after(flock([[0, 0, 0]], [X], params, engine=engine), 1)
    np.testing.assert_allclose(state.positions[0], 4.001 * X, atol=1e-6)
    assert state.predator.bubble_pushes == 1
