import re

from murmur_gpu.core.resources import WGSL
from tools import wgsl_index


def test_the_index_is_current():
    assert wgsl_index.PAGE.read_text(encoding="utf-8") == wgsl_index.page(), "run tools/wgsl_index.py"


def test_every_shader_opens_with_its_purpose_and_is_listed_once():
    paths = sorted(WGSL.rglob("*.wgsl"))
    assert [path for path in paths if not wgsl_index.purpose(path.read_text(encoding="utf-8"))] == []
    index = wgsl_index.PAGE.read_text(encoding="utf-8").removeprefix(wgsl_index.INTRODUCTION)
    listed = re.findall(r"\]\((\S+\.wgsl)\)", index)
    assert sorted(WGSL / link for link in listed) == paths


def test_a_pass_touches_only_what_it_reaches():
    code = """
#import read/places
#import read/motion
#import write/lists
@bind var<storage, read_write> counts: array<atomic<u32>>;
@bind var<storage, read_write> totals: array<Total>;
@bind var<storage, read_write> starts: array<u32>;
@bind var<storage, read_write> spare: array<u32>;
fn unused() {
    spare[0] = load_motion(0u).x;
}
fn count(slot: u32) {
    atomicAdd(&counts[slot], 1u);  // not spare[1] = 0u
    let start = &starts[slot];
    let total = &totals[*start];
    total.sum += 1u;
}
#import spare
@compute @workgroup_size(1)
fn main() {
    count(load_places(0u).w);
    store_lists(0u, vec4u());
}
"""
    assert wgsl_index.accesses(code) == (["places", "starts"], ["counts", "lists", "totals"])
