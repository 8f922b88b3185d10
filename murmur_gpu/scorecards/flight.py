"""Flying a batch of flocks by the protocol, for each one's raw quantities."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from murmur_gpu.errors import unknown_name
from murmur_gpu.io.scene_file import find_scene
from murmur_gpu.models.replicas import Replicas, Seeds
from murmur_gpu.models.scene import Scene
from murmur_gpu.scorecards.film import OBSERVERS, Film, Flock
from murmur_gpu.scorecards.protocol import CAMERA_INTERVAL, FULL, TURN_INTERVAL, Protocol, conditions, pace
from murmur_gpu.scorecards.turn import led_turns
from murmur_gpu.simulation import Simulation

QUANTITIES = (*OBSERVERS, "turn")

_TURN_COST = 0.5  # of the relaxing and the filming together, for the progress bar
_OBSERVING_COST = 0.3


def fly(
    scene: str | os.PathLike[str] | Scene,
    birds: int,
    replicas: Replicas = 1,
    *,
    seed: Seeds = 0,
    quantities: Collection[str] = QUANTITIES,
    params: Mapping[str, object] | None = None,
    protocol: Protocol = FULL,
    engine: str = "gpu",
    progress: Callable[[float], None] = lambda share: None,
) -> list[Flock]:
    """Relax flocks of one size and film them. Returns a dictionary of raw values for each, for `judge`.

    Args:
        replicas, seed, params, engine: as for `Simulation`. A flock's values do not depend on its batch.
        quantities: which of `QUANTITIES` to compute.
        protocol: its durations and samples are used, and not its batches.
        progress: is told the share done, from 0 to 1.
    """
    if isinstance(quantities, str):
        quantities = [quantities]
    for name in quantities:
        if name not in QUANTITIES:
            raise unknown_name("quantity", name, QUANTITIES)
    found, changes = find_scene(scene), params or {}
    fixed = conditions(found, changes, *(replicas if isinstance(replicas, Sequence) else ()))
    simulation = Simulation(
        found, birds=birds, replicas=replicas, seed=seed, engine=engine, params={**changes, **fixed}
    )
    dt, whole = simulation.models[0].clock.dt, cost("turn" in quantities)
    step, stride = pace(found, dt, CAMERA_INTERVAL)
    simulation.set({"dt": step})
    interval = stride * step
    relaxing, filming = round(protocol.relax / interval), round(protocol.watch / interval) + 1
    frames = []
    for frame in range(relaxing + filming):
        simulation.step(stride)
        if frame >= relaxing:
            frames.append(simulation.snapshot().positions)
        progress(frame / (relaxing + filming) / whole)

    flocks: list[Flock] = []
    for replica, own_seed in enumerate(simulation.state().seeds.tolist()):
        film = Film(np.array([frame[replica] for frame in frames]), interval, protocol, own_seed)
        flocks.append({"birds": simulation.birds, "seed": own_seed, "dt": step})
        for name in filter(quantities.__contains__, OBSERVERS):
            flocks[-1] |= OBSERVERS[name](film)
        progress((1 + _OBSERVING_COST * len(flocks) / len(simulation.models)) / whole)

    if "turn" in quantities:
        step, stride = pace(found, dt, TURN_INTERVAL)
        simulation.set({"dt": step})
        turns = led_turns(
            simulation, stride, protocol, lambda share: progress(1 - (1 - share) * _TURN_COST / whole)
        )
        for flock, turn in zip(flocks, turns, strict=True):
            flock |= turn | {"turn_dt": step}
    return flocks


def cost(turned: bool) -> float:
    """Roughly how long a bird takes, with its relaxing and filming as 1."""
    return 1 + _OBSERVING_COST + turned * _TURN_COST
