"""A lost device, exhausted memory and a refused shader, each in a process of its own."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest
from commands import environment

import murmur_gpu as mg
from murmur_gpu.gpu.runtime.device import describe

PRELUDE = """
import contextlib, sys, wgpu, murmur_gpu as mg
from murmur_gpu.cli.main import main
from murmur_gpu.gpu.runtime.device import shared_device
from wgpu.backends.wgpu_native import GPUDevice

def told(call):
    try:
        call()
        print("no error")
    except mg.DeviceError as error:
        print(error)

def lose_within_a_submit():
    # wgpu-native aborts over a destroyed buffer just as it does when Vulkan reports a loss there.
    from murmur_gpu.gpu.runtime.queue import queue_of
    buffer = shared_device().create_buffer(size=4, usage="COPY_DST")
    queue = queue_of(shared_device())
    with queue.recording() as encoder:
        encoder.clear_buffer(buffer)
        queue._polling = lambda *call: (buffer.destroy(), type(queue)._polling(queue, *call))

def refuse(method, backends):
    usual = getattr(GPUDevice, method)
    def refusing(device, **options):
        if device.adapter.info["backend_type"] in backends:
            raise wgpu.GPUValidationError("Validation Error\\n\\nCaused by:\\n  Internal error: X4026")
        return usual(device, **options)
    setattr(GPUDevice, method, refusing)
"""
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, fork or resource limits")
with_two_backends = pytest.mark.skipif(sys.platform != "linux", reason="needs Vulkan and OpenGL")


def python(code, *arguments, cwd=None, env=None):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment(env), timeout=200)


def test_every_use_of_a_lost_device_says_so_and_a_new_flock_gets_a_new_one(device):
    done = python("""
        sim = mg.Simulation(birds=50)
        reader = mg.LiveReader(sim)
        sim.step(5)
        sim.gpu.device.destroy()
        for call in (sim.step, sim.wait, sim.snapshot, sim.measure, sim.neighbours, reader.request):
            told(call)
        print(mg.Simulation(birds=50).measure().neighbour_count)
    """)
    *messages, neighbours = done.stdout.splitlines()
    assert [line.split(":")[0] for line in messages] == [
        f"the device was lost on {describe(device.adapter)}"
    ] * 6
    assert (done.returncode, neighbours) == (0, "7.0")
    assert "DEVICE LOST" not in done.stderr


@pytest.mark.parametrize(
    "loss", ["shared_device().destroy()", pytest.param("lose_within_a_submit()", marks=on_posix)]
)
def test_a_run_that_loses_its_device_keeps_its_files_and_resumes(tmp_path, device, loss):
    run = ["run", "--birds", 50, "--steps", 200, "--checkpoint-every", 0, "--out"]
    lost = python(
        f"""
        step = mg.Simulation.step
        def failing(sim, steps):
            if sim.steps >= 100:
                print(sim.steps)
                {loss}
            step(sim, steps)
        mg.Simulation.step = failing
        main()
        """,
        *run,
        "lost.h5",
        cwd=tmp_path,
    )
    assert lost.returncode == 1
    assert f"murmur: error: the device was lost on {describe(device.adapter)}" in lost.stderr
    assert "Traceback" not in lost.stderr
    assert len(mg.read_tracks(tmp_path / "lost.h5")) == int(lost.stdout) // 10 + 1 < 21
    for arguments in ([*run, "lost.h5", "--resume"], [*run, "whole.h5"]):
        assert python("main()", *arguments, cwd=tmp_path).returncode == 0
    resumed, whole = (mg.read_tracks(tmp_path / name) for name in ("lost.h5", "whole.h5"))
    assert len(resumed) == 21
    np.testing.assert_array_equal(resumed.frame(20).positions, whole.frame(20).positions)


@on_posix
def test_after_an_abort_nothing_hangs_and_other_aborts_go_ahead():
    done = python("""
        import os
        sim = mg.Simulation(birds=50)
        for call in (lose_within_a_submit, sim.step, sim.snapshot, mg.Simulation):
            told(call)
        sys.stdout.flush()
        os.abort()
    """)
    assert done.stdout.count("the device was lost") == done.stdout.count("WGPU_BACKEND_TYPE") == 4
    assert done.returncode == -6


@with_two_backends
@pytest.mark.parametrize(
    ("method", "command"),
    [
        ("create_compute_pipeline", ["run", "--steps", 2]),
        (
            "create_render_pipeline",
            ["render", "--out", "x.png", "--start", 0, "--size", "64x36", "--quality", "low"],
        ),
    ],
)
def test_a_refused_shader_is_named_and_another_backend_tried(tmp_path, device, method, command):
    def run(backends, **env):
        env = {"WGPU_BACKEND_TYPE": None} | env
        return python(
            f"refuse({method!r}, {backends}); main()", *command, "--birds", 30, cwd=tmp_path, env=env
        )

    for failed in (run(["Vulkan", "OpenGL"]), run(["Vulkan"], WGPU_BACKEND_TYPE="Vulkan")):
        assert failed.returncode == 1
        assert "(Vulkan) refused the shader " in failed.stderr.splitlines()[-1]
        assert failed.stderr.endswith("Internal error: X4026\n")
    assert "Trying" not in failed.stderr
    assert not list(tmp_path.iterdir())
    rescued = run(["Vulkan"])
    assert rescued.returncode == 0
    assert "X4026. Trying " in rescued.stderr
    assert "(OpenGL)" in rescued.stdout or (tmp_path / "x.png").exists()


@with_two_backends
@pytest.mark.parametrize("command", [["check", "top-k"], ["bench", "--seconds", 1]])
def test_an_adapter_that_is_being_judged_is_never_left(tmp_path, command):
    code = 'refuse("create_compute_pipeline", ["Vulkan"]); main()'
    done = python(code, *command, cwd=tmp_path, env={"WGPU_BACKEND_TYPE": None})
    assert done.returncode == 1
    assert "refused the shader" in " ".join((done.stdout + done.stderr).split())
    assert "Trying" not in done.stderr


@with_two_backends
def test_failing_everywhere_changes_nothing():
    code = """
        import threading
        usual, threads = shared_device(), []
        refuse("create_compute_pipeline", ["Vulkan", "OpenGL"])
        for _ in range(3):
            with contextlib.suppress(mg.DeviceError):
                mg.Simulation(birds=20)
            threads.append(threading.active_count())
        print(shared_device() is usual, len(set(threads)))
    """
    assert python(code, env={"WGPU_BACKEND_TYPE": None}).stdout == "True 1\n"


@with_two_backends
def test_a_flock_in_flight_keeps_its_adapter():
    code = """
        first = mg.Simulation(birds=20)
        first.snapshot()
        refuse("create_compute_pipeline", ["Vulkan"])
        second = mg.Simulation("vicsek", birds=20)
        first.stretch(2)
        print(first.adapter.split()[-1], second.adapter.split()[-1])
    """
    assert python(code, env={"WGPU_BACKEND_TYPE": None}).stdout == "(Vulkan) (OpenGL)\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_exhausted_memory_names_the_adapter_and_spoils_nothing(device):
    done = python("""
        import psutil, resource
        sim = mg.Simulation(birds=50)
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**28, -1))
        kept = []
        told(lambda: [kept.append(sim.gpu.memory.storage(2**27)) for _ in range(4096)])
        kept.clear()
        sim.step()
        print(sim.measure().neighbour_count)
    """)
    assert done.stdout.startswith(f"{describe(device.adapter)} has run out of memory")
    assert done.stdout.endswith("7.0\n")


@on_posix
def test_a_forked_worker_is_told_at_once_to_spawn():
    done = python("""
        import multiprocessing
        def fly(engine):
            return mg.Simulation(birds=20, engine=engine).measure().neighbour_count
        fly("gpu")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            told(lambda: pool.apply_async(fly, ["gpu"]).get(60))
            print(pool.apply(fly, ["numpy"]), fly("gpu"))
    """)
    assert 'get_context("spawn")' in done.stdout
    assert done.stdout.endswith("7.0 7.0\n")
