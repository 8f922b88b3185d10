import signal
import subprocess
import sys
import time

import pytest
from commands import NO_ADAPTER, NO_DISPLAY, environment, murmur, murmur_json

import murmur_gpu as mg

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="hides drivers and displays as Linux does")


def test_run_gives_what_python_gives():
    result = murmur_json(
        "run", "starling-metric", "--steps", 20, "--birds", 300, "--seed", 5, "--set", "dt=0.01"
    )
    sim = mg.Simulation("starling-metric", birds=300, seed=5, params={"dt": 0.01})
    sim.step(20)
    for name in ("polarisation", "speed", "neighbour_count"):
        assert result["measures"][name] == getattr(sim.measure(), name)
    assert (result["time"], result["adapter"], result["params"]["dt"]) == (0.2, sim.adapter, 0.01)


def test_run_saves_and_resumes_and_overwrites_only_with_force(tmp_path):
    path = tmp_path / "flock.npz"
    common = "--birds", 100, "--set", "predator.mode=hunt"
    assert "polarisation" in murmur("run", "--steps", 10, *common, "--save", path).stdout
    refused = murmur("run", path, "--save", path)
    assert refused.returncode == 2
    assert "--force" in refused.stderr
    assert murmur_json("run", path, "--steps", 10, "--save", path, "--force") == murmur_json(
        "run", "--steps", 20, *common
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "starlign"], "did you mean 'starling'"),
        (["run", "--set", "noise.strenght=1"], "did you mean 'noise.strength'"),
        (["run", "--set", "noise.strength"], "NAME=VALUE"),
        (["run", "--birds", "9999999999"], "birds must be at most"),
        (["run", "--save", "nowhere/flock.npz"], "cannot write"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, message):
    done = murmur(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_info():
    result = murmur_json("info")
    with pytest.raises(ValueError, match=f"at most {result['largest_flock']:,} on"):
        mg.Simulation(birds=result["largest_flock"] + 1)
    assert result["adapter"] in murmur("info").stdout
    assert "neighbours.max_distance" in murmur("info", "starling").stdout


@linux_only
def test_with_no_adapter_run_uses_numpy_and_says_so():
    done = murmur("run", "--birds", 100, "--steps", 5, env=NO_ADAPTER)
    assert done.returncode == 0
    assert "numpy engine" in done.stderr
    assert "numpy" in done.stdout
    refused = murmur("run", "--engine", "gpu", env=NO_ADAPTER)
    assert refused.returncode == 1
    assert "no graphics adapter" in refused.stderr
    assert murmur_json("info", env=NO_ADAPTER)["adapter"] is None


@linux_only
def test_with_no_display_the_bare_command_flies_headless():
    done = murmur(env=NO_DISPLAY)
    assert done.returncode == 0, done.stderr
    assert "no display" in done.stderr
    assert "24,000 birds" in done.stdout
    assert "polarisation" in done.stdout


@linux_only
def test_ctrl_c_ends_a_long_run_without_a_traceback():
    command = [sys.executable, "-m", "murmur_gpu", "run", "--birds", "2000", "--steps", "100000000"]
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        env=environment({"FORCE_COLOR": "1", "TERM": "xterm"}),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    )
    try:
        process.stderr.read(1)  # the bar has appeared
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=20)
    finally:
        process.kill()
    assert process.returncode == 130
    assert b"Traceback" not in errors
