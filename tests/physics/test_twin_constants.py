"""A piece's WGSL stands alone, since files store it as text. Its constants must equal its numpy form's."""

import importlib
import re

import pytest

from murmur_gpu.core.resources import PACKAGE, WGSL

CONSTANTS = [
    (twin, name, float(value))
    for path in sorted((WGSL / "physics").rglob("*.wgsl"))
    if (PACKAGE / (twin := path.relative_to(WGSL).with_suffix(".py"))).exists()
    for name, value in re.findall(r"^const (\w+) = ([-+.e\d]+);", path.read_text(encoding="utf-8"), re.M)
]


@pytest.mark.parametrize(("twin", "name", "value"), CONSTANTS, ids=str)
def test_a_constant_is_the_same_in_both_forms(twin, name, value):
    module = vars(importlib.import_module(".".join(["murmur_gpu", *twin.with_suffix("").parts])))
    assert module.get(name, module.get(f"_{name}")) == pytest.approx(value, rel=1e-7)
