"""Tint holds WGSL to the uniformity rules that Direct3D's compilers enforce, and wgpu's own does not."""

import itertools
import json
import subprocess
import sys

import pytest
from portability.support import ROOT, need, output_of

from murmur_gpu.core.resources import WGSL
from tools.system_packages import has_tint

pytestmark = [pytest.mark.portability, pytest.mark.timeout(3600)]

SHADERS_AT_ONCE = 300  # bounds Node's memory
BARRIER = """
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    if CHOICE > 0u { workgroupBarrier(); }
}"""


@pytest.fixture(autouse=True)
def tint():
    need(has_tint(), "Node.js and the npm package webgpu")


def complaints(modules):
    return json.loads(output_of("node", ROOT / "tools/tint.mjs", stdin=json.dumps(modules)))


def composed(*options):
    command = [sys.executable, ROOT / "tests/portability/variants.py", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        yield from map(json.loads, process.stdout)
    assert process.returncode == 0


def test_a_barrier_that_some_threads_miss_is_refused():
    uneven, even = complaints([BARRIER.replace("CHOICE", choice) for choice in ("thread", "group.x")])
    assert (uneven[0]["type"], uneven[0]["line"]) == ("error", 4)
    assert "uniform control flow" in uneven[0]["message"]
    assert even == []


@pytest.mark.parametrize("cases", ["--covering", pytest.param("--every", marks=pytest.mark.long)])
def test_every_shader_passes(cases):
    shaders, refusals, reached, steer_binds_textures = composed(cases), {}, set(), set()
    count = 0
    while batch := list(itertools.islice(shaders, SHADERS_AT_ONCE)):
        count += len(batch)
        for shader, messages in zip(batch, complaints([it["code"] for it in batch]), strict=True):
            reached.update(file for file, _ in shader["origins"])
            if shader["name"] == "step/steer":
                steer_binds_textures.add("texture_storage_2d" in shader["code"])
            if messages:
                lines = (
                    "{}:{}: {}".format(*shader["origins"][it["line"] - 1], it["message"]) for it in messages
                )
                refusals.setdefault("\n".join(lines), f"in {shader['name']}, with {shader['case']}")
    print(f"Tint read {count:,} shaders")
    assert not refusals, "\n\n".join(map("\n".join, refusals.items()))

    files = {f"wgsl/{path.relative_to(WGSL).as_posix()}" for path in WGSL.rglob("*.wgsl")}
    assert not files - reached, "no shader has these files; delete them, or reach them in variants.py"
    assert steer_binds_textures == {True, False}
