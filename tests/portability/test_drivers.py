"""A GPU's code path on two more drivers: SwiftShader's Vulkan, and OpenGL."""

import functools
import re
import sys

import numpy as np
import pytest
from commands import murmur, murmur_json
from desktop import open_window, virtual_display
from PIL import Image
from portability.support import need, output_of, run_tests

from tools.system_packages import opengl, swiftshader, vulkan_driver

pytestmark = [pytest.mark.portability, pytest.mark.timeout(900)]

# The backend, what finds the driver, the Debian package that has it, and the adapter's name.
DRIVERS = {
    "llvmpipe": ("Vulkan", lambda: vulkan_driver("lvp*"), "mesa-vulkan-drivers", r"llvmpipe.* \(Vulkan\)"),
    "SwiftShader": ("Vulkan", swiftshader, "chromium-common", r"SwiftShader.* \(Vulkan\)"),
    "OpenGL": ("OpenGL", opengl, "libegl1", r".* \(OpenGL\)"),
}
QUALITY = {"starling": "high", "school": "low"}  # both settings, with and without multisampling
other_drivers = pytest.mark.parametrize("driver", ["SwiftShader", "OpenGL"])


@functools.cache
def on(driver):
    """The environment that chooses the driver."""
    backend, find, package, adapter = DRIVERS[driver]
    need(found := find(), f"{driver}, from Debian's {package}")
    env = {"WGPU_BACKEND_TYPE": backend, "MURMUR_STORAGE": "buffers"}
    env |= {"MURMUR_GPU": None, "WGPUPY_WGPU_ADAPTER_NAME": None}
    if backend == "Vulkan":
        env |= dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(found))
    assert re.fullmatch(adapter, murmur_json("info", env=env)["adapter"])
    return env


@other_drivers
def test_the_self_checks_pass(driver):
    done = murmur("check", "--engine", "gpu", env=on(driver))
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(f"checks passed on {DRIVERS[driver][-1]}", done.stdout)


@other_drivers
def test_the_gpu_agrees_with_the_reference(driver, tmp_path):
    run_tests(sys.executable, tmp_path, "tests/gpu/test_agreement.py", env=on(driver))


@pytest.fixture(scope="module")
def picture(tmp_path_factory):
    @functools.cache
    def drawn(driver, scene):
        path = tmp_path_factory.mktemp(driver) / f"{scene}.png"
        options = "--birds", 2000, "--start", 0.1, "--size", "480x270", "--quality", QUALITY[scene]
        done = murmur("render", scene, *options, "--out", path, env=on(driver))
        assert done.returncode == 0, done.stderr
        return np.asarray(Image.open(path), float)

    return drawn


@other_drivers
@pytest.mark.parametrize("scene", QUALITY)
def test_the_picture_is_that_of_llvmpipe(driver, scene, picture):
    errors = np.abs(picture(driver, scene) - picture("llvmpipe", scene)).max(axis=2)
    # Of 255. Drivers filter textures and cover edges a little differently; a wrong sky gives a mean above 20.
    assert errors.mean() < 3
    assert np.quantile(errors, 0.99) < 30


@pytest.mark.parametrize("driver", ["llvmpipe", "SwiftShader"])
def test_the_bare_command_flies_and_draws_its_starlings(driver, tmp_path):
    with virtual_display() as display, open_window(tmp_path, display, env=on(driver)) as window:
        state = window.until(lambda state: state["steps"] > 3 and state["polarisation"])
        screen = window.screen()[:, 300:980].mean(axis=-1)  # between the panel's two windows
    assert re.fullmatch(DRIVERS[driver][-1], state["adapter"])
    assert state["birds"] == 24_000
    x, y = (round(each) for each in np.subtract(state["first_bird"], (300, 0)))
    flock, sky = screen[y - 15 : y + 15, x - 15 : x + 15], screen[:30]
    assert np.abs(np.diff(flock)).mean() > 4 * np.abs(np.diff(sky)).mean() > 0


BEHIND_A_READ = """
import time, murmur_gpu as mg
from murmur_gpu.gpu.runtime.queue import queue_of
slow, quick = mg.Simulation(birds=200_000), mg.Simulation(birds=10)
device, reader = slow.gpu.device, mg.LiveReader(slow)
reader.request(["polarisation"])
reader.poll(wait=True)
slow.step(3)
reader.request(["polarisation"])
fence, promise = queue_of(device).fence(), device.queue.on_submitted_work_done_async()
time.sleep(0.01)
quick.step()
print(fence.passed, reader.poll() is None)
promise.sync_wait()
print(fence.passed, reader.poll() is None)
"""


def test_a_submit_does_not_wait_behind_a_pending_read():
    """SwiftShader's queue works in the background, as a GPU's does."""
    printed = output_of(sys.executable, "-c", BEHIND_A_READ, env=on("SwiftShader"))
    assert printed.split() == ["False", "True", "True", "False"]
