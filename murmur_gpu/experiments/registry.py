"""The experiments by name, and running one."""

from collections.abc import Callable, Mapping

from murmur_gpu.core.params import dotted_values, whole_number
from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.experiments import (
    attack,
    correlation,
    density,
    field_of_view,
    no_alignment,
    noise,
    pillars,
    realign,
    stretch,
    turn_wave,
)
from murmur_gpu.experiments.lab import Experiment, Lab
from murmur_gpu.experiments.result import Result
from murmur_gpu.models.scene import MAX_BIRDS, MAX_SEED

OF_STARLINGS = {
    "density": density.EXPERIMENT,
    "correlation": correlation.EXPERIMENT,
    "turn-wave": turn_wave.EXPERIMENT,
    "stretch": stretch.EXPERIMENT,
    "attack": attack.EXPERIMENT,
}
EXPERIMENTS: Mapping[str, Experiment] = OF_STARLINGS | {
    "no-alignment": no_alignment.EXPERIMENT,
    "noise": noise.EXPERIMENT,
    "field-of-view": field_of_view.EXPERIMENT,
    "pillars": pillars.EXPERIMENT,
    "realign": realign.EXPERIMENT,
}

_LEAST_BIRDS = 20
_MOST_REPLICAS = 1000


def find_experiment(name: str) -> Experiment:
    if not isinstance(name, str) or name not in EXPERIMENTS:
        raise unknown_name("experiment", name, EXPERIMENTS)
    return EXPERIMENTS[name]


def run_experiment(
    name: str,
    *,
    quick: bool = False,
    seed: int = 0,
    engine: str = "gpu",
    birds: int | None = None,
    replicas: int | None = None,
    params: Mapping[str, object] | None = None,
    progress: Callable[[float], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Result:
    """Run an experiment. It writes nothing and opens no window, so any thread may call it.

    Args:
        quick: smaller and fewer flocks, for a first look.
        birds, replicas: in a flock, and behind each error bar; by default the experiment's own numbers.
        params: parameter values by dotted name, other than those that the experiment varies.
        progress: is told the share done, from 0 to 1, several times a second.
        cancelled: is asked as often, such as a `threading.Event`'s `is_set`; True raises `Cancelled`.
    """
    experiment = find_experiment(name)
    values = dotted_values({} if params is None else params)
    if clash := values.keys() & set(experiment.varies):
        raise InputError(f"the {name} experiment sets {min(clash)} itself")
    lab = Lab(
        bool(quick),
        whole_number("seed", seed, 0, MAX_SEED),
        engine,
        values,
        None if birds is None else whole_number("birds", birds, _LEAST_BIRDS, MAX_BIRDS),
        None if replicas is None else whole_number("replicas", replicas, 1, _MOST_REPLICAS),
        progress,
        cancelled,
    )
    findings = experiment.run(lab)
    if progress:
        progress(1.0)
    return Result(name, experiment, findings, lab)
