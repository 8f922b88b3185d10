"""Rules that users write: from Python, from scene files and through checkpoints."""

import runpy
import shutil
from dataclasses import dataclass, make_dataclass
from pathlib import Path

import numpy as np
import pytest
from commands import murmur_json
from flocks import after, assert_same_bits

import murmur_gpu as mg
from murmur_gpu.io.scene_file import find_scene, write_scene
from murmur_gpu.rules import Rule, ShaderError, check_twin, parameter

EXAMPLES = Path(__file__).parents[2] / "examples"
PersonalSpace = runpy.run_path(EXAMPLES / "personal_space.py")["PersonalSpace"]
PersonalSpace.wgsl = EXAMPLES / "personal_space.wgsl"  # runpy forgets the module, and so its folder
FLY = "fn fly(p: Params, me: Bird, steering: vec3f) -> Move { return Move(UP, UP, 1.0, UP); }"
LIFT = "fn steer(p: Params, me: Bird) -> vec3f { return p.weight * UP; }"
QUIET = {"noise.strength": 0, "flight.min_speed": 0}


def rule(wgsl=LIFT, section="mine", fields=(("weight", float, 1),), **methods):
    namespace = {"section": section, "wgsl": wgsl, **methods}
    return make_dataclass("Mine", fields, bases=(Rule,), namespace=namespace, frozen=True)()


def acceleration(rules=(), scene="school", params=None):
    """Of a lone bird at rest."""
    arguments = {"positions": [[50, 50, 20]], "velocities": [[0, 0, 0]], "params": QUIET | (params or {})}
    return 60 * after(mg.Simulation(scene, rules=rules, **arguments), 1).velocities[0]


def test_the_example_runs(capsys):
    runpy.run_path(EXAMPLES / "personal_space.py", run_name="__main__")
    distances = [float(line.split()[-3]) for line in capsys.readouterr().out.splitlines()[1:]]
    assert len(set(distances)) == 3


def test_the_example_scene_takes_settings_and_matches_the_class():
    path = EXAMPLES / "personal_space.toml"
    assert (
        murmur_json("run", path, "--steps", 2, "--set", "foresight.weight=8")["params"]["foresight.weight"]
        == 8
    )
    twin = mg.Simulation("swarm", birds=200, rules=[PersonalSpace()], params={"noise.strength": 1})
    assert_same_bits(after(mg.Simulation(path), 10), after(twin, 10))


def test_a_wrong_or_idle_twin_is_caught():
    @dataclass(frozen=True)
    class Wrong(PersonalSpace):
        def steer(self, me, total):
            return 1.01 * super().steer(me, total)

    with pytest.raises(AssertionError, match="two forms of foresight differ in 2D"):
        check_twin(Wrong())
    with pytest.raises(AssertionError, match="too little effect"):
        check_twin(PersonalSpace(weight=0))


def test_numpy_refuses_a_rule_with_no_twin():
    with pytest.raises(mg.InputError, match="mine has no numpy form"):
        mg.Simulation("school", rules=[rule()], engine="numpy")


def test_every_kind_of_parameter_reaches_wgsl():
    fields = [
        ("weight", float, parameter(1)),
        ("turns", int, 2),
        ("towards", tuple, (0, 1, 0)),
        ("mood", str, parameter("calm", choices=("calm", "wild"))),
    ]
    mine = rule(
        "fn steer(p: Params, me: Bird) -> vec3f {"
        "return p.towards + vec3f(p.weight, f32(p.turns), f32(p.mood)); }",
        fields=fields,
    )
    np.testing.assert_allclose(
        acceleration([mine], params={"mine.weight": "0.5", "mine.mood": "wild"}), [0.5, 3, 1], rtol=1e-5
    )
    assert acceleration([rule(LIFT.replace("p.weight", "2.0"), fields=())])[2] == pytest.approx(2)


def test_helpers_collide_with_nothing():
    code = """
    const FAR = {far};  // the engine has all three of these names {{
    struct Sight {{ meet: f32 }}
    fn meet() -> Sight {{ return Sight(8.0/FAR); }}
    fn steer(p: Params, me: Bird) -> vec3<f32> {{ return meet().meet * UP; }}
    """
    rules = [rule(code.format(far=2.0), "first"), rule(code.format(far=4.0), "world")]
    assert acceleration(rules)[2] == pytest.approx(6)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("fn steer(p: Params, me: Bird) -> vec3f {\n  return p.wieght * UP;\n}", "3: .*wieght"),
        ("fn steer(p: Params, me: Bird) -> vec3f {\n  let a = 1.0\n}", "[34]: expected `;`"),
        ("fn steer(p: Params, me: Bird) -> vec3f {\n  let a = 1.0;\n  return UP * me.key;\n}", "4: "),
        ("fn steer(p: Params, me: Bird) -> vec3f {\n  let a = 1.0;\n  return p.weight * 2.0;\n}", "4: "),
        ("fn steer(p: Params, me: Bird) -> vec3f {\n  return unit(p.weight);\n}", "3: "),
        ("fn steer(p: Params, me: Bird) -> vec3f {\n  return UP;", "2: this { is never closed"),
        ("fn steer(me: Bird) -> vec3f { return UP; }", r"2: this must be fn steer\(p: Params, me: Bird\)"),
        ("fn stear(p: Params, me: Bird) -> vec3f { return UP; }", "1: a rule needs fn steer"),
        (FLY, "2: fn fly is never called in a rule: it belongs to the model's motion law"),
        (LIFT + "\n" + FLY, "3: fn fly is never called"),
        (LIFT + "\nfn hunt() {}", "3: fn hunt is never called .* predator"),
        (LIFT + "\nconst LAST = 1.0", "3: "),
        ("fn pair(p: Params, me: Bird, other: Neighbour) -> bool { return true; }", "2: .*added up"),
    ],
)
def test_a_wgsl_error_names_the_file_and_line(tmp_path, code, message):
    (tmp_path / "mine.wgsl").write_text("// A comment.\n" + code)
    with pytest.raises(ShaderError, match=rf"mine\.wgsl:{message}") as caught:
        acceleration([rule(tmp_path / "mine.wgsl")])
    assert "_Own_" not in str(caught.value)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (lambda: [rule(section="noise")], "cannot have the section 'noise'"),
        (lambda: [rule(), rule()], "cannot have the section 'mine'"),
        (lambda: [rule(section="My rule")], "Mine.section must be lower-case"),
        (lambda: [rule(fields=[("target", float, 1)])], "'target', a word that WGSL reserves"),
        (lambda: [rule(fields=[("steer", float, 1)])], "cannot have a parameter 'steer'"),
        (lambda: [rule(fields=[("on", bool, True)])], "Mine.on needs a default"),
        (lambda: [rule("missing.wgsl")], "missing.wgsl, and there is no such file"),
        (lambda: [PersonalSpace], "must hold instances"),
        (lambda: PersonalSpace(), "must be a list"),
        (lambda: [type("Bare", (Rule,), {"weight": parameter(1.0)})()], "needs the decorator"),
    ],
)
def test_bad_rules(rules, message):
    with pytest.raises(mg.InputError, match=message):
        mg.Simulation("school", rules=rules())


def test_an_edit_reaches_the_next_simulation_but_not_a_running_one(tmp_path):
    path = tmp_path / "mine.wgsl"
    path.write_text(LIFT)
    running, control = (mg.Simulation("school", birds=1, rules=[rule(path)]) for _ in range(2))
    control.scatter()
    path.write_text(LIFT.replace("UP", "-UP"))
    assert acceleration([rule(path)])[2] == pytest.approx(-1)
    running.scatter()  # builds the engine anew
    assert_same_bits(after(running, 5), after(control, 5))


def test_a_checkpoint_resumes_with_no_class_and_no_file(tmp_path):
    sim = mg.Simulation("swarm", birds=200, rules=[PersonalSpace(weight=7)])
    sim.step(5)
    sim.save(tmp_path / "flock.npz")
    resumed = mg.Simulation.load(tmp_path / "flock.npz")
    assert resumed.models[0].declared() == sim.models[0].declared()
    assert_same_bits(after(resumed, 5), after(sim, 5))
    with pytest.raises(mg.InputError, match="no numpy form"):
        mg.Simulation.load(tmp_path / "flock.npz", engine="numpy")
    reference = mg.Simulation.load(tmp_path / "flock.npz", engine="numpy", rules=[PersonalSpace()])
    assert np.median(np.abs(after(reference, 5).positions - sim.snapshot().positions)) < 1e-5


def test_a_rule_that_derives_constants_asks_for_its_class(tmp_path):
    mine = rule(LIFT.replace("p.weight", "p.twice"), derived=lambda self, dt: {"twice": 2 * self.weight})
    mg.Simulation("school", birds=1, rules=[mine]).save(tmp_path / "flock.npz")
    with pytest.raises(mg.InputError, match=r"pass it: Simulation.load"):
        mg.Simulation.load(tmp_path / "flock.npz")
    assert mg.Simulation.load(tmp_path / "flock.npz", rules=[mine]).params["mine.weight"] == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('wgsl = "rule.py"', "must name a WGSL file"),
        ('wgsl = "os:system"', "must name a WGSL file"),
        ("weight = 1", "must name a WGSL file"),
        ('wgsl = "a.wgsl"\nweight = { defualt = 1 }', "did you mean 'default'"),
        ('wgsl = "a.wgsl"\nweight = { unit = "m" }', "needs a default"),
        ('wgsl = "a.wgsl"\nweight = "heavy"', "needs a default"),
        ('wgsl = "a.wgsl"\nweight = { default = 1, limits = [3] }', "must be two numbers"),
        (
            'wgsl = "a.wgsl"\nweight = { default = 9, limits = [0, 3] }',
            "mine.weight must be a number from 0 to 3",
        ),
        ('wgsl = "a.wgsl"\n"x: f32} fn" = 1', "must be lower-case letters"),
        ('wgsl = "a.wgsl"\nlambda = 1', "cannot be 'lambda'"),
    ],
)
def test_bad_rules_in_a_scene_file(tmp_path, table, message):
    (tmp_path / "a.wgsl").write_text(LIFT)
    (tmp_path / "rule.py").write_text("raise SystemExit")
    (tmp_path / "scene.toml").write_text(f"[rules.mine]\n{table}")
    with pytest.raises(mg.InputError, match=rf"scene\.toml: .*{message}"):
        find_scene(tmp_path / "scene.toml")


@pytest.mark.parametrize("folder", ["examples", "elsewhere"], ids=["names the file", "holds the code"])
def test_a_written_scene_reads_back(tmp_path, folder):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / "elsewhere").mkdir()
    scene = find_scene(tmp_path / "examples" / "personal_space.toml")
    path = tmp_path / folder / "saved.toml"
    write_scene(path, scene)
    again = find_scene(path)
    assert ("fn steer" in path.read_text()) == (folder != "examples")
    assert (again.preset, again.birds, again.setting) == ("swarm", 200, "sea")
    assert again.model.values() == scene.model.values()
    assert again.model.declared() == scene.model.declared()
    assert again.model.own_code[0].text == scene.model.own_code[0].text
