"""Runs that a folder has kept from before the measurements had their present definitions."""

import logging
from typing import Any

from murmur_gpu.measure.declaration import MEASURES
from murmur_gpu.measure.shape import TWO_SIGMA_EXCESS
from murmur_gpu.measure.undefined import FILLS
from murmur_gpu.sweeps.batches import Outcomes
from murmur_gpu.sweeps.plan import Plan

_MARK, _DEFINITIONS = "definitions", 2  # runs with the first have no mark

_log = logging.getLogger(__name__)


def marked(outcomes: Outcomes) -> Outcomes:
    """As a folder keeps them."""
    return {run: outcome | {_MARK: _DEFINITIONS} for run, outcome in outcomes.items()}


def comparable(plan: Plan, kept: Outcomes) -> Outcomes:
    """The kept runs that can share a table with new ones. A sweep that was finished stays as it is."""
    old = [run for run, outcome in kept.items() if _MARK not in outcome]
    if len(old) == len(plan.runs):
        if any(_needs_flying(plan, run) or _needs_rescaling(plan, run) for run in old):
            _log.warning(
                "this sweep was finished under earlier definitions of density, shape and ξ, and is left as "
                "it was; fly it into another folder before comparing it with new results"
            )
        return kept
    outcomes = {run: {name: it for name, it in kept[run].items() if name != _MARK} for run in kept}
    for run in old:
        if _needs_flying(plan, run):
            del outcomes[run]
        elif _needs_rescaling(plan, run):
            outcomes[run] = {name: _rescaled(name, value) for name, value in outcomes[run].items()}
    if dropped := len(kept) - len(outcomes):
        _log.warning("%d runs were measured by earlier definitions, and will be flown again", dropped)
    return outcomes


def _needs_flying(plan: Plan, run: int) -> bool:
    """Whether its means may hold samples that are now undefined, which cannot be taken out again."""
    periodic, measures = plan.point(run).model.space.periodic, plan.protocol.measures
    return any(it.curve or (periodic and (it.name == "density" or FILLS in it.nan_when)) for it in measures)


def _needs_rescaling(plan: Plan, run: int) -> bool:
    return MEASURES["density"] in plan.protocol.measures and plan.point(run).model.space.dim == 3


def _rescaled(name: str, value: Any) -> Any:
    return value / TWO_SIGMA_EXCESS if name in ("density", "density_std") and value else value
