"""What measuring costs: live readings beside stepping, `analyse`, and the starling experiments."""

import statistics
import tracemalloc

import murmur_gpu as mg
from bench.targets import target
from murmur_gpu.bench.timing import seconds_for
from murmur_gpu.engines.readings import LIVE
from murmur_gpu.experiments.registry import OF_STARLINGS, run_experiment

_EVERY = 10  # steps from one reading to the next
_SETS = {
    "live set": ("polarisation", "thickness_ratio", "density", "neighbour_count", "correlation_length"),
    "viewer's set": LIVE,  # with the nearest distance and the speed histogram
}


def live_rows(birds, samples):
    """Stepping alone and stepping with readings take turns, so that they see the same flock."""
    sim = mg.Simulation(birds=birds)
    reader = mg.LiveReader(sim)

    def fly(names, rounds):
        for _ in range(rounds):
            sim.step(_EVERY)
            if names:
                reader.request(names)
            if reading := reader.poll():
                _ = [getattr(reading, name) for name in names]
        sim.wait()
        reader.poll(wait=True)

    fly(LIVE, 2)  # compiles
    rounds = max(1, min(round(0.15 / seconds_for(lambda: fly((), 1))), 100))
    turns = [(), *_SETS.values()]
    seconds = [[seconds_for(lambda it=it: fly(it, rounds)) for it in turns] for _ in range(samples)]
    alone, *measured = (statistics.median(column) for column in zip(*seconds, strict=True))
    rows = [
        {"name": f"{name} every tenth step, {birds:,} birds", "added_percent": 100 * (taken / alone - 1)}
        for name, taken in zip(_SETS, measured, strict=True)
    ]
    return [row | {"target": target("added_percent", row, at_most=10)} for row in rows]


def analysis_row(birds):
    sim = mg.Simulation(birds=birds)
    sim.step(60)
    state = sim.snapshot()

    def analyse():
        return mg.analyse(state.positions, state.velocities).as_dict()

    mg.analyse(state.positions[:50], state.velocities[:50]).as_dict()  # imports SciPy
    seconds = seconds_for(analyse)
    tracemalloc.start()
    analyse()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    row = {
        "name": f"analyse, every measure, {birds:,} birds",
        "seconds": seconds,
        "peak_megabytes": peak / 1e6,
    }
    return row | {"target": target("seconds", row, at_most=2)}


def experiment_row(name):
    row = {
        "name": f"experiment {name} --quick",
        "seconds": seconds_for(lambda: run_experiment(name, quick=True).figure()),
    }
    return row | {"target": target("seconds", row, at_most=30)}


def measure(quick):
    yield from live_rows(24_000, 13 if quick else 39)
    yield analysis_row(24_000)
    if not quick:
        yield from live_rows(240_000, 5)
        yield from map(experiment_row, OF_STARLINGS)
