"""Raising what passes have reported: that a flock's results are not exact, or not finite."""

import enum
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from murmur_gpu.errors import DeviceError, not_finite


class Fault(enum.IntFlag):
    """The bits of `Flock.faults`; FAULT_NAME in WGSL. Those above name one of the user's pieces each."""

    LOOP_CUT = enum.auto()
    CROWDED_CELL = enum.auto()
    NOT_FINITE = enum.auto()


_INEXACT = {
    Fault.LOOP_CUT: "so many birds were in sight of one another that the software adapter cut a loop short",
    Fault.CROWDED_CELL: "more than half a million birds were in one cell of the grid",
}
_NOT_FINITE = Fault.NOT_FINITE.value
_FIRST_RULE = 1 << len(Fault)
_NAMED_RULES = 32 - len(Fault)


def rule_faults(own_sections: Sequence[str]) -> dict[str, int]:
    """What each of the user's pieces reports when it gives a value that is not finite."""
    return {
        section: _NOT_FINITE | (_FIRST_RULE << index if index < _NAMED_RULES else 0)
        for index, section in enumerate(own_sections)
    }


def check_faults(records: NDArray[Any], own_sections: Sequence[str]) -> None:
    """`records` are the replicas' `Flock` or `Reductions` records."""
    faults = records["faults"]
    if not faults.any():
        return
    if (faults & _NOT_FINITE).any():
        replica = int(records["spoilt_step"].argmax())
        blamed = int(faults[replica]) & ~_NOT_FINITE
        rules = [section for section, bits in rule_faults(own_sections).items() if bits & blamed]
        step = 2**32 - int(records["spoilt_step"][replica])
        raise not_finite(step, replica if len(records) > 1 else None, rules)
    for bit, cause in _INEXACT.items():
        if (faults & bit.value).any():
            raise DeviceError(
                f"this run's results are not exact: {cause}; start again with fewer birds, a lower "
                "density, or a shorter neighbours.radius or neighbours.max_distance"
            )
