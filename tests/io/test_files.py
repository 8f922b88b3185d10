"""Scene files and checkpoints."""

import json
from pathlib import Path

import numpy as np
import pytest
from flocks import after

import murmur_gpu as mg

SCENE = """# Two of these are dotted, and one is a table.
preset = "starling-metric"
birds = 50
seed = 9
dt = 0.01
noise.strength = 0.5

[neighbours]
radius = 3
"""


@pytest.mark.parametrize(
    "data",
    [SCENE.encode(), SCENE.replace("\n", "\r\n").encode("utf-8-sig"), SCENE.upper().encode()],
    ids=["clean", "windows", "capitals"],
)
def test_a_scene_file(tmp_path, data):
    (tmp_path / "scene.toml").write_bytes(data)
    sim = mg.Simulation(tmp_path / "scene.toml", params={"dt": 0.02})
    assert (sim.birds, sim.seed) == (50, 9)
    expected = {"neighbours.rule": "metric", "neighbours.radius": 3, "noise.strength": 0.5, "dt": 0.02}
    assert expected.items() <= sim.params.items()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"birds = ", "not valid TOML"),
        (b"dt = 0,01", "not valid TOML.*line 1"),
        (b"brids = 5", "did you mean 'birds'"),
        (b"preset = 'starlin'", "did you mean 'starling'"),
        (b"[noise]\nstrength = -1", "noise.strength must be"),
        (b"[noise]\nstrength = 1\nbirds = 5", "birds must stand above the first"),
        (b"dt = 0.1\nDT = 0.2", "dt is given twice"),
        (SCENE.encode("utf-16"), "not UTF-8"),
        (b"#" * 2_000_000, "at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_scene_file(tmp_path, data, message):
    (tmp_path / "scene.toml").write_bytes(data)
    with pytest.raises(ValueError, match=rf"scene\.toml.*{message}"):
        mg.Simulation(tmp_path / "scene.toml")


@pytest.fixture
def saved(tmp_path):
    sim = mg.Simulation(birds=100)
    sim.step(5)
    sim.save(tmp_path / "flock.npz")
    return tmp_path / "flock.npz"


def rewrite(path, header=None, **arrays):
    with np.load(path) as archive:
        contents = dict(archive) | arrays
    contents["header"] = np.bytes_(json.dumps(json.loads(contents["header"].item()) | (header or {})))
    np.savez(path, **contents)


def test_a_checkpoint_resumes_on_the_other_engine(saved):
    gpu, reference = mg.Simulation.load(saved), mg.Simulation.load(saved, engine="numpy")
    assert (gpu.engine, reference.engine) == ("gpu", "numpy")
    np.testing.assert_allclose(after(gpu, 1).positions, after(reference, 1).positions, atol=1e-5)


def test_a_format_1_checkpoint_opens_whole():
    sim = mg.Simulation.load(Path(__file__).parents[1] / "data" / "format-1.npz")
    expected = json.loads((Path(__file__).parents[1] / "data" / "format-1.json").read_text())
    assert (sim.steps, sim.seed) == (90, [3, 4])
    assert [params["noise.strength"] for params in sim.params] == [0.1, 0.2]
    state = after(sim, 10)
    np.testing.assert_allclose(state.positions, expected["positions"], atol=1e-8)
    np.testing.assert_allclose(state.predator.position, expected["predator"], atol=1e-8)


@pytest.mark.parametrize("step", [5_184_000, 2**24 + 1, 2**32 - 10], ids=["24 h", "past 2^24", "past 2^32"])
def test_a_late_clock(saved, step):
    rewrite(saved, {"step": step})
    gpu, reference = (after(mg.Simulation.load(saved, engine=engine), 20) for engine in ("gpu", "numpy"))
    assert gpu.time == pytest.approx((step + 20) / 60, rel=1e-12)
    assert np.quantile(np.abs(gpu.positions - reference.positions), 0.99) < 1e-4
    np.testing.assert_allclose(np.linalg.norm(gpu.velocities, axis=1), 12, rtol=1e-6)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "cannot read"),
        (lambda path: path.write_bytes(b""), "not a murmur checkpoint"),
        (lambda path: path.write_bytes(path.read_bytes()[:3000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(bytes(3) + b"\x28\x40", b"12345")), "CRC"),
        (lambda path: np.savez(path, x=[1]), "not a murmur checkpoint"),
        (lambda path: rewrite(path, {"format_version": 99}), "upgrade murmur"),
        (lambda path: rewrite(path, {"params": []}), "damaged"),
        (lambda path: rewrite(path, {"params": [{"dt": -1}]}), "dt must be"),
        (
            lambda path: rewrite(path, speeds=np.full((1, 100), np.nan)),
            "speeds holds values that are not finite",
        ),
        (lambda path: rewrite(path, spins=np.zeros((1, 99, 3))), "spins is"),
        (lambda path: rewrite(path, spins=np.array([print])), "damaged"),
    ],
)
def test_a_broken_checkpoint(saved, damage, message):
    damage(saved)
    with pytest.raises(ValueError, match=message):
        mg.Simulation.load(saved)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_save_leaves_the_old_file(saved, monkeypatch, error):
    def write_half(stream, **arrays):
        stream.write(b"half")
        raise error

    old = saved.read_bytes()
    monkeypatch.setattr(np, "savez", write_half)
    with pytest.raises(type(error)):
        mg.Simulation(birds=10).save(saved)
    assert saved.read_bytes() == old
    assert list(saved.parent.iterdir()) == [saved]


def test_save_uses_the_name_given_and_keeps_the_old_mode(tmp_path):
    path = tmp_path / "private.state"
    path.touch(mode=0o600)
    mg.Simulation(birds=10).save(path)
    assert mg.Simulation.load(path).birds == 10
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(FileNotFoundError, match=r"nowhere.flock\.npz"):
        mg.Simulation(birds=10).save(tmp_path / "nowhere" / "flock.npz")
