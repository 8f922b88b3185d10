"""Boids, Vicsek and Couzin: each rule against its equation, and the two engines against each other."""

import numpy as np
import pytest
from flocks import RULES, after, as_f32, assert_same_bits

import murmur_gpu as mg
from bench.baseline import KdTreeBoids
from murmur_gpu.io.scene_file import find_scene
from murmur_gpu.models.presets import PRESETS

OFF = dict.fromkeys(["separation.weight", "alignment.weight", "cohesion.weight", "noise.strength"], 0)
FREE = OFF | {"flight.min_speed": 0, "flight.max_speed": 100, "steering.max_force": 1e3}
TRIO = np.array([[50, 50, 20], [51, 50, 20], [50, 54, 20]]), np.array([[3, 0, 0], [0, 4, 0], [1, 0, 2]])
CROWDED = {"pillars.count": 6, "predator.mode": "hunt"}


def school(positions, velocities, params, engine):
    return mg.Simulation(
        "school", positions=positions, velocities=velocities, params=FREE | params, engine=engine
    )


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"separation.weight": 10, "separation.radius": 2}, [-5, 0, 0]),
        ({"alignment.weight": 2}, [-5, 4, 2]),
        ({"cohesion.weight": 3}, [1.5, 6, 0]),
        ({"cohesion.weight": 3, "neighbours.field_of_view": 120}, [3, 0, 0]),
        ({"cohesion.weight": 3, "neighbours.rule": "topological", "neighbours.k": 1}, [3, 0, 0]),
        ({"wind.force": (30, 0, 40), "steering.max_force": 10}, [6, 0, 8]),
        ({"space.box": (55, 100, 40), "walls.weight": 9}, [-6, 0, 0]),
        ({"space.box": (100, 114, 40), "pillars.count": 1, "pillars.radius": 6}, [0, -6, 0]),
        ({"predator.mode": "placed", "predator.position": (50, 50, 23), "predator.weight": 8}, [0, 0, -6]),
    ],
)
def test_each_term_and_the_semi_implicit_step(engine, params, expected):
    state = after(school(*TRIO, params, engine), 1)
    np.testing.assert_allclose(60 * (state.velocities[0] - TRIO[1][0]), expected, atol=1e-4)
    np.testing.assert_allclose(state.positions[0], TRIO[0][0] + state.velocities[0] / 60, atol=1e-5)


def test_speed_is_clamped_and_alarm_lifts_the_top(engine):
    params = {
        "flight.min_speed": 3,
        "flight.max_speed": 6,
        "predator.mode": "placed",
        "predator.position": (50, 75, 20),
    }
    sim = school(
        [[30, 30, 20], [50, 50, 20], [50, 70, 20]], [[0, 0, 0], [20, 0, 0], [20, 0, 0]], params, engine
    )
    np.testing.assert_allclose(np.linalg.norm(after(sim, 1).velocities, axis=1), [3, 6, 8.1], rtol=1e-6)


@pytest.mark.parametrize("dt", [1 / 15, 1 / 120])
def test_kicks_diffuse_the_velocity_whatever_the_step(dt):
    params = {
        "noise.strength": 8,
        "dt": dt,
        "steering.max_force": 1,
        "neighbours.radius": 0,
        "walls.weight": 0,
    }
    sim = school(
        np.random.default_rng(0).random((2000, 3)) * 100,
        np.zeros((2000, 3)),
        params | {"space.boundary": "open"},
        "gpu",
    )
    assert after(sim, round(0.4 / dt)).velocities.var() == pytest.approx(64 * 0.4, rel=0.06)


@pytest.mark.parametrize("boundary", ["open", "periodic"])
@pytest.mark.parametrize("rule", RULES)
def test_the_hawk_makes_for_the_nearest_bird(storage, rule, boundary):
    rng = np.random.default_rng(1)
    positions = as_f32(rng.random((1500, 3)) * 20)
    places = as_f32(np.vstack([rng.random((4, 3)) * 20, rng.random((4, 3)) * 100]))  # among them, and far off
    params = {"space.boundary": boundary, "space.box": 100, "neighbours.rule": rule, "neighbours.radius": 1}
    params |= {"predator.mode": "hunt", "predator.turn_time": 0, "predator.speed": 1}
    sim = mg.Simulation(
        "school", positions=positions, params=params, replicas=[{"predator.position": it} for it in places]
    )
    offsets = positions - places[:, None]
    if boundary == "periodic":
        offsets -= 100 * np.round(offsets / 100)
    nearest = offsets[np.arange(8), np.linalg.norm(offsets, axis=2).argmin(axis=1)]
    expected = nearest / np.linalg.norm(nearest, axis=1, keepdims=True)
    np.testing.assert_allclose(after(sim, 1).predator.velocity, expected, atol=1e-5)


def test_a_hawk_launched_in_flight_finds_the_nearest_of_many_workgroups_birds():
    positions = as_f32(np.random.default_rng(2).random((80_000, 3)) * 90)
    params = {"space.boundary": "open", "neighbours.radius": 1, "predator.turn_time": 0, "predator.speed": 1}
    sim = mg.Simulation("school", positions=positions, params=params)
    for place in [(-50, 20, 30), (45, 45, 45), (100, 100, 100)]:
        offsets = sim.snapshot().positions - place
        nearest = offsets[np.linalg.norm(offsets, axis=1).argmin()]
        sim.set({"predator.mode": "hunt", "predator.position": place})
        np.testing.assert_allclose(
            after(sim, 1).predator.velocity, nearest / np.linalg.norm(nearest), atol=1e-4
        )
        sim.set({"predator.mode": "off"})
        sim.step()


@pytest.mark.parametrize(
    ("preset", "params"),
    [
        ("school", CROWDED | {"wind.force": (1, 2, 0), "space.box": (40, 40, 12), "pillars.radius": 3}),
        ("school", CROWDED | {"space.dim": 2, "space.boundary": "periodic"}),
        ("school", {"neighbours.rule": "topological"}),
        ("swarm", {"space.dim": 2}),
        ("mill", {}),
        ("vicsek", {"predator.mode": "hunt"}),
        ("vicsek", {"space.dim": 3, "neighbours.rule": "topological"}),
        ("couzin", {"predator.mode": "hunt"}),
        ("couzin-2002", {}),
        (
            "couzin",
            {"space.dim": 2, "space.boundary": "walls", "space.box": 40, "neighbours.rule": "topological"},
        ),
        ("starling", {"space.boundary": "walls", "space.box": 30}),
    ],
)
def test_the_engines_agree(preset, params):
    gpu, reference = (mg.Simulation(preset, birds=120, params=params, engine=it) for it in ("gpu", "numpy"))
    np.testing.assert_allclose(after(gpu, 1).positions, after(reference, 1).positions, atol=1.6e-5)
    ours, theirs = after(gpu, 29), after(reference, 29)
    assert np.quantile(np.linalg.norm(ours.positions - theirs.positions, axis=1), 0.99) < 1e-3
    np.testing.assert_allclose(ours.predator.position, theirs.predator.position, atol=1e-3)


def test_a_hunt_resumes_to_the_bit(tmp_path):
    sim = mg.Simulation("school", birds=120, params=CROWDED)
    sim.step(20)
    sim.save(tmp_path / "hunt.npz")
    assert_same_bits(after(mg.Simulation.load(tmp_path / "hunt.npz"), 20), after(sim, 20))


SETTINGS = {
    "school": {"space.box": (40, 40, 20), "pillars.count": 3, "pillars.radius": 4, "wind.force": (1, 1, 1)}
    | {"pillars.spread": 0.4, "steering.max_force": 15, "neighbours.radius": 5, "flight.max_speed": 5},
    "vicsek": {},
    "couzin": {"space.box": 40, "neighbours.radius": 8},
}


@pytest.mark.parametrize("preset", SETTINGS)
def test_every_live_parameter_changes_the_flight(engine, preset):
    base = {"space.boundary": "walls", "predator.mode": "hunt", "predator.bubble": 2} | SETTINGS[preset]
    base |= {"predator.position": np.broadcast_to(base.get("space.box", 5), 3) / 2, "goal.weight": 1}
    model = PRESETS[preset].model.with_values(base)
    idle = ("start.", "neighbours.k", "neighbours.max_distance")  # not live, or not under the metric rule
    others = {"predator.count": 2, "pillars.count": 2, "goal.direction": (0, 1)}
    changes = [
        {name: others.get(name, np.multiply(model.values()[name], 0.7).tolist())}
        for name, it in model.declared().items()
        if not (it.choices or it.shared or name.startswith(idle))
    ]
    sim = mg.Simulation(
        preset,
        birds=60,
        params=base,
        replicas=[{}, {}, *changes],
        seed=[1] * (len(changes) + 2),
        engine=engine,
    )
    plain, same, *changed = after(sim, 20).positions
    np.testing.assert_array_equal(plain, same)
    assert [
        change for change, it in zip(changes, changed, strict=True) if np.abs(it - plain).max() < 1e-4
    ] == []


@pytest.mark.parametrize("preset", SETTINGS)
def test_birds_on_one_point_and_parameters_at_their_limits_stay_finite(engine, preset):
    params = {"space.dim": 3, "space.boundary": "walls", "predator.mode": "hunt", "flight.min_speed": 0}
    model = PRESETS[preset].model
    base = {name: value for name, value in params.items() if name in model.declared()}
    extremes = [
        {name: [limit] * 3 if isinstance(it.default, tuple) else limit}
        for name, it in model.declared().items()
        for limit in it.limits
        if not (it.choices or it.shared or name in ("flight.min_speed", "pillars.count", "predator.bubble"))
    ]
    sim = mg.Simulation(preset, positions=np.ones((8, 3)), params=base, replicas=extremes, engine=engine)
    state = after(sim, 4)
    assert np.isfinite([state.positions, state.velocities]).all()
    assert np.isfinite(state.predator.position).all()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"flight.min_speed": 9}, r"flight.min_speed \(9 m/s\) must not be above flight.max_speed"),
        (
            {"pillars.count": 6, "pillars.spread": 0.95},
            r"pillar at \(97.5, 50\) reaches outside .* space.box",
        ),
        ({"pillars.count": 1, "pillars.radius": 50}, "pillars.radius = 50 m would fill"),
        ({"pillars.count": 6, "pillars.radius": 16}, "fill their ring"),
        ({"pillars.count": 2, "pillars.spread": 0}, "fill their ring"),
        ({"predator.mode": "hunt", "predator.bubble": 80}, "bubble = 80 m would fill"),
    ],
)
def test_impossible_set_ups_are_refused(params, message):
    with pytest.raises(mg.InputError, match=message):
        mg.Simulation("school", params=params, engine="numpy")


def test_a_fresh_flock_is_in_the_box_and_out_of_the_pillars():
    sim = mg.Simulation("school", birds=50_000, params={"pillars.count": 6, "space.dim": 2}, engine="numpy")
    positions, pillars = sim.snapshot().positions, np.array(sim.models[0].obstacles)
    assert ((positions > 0) & (positions < 100)).all()
    assert (np.linalg.norm(positions[:, None] - pillars[:, :2], axis=2) > pillars[:, 2]).all()


def test_a_scene_file_chooses_the_setting(tmp_path):
    path = tmp_path / "scene.toml"
    path.write_text('preset = "school"\nsetting = "Dusk"')
    assert (find_scene("school").setting, find_scene(path).setting) == ("sea", "dusk")
    path.write_text('setting = "see"')
    with pytest.raises(mg.InputError, match="did you mean 'sea'"):
        find_scene(path)


def test_vicsek_counts_the_bird_itself_and_moves_along_the_old_heading(engine):
    sim = mg.Simulation(
        "vicsek",
        positions=[[1, 1], [1.5, 1]],
        velocities=[[1, 0], [0, 1]],
        params={"noise.strength": 0},
        engine=engine,
    )
    state = after(sim, 1)
    np.testing.assert_allclose(state.velocities, 0.03 / np.sqrt(2), rtol=1e-5)
    np.testing.assert_allclose(state.positions, [[1.03, 1], [1.5, 1.03]], rtol=1e-6)


@pytest.mark.parametrize(
    ("others", "direction"),
    [
        ([[0, 0.5, 0], [0, 2, 0], [0, 9, 0]], [0, -1, 0]),
        ([[0, 2, 0], [0, 9, 0], [0, 12, 0]], [0, 1, 1]),
        ([[-9, 0, 0]], [1, 0, 0]),
    ],
    ids=["repulsion overrides", "zones weigh alike", "blind behind"],
)
def test_couzins_zones(engine, others, direction):
    arrays = {"positions": [[0, 0, 0], *others], "velocities": [[3, 0, 0]] + [[0, 0, 3]] * len(others)}
    turns = [{"flight.turn_rate": rate} for rate in (3600, 40)]
    sim = mg.Simulation("couzin", params={"noise.strength": 0}, replicas=turns, engine=engine, **arrays)
    free, limited = after(sim, 1).velocities[:, 0] / 3
    np.testing.assert_allclose(free, direction / np.linalg.norm(direction), atol=1e-5)
    assert limited[0] == pytest.approx(np.cos(np.radians(4)) if direction[0] == 0 else 1, abs=1e-6)


@pytest.mark.parametrize(
    ("others", "direction"),
    [
        ([[0, 2, 0], [0, 9, 0], [0, 12, 0]], [0, 2, 1]),
        ([[-0.5, 0.1, 0], [0, 9, 0]], [5, -1, 0]),
        ([[-2, 0, 0], [-9, 0, 0], [0, 9, 0]], [0, 1, 0]),
    ],
    ids=["birds weigh alike", "repulsion is not blind", "the others are"],
)
def test_couzins_zones_as_in_the_paper(engine, others, direction):
    arrays = {"positions": [[0, 0, 0], *others], "velocities": [[3, 0, 0]] + [[0, 0, 3]] * len(others)}
    params = {"noise.strength": 0, "flight.turn_rate": 3600}
    heading = after(mg.Simulation("couzin-2002", params=params, engine=engine, **arrays), 1).velocities[0] / 3
    np.testing.assert_allclose(heading, direction / np.linalg.norm(direction), atol=1e-5)


def test_the_bench_baseline_is_the_same_model():
    params = {"space.boundary": "periodic", "space.box": 8, "neighbours.radius": 2, "noise.strength": 0}
    sim = mg.Simulation("school", params=params | {"neighbours.field_of_view": 360}, engine="numpy")
    baseline = KdTreeBoids(sim.params, sim.snapshot().positions, sim.snapshot().velocities)
    baseline.step(5)
    np.testing.assert_allclose(baseline.velocities, after(sim, 5).velocities, atol=1e-10)
