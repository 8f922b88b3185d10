"""A state that is not finite is an error, which names the step and the rule, and spoils no file."""

from dataclasses import make_dataclass

import numpy as np
import pytest
from commands import murmur
from flocks import RULES

import murmur_gpu as mg
from murmur_gpu.rules import Rule

# Each is fine until world.step passes `last`, in the step after that: step 7 by default.
ROOT = "sqrt(p.last - f32(world.step))"
FORMS = {
    "steer": (
        f"fn steer(p: Params, me: Bird) -> vec3f {{ return {ROOT} * me.heading; }}",
        lambda self, me, total: root(self, me) * me.heading,
    ),
    "revise": (
        f"fn revise(p: Params, me: Bird, steering: vec3f) -> vec3f {{ return steering * (1.0 + {ROOT}); }}",
        lambda self, me, steering: steering * (1 + root(self, me)),
    ),
    "confine": (
        f"fn confine(p: Params, pose: Pose) -> Pose {{ return Pose(pose.position + {ROOT}, pose.heading); }}",
        lambda self, world, pose: type(pose)(pose.position + root(self, world), pose.heading),
    ),
}


def root(rule, seen):
    left = rule.last - getattr(seen, "world", seen).step
    return np.sqrt(left) if left >= 0 else np.nan


def rule(function="steer", section="spoiler", last=5.0):
    wgsl, twin = FORMS[function]
    namespace = {"section": section, "wgsl": wgsl, function: twin}
    return make_dataclass(
        "Spoiler", [("last", float, last)], bases=(Rule,), namespace=namespace, frozen=True
    )()


def fly(sim, steps):
    sim.step(steps)
    sim.wait()


@pytest.mark.parametrize("function", FORMS)
@pytest.mark.parametrize("preset", ["starling", "vicsek", "school"])
def test_the_step_and_the_rule_are_named(engine, preset, function):
    rules = [rule(section="sound", last=50.0), rule(function), rule(section="later", last=8.0)]
    sim = mg.Simulation(preset, birds=40, rules=rules, engine=engine)
    fly(sim, 6)
    with pytest.raises(mg.DeviceError, match=r"^in step 7, the rule spoiler gave a value that is not finite"):
        fly(sim, 20)


def test_the_first_replica_to_go_wrong_is_named(engine):
    replicas = [{"spoiler.last": last} for last in (90, 9, 3, 6)]
    sim = mg.Simulation(birds=20, rules=[rule()], replicas=replicas, engine=engine)
    with pytest.raises(mg.DeviceError, match="in step 5 of replica 2, the rule spoiler"):
        fly(sim, 20)


@pytest.mark.parametrize("neighbours", RULES)
def test_every_read_raises_and_the_old_checkpoint_stays(storage, tmp_path, neighbours):
    sim = mg.Simulation(birds=300, rules=[rule()], params={"neighbours.rule": neighbours})
    sim.step(3)
    sim.save(tmp_path / "good.npz")
    sim.step(30)
    reads = [sim.snapshot, sim.measure, sim.neighbours, sim.scatter, lambda: sim.series(2)]
    for read in [*reads, lambda: sim.save(tmp_path / "good.npz")]:
        with pytest.raises(mg.DeviceError, match="in step 7, the rule spoiler"):
            read()
    assert mg.Simulation.load(tmp_path / "good.npz").steps == 3


def test_infinity_counts_too():
    wgsl = "fn steer(p: Params, me: Bird) -> vec3f { return me.heading * exp(50.0 * f32(world.step)); }"
    soaring = make_dataclass(
        "Soaring", [], bases=(Rule,), namespace={"section": "soar", "wgsl": wgsl}, frozen=True
    )
    with pytest.raises(mg.DeviceError, match=r"in step [23], "):
        fly(mg.Simulation("school", birds=10, rules=[soaring()]), 10)


@pytest.mark.parametrize("outputs", [[], ["--out", "flock.h5"]])
def test_a_run_keeps_every_row_from_before(tmp_path, outputs):
    (tmp_path / "spoiler.wgsl").write_text(FORMS["steer"][0], encoding="utf-8")
    scene = 'birds = 30\n[rules.spoiler]\nwgsl = "spoiler.wgsl"\nlast = 25.0\n'
    (tmp_path / "scene.toml").write_text(scene, encoding="utf-8")
    done = murmur("run", "scene.toml", "--every", 2, "--measures", "rows.csv", *outputs, cwd=tmp_path)
    assert done.returncode == 1
    assert "in step 27, the rule spoiler" in done.stderr
    steps = np.loadtxt(tmp_path / "rows.csv", delimiter=",", skiprows=1, usecols=0)
    np.testing.assert_array_equal(steps, np.arange(0, 27, 2))
