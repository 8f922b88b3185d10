"""Whether a simulation is the run that a recording or a checkpoint was made of."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from murmur_gpu.tracks.provenance import Provenance

if TYPE_CHECKING:
    from murmur_gpu.simulation import Simulation

_SAME_RUN = ("preset", "birds", "seed", "pieces", "rules", "groups", "traits", "engine", "every")


def last_frame_step(record: Provenance, last_time: float, simulation: "Simulation") -> int:
    """From its time, which is all that a table holds. With no frame, the step of one before the first."""
    if not math.isfinite(last_time):
        return int(record["first_step"] - record["every"])
    changes = list(record.changes_before(last_time))
    step, time = (
        (changes[-1].step, changes[-1].time) if changes else (record["first_step"], record["first_time"])
    )
    if time is None:
        step, time = simulation.steps, simulation.time
    return int(step + round((last_time - time) / record.params_after(changes)["dt"]))


def why_not_resumable(
    recorded: Provenance, current: Provenance, last_step: int, simulation: "Simulation"
) -> str | None:
    """`current` describes the simulation as it is now."""
    steps, changed_at = simulation.steps, simulation.lineage.changed_at
    # A change is written with the frame that follows it, so the latest may be on no record but the run's.
    is_unwritten = changed_at is not None and changed_at >= last_step and recorded.changes is not None
    params = [current["params"]] if is_unwritten else recorded.params_at_step(steps)
    if (ramp := simulation.lineage.ramp) and last_step < min(steps, ramp.end):  # so may its latest stages
        params = [each | {name: current["params"][name] for name in ramp.knots} for each in params]
    if difference := run_difference(recorded, current, params):
        return f"it was recorded with {difference}"
    # Later on, a ramp may have been begun after the recording was.
    if steps == recorded["first_step"] < last_step and recorded.get("ramp") != current["ramp"]:
        return "it was recorded with another ramp"
    if steps < recorded["first_step"]:
        return f"it begins at step {recorded['first_step']}, after this simulation's {steps}"
    next_frame = last_step + recorded["every"]
    if steps > next_frame or (is_unwritten and steps == next_frame > recorded["first_step"]):
        return f"its frames stop before step {steps}, so it would have a gap"
    return None


def run_difference(
    was: Mapping[str, Any], now: Mapping[str, Any], possible_params: Iterable[Mapping[str, Any]]
) -> str | None:
    """The first thing that tells two runs apart, in words. `was` may have had any of `possible_params`."""
    for name in _SAME_RUN:
        if was[name] != now[name]:
            return (
                f"other {name}" if name in ("pieces", "rules") else f"{name} = {was[name]}, not {now[name]}"
            )
    if was["start"] and now["start"] and was["start"] != now["start"]:
        return "another start"
    differences = [_other_values(params, now["params"], now["groups"]) for params in possible_params]
    return differences[0][0] if all(differences) else None


def _other_values(was: Mapping[str, Any], now: Mapping[str, Any], groups: Collection[str]) -> list[str]:
    """An older murmur's file lacks the newer parameters. A group lacks those in which it is as the rest."""
    names = [it for it in {**now, **was} if (it in was and it in now) or it.partition(".")[0] in groups]
    pairs = ((name, was.get(name, "unset"), now.get(name, "unset")) for name in names)
    return [f"{name} = {then}, not {value}" for name, then, value in pairs if then != value]
