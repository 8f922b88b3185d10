"""Other libraries on the same birds, each checked to find the same neighbours.

A peer's module has `nearest(positions, k)`, `gather(positions, headings, radius, close)` or both. Each moves
its inputs to its own device and returns two functions: one does the work from scratch and waits for it, and
one gives the result as numpy.

`nearest` finds each bird's k nearest, itself included. A peer that can use a warm start has
`nearest_from(ranges, positions, k)` instead, and gets what murmur has: each bird's k-th distance a step ago.

`gather` counts each bird's neighbours within `radius`
and takes the starling's three sums over them. That is less than murmur's step, which also moves the birds.
"""

import importlib
from functools import partial

import numpy as np

import murmur_gpu as mg
from bench.targets import target
from murmur_gpu.bench.flocks import IN_FORMATION, cube, relaxed, restarted
from murmur_gpu.bench.results import reason
from murmur_gpu.bench.submission import search
from murmur_gpu.bench.timing import call_milliseconds, step_milliseconds
from murmur_gpu.gpu.runtime.device import is_software, shared_device

PEERS = {
    "SciPy KD-tree": "scipy_tree",
    "pykdtree": "pykdtree_tree",
    "numba grid": "numba_grid",
    "Warp HashGrid": "warp_grid",
    "CuPy KD-tree": "cupy_tree",
    "jz-tree": "jz_tree",
}
_K = 7
_RADIUS = 2.0
_MOST_DISAGREEING = 1e-4  # share of birds; near-ties round differently in each library


def measure(quick, only=None):
    """`only` names one peer's module."""
    software = is_software(shared_device())
    peers = {}
    for name, module in PEERS.items():
        if only in (None, module):
            try:
                peers[name] = importlib.import_module(f"{__name__}.{module}")
            except Exception as error:
                yield _skipped(name, error)
    searchers, gatherers = (
        {name: peer for name, peer in peers.items() if jobs & vars(peer).keys()}
        for jobs in ({"nearest", "nearest_from"}, {"gather"})
    )
    for birds in (24_000, 240_000 if software else 1_000_000):
        if searchers or not only:
            yield from _nearest_rows(searchers, birds, software)
        if gatherers or not only:
            yield from _gather_rows(gatherers, birds, software)
    if not only:
        yield _mesa_row()


def _skipped(name, error):
    """A peer may raise anything at any time: CuPy imports with no driver, and fails at its first array."""
    absent = isinstance(error, ModuleNotFoundError) and error.name
    return {"name": name, "skipped": f"{absent} is not installed" if absent else reason(error)}


def _nearest_rows(peers, birds, software):
    state = relaxed(birds)
    simulation = restarted(state.positions, state.velocities, {"neighbours.max_distance": 1e4})
    earlier, others = simulation.snapshot().positions, simulation.neighbours().indices.reshape(-1, _K)
    ranges = np.linalg.norm(earlier[others] - earlier[:, None], axis=2).max(axis=1).astype(np.float32)
    simulation.step()
    expected = np.sort(simulation.neighbours().indices.reshape(-1, _K), axis=1)
    positions = simulation.snapshot().positions
    ours = call_milliseconds(partial(search, simulation))
    yield {"name": f"k = 7 search, {birds:,}: murmur", "ms": ours}
    centred = (positions - positions.mean(axis=0)).astype(np.float32)
    for name, peer in peers.items():
        nearest = partial(peer.nearest_from, ranges) if hasattr(peer, "nearest_from") else peer.nearest
        row = _peer_row(
            f"k = 7 search, {birds:,}: {name}",
            partial(nearest, centred, _K + 1),
            ours,
            lambda found: _agrees((np.sort(found[:, 1:], axis=1) != expected).any(axis=1)),
        )
        if "ms" in row and (name == "pykdtree" or not software):
            row["target"] = target("murmur_times_faster", row, at_least=2)
        elif "ms" in row and name == "numba grid":
            row["target"] = target("murmur_times_faster", row, at_least=0.4)
        yield row


def _gather_rows(peers, birds, software):
    simulation = cube(birds, {"neighbours.rule": "metric", "neighbours.radius": _RADIUS})
    state, expected = simulation.snapshot(), np.diff(simulation.neighbours().indptr)
    ours = {
        "name": f"metric step, {birds:,}: murmur",
        "ms": call_milliseconds(lambda: (simulation.step(), simulation.wait())),
    }
    yield ours | ({"target": target("ms", ours, at_most=1.0)} if birds == 1_000_000 else {})
    arrays = [
        array.astype(np.float32)
        for array in (state.positions - state.positions.min(axis=0), state.velocities / 12)
    ]
    for name, peer in peers.items():
        row = _peer_row(
            f"metric sums, {birds:,}: {name}",
            partial(peer.gather, *arrays, _RADIUS, simulation.params["separation.radius"]),
            ours["ms"],
            lambda counts: _agrees(counts != expected, allowed=1e-3),  # five times the links
        )
        if "ms" in row and name == "Warp HashGrid":
            row["device"] = peer.DEVICE
            row["target"] = target("murmur_times_faster", row, at_least=2)
        yield row


def _peer_row(name, prepare, ours, agrees):
    try:
        run, result = prepare()
        return _row(name, run, ours) | {"agrees": agrees(result())}
    except Exception as error:
        return _skipped(name, error)


def _row(name, run, ours):
    milliseconds = call_milliseconds(run)
    return {"name": name, "ms": milliseconds, "murmur_times_faster": milliseconds["median"] / ours["median"]}


def _agrees(differs, allowed=_MOST_DISAGREEING):
    return bool(differs.mean() <= allowed)


def _mesa_row():
    """For scale only: its boids are another model, in 2D, so the neighbours are not compared."""
    birds, edge = 2000, 2000**0.5
    try:
        from mesa.examples.basic.boid_flockers.model import BoidFlockers

        model = BoidFlockers(
            population_size=birds, width=edge, height=edge, speed=0.2, vision=_RADIUS, separation=1
        )
        model.step()
    except Exception as error:
        return _skipped("Mesa boids", error)
    params = {"space.dim": 2, "space.boundary": "periodic", "space.box": edge, "neighbours.rule": "metric"}
    simulation = mg.Simulation(birds=birds, params=IN_FORMATION | params | {"start.order": 1})
    simulation.step()  # compiles
    ours = step_milliseconds(simulation)
    return _row(f"2D metric step, {birds:,}: Mesa's boids example", model.step, ours)
