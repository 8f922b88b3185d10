"""Other libraries on the same birds, each checked to find the same neighbours.

A peer's module has `nearest(positions, k)`, `gather(positions, headings, radius, close)` or both. Each moves
its inputs to its own device and returns two functions: one does the work from scratch and waits for it, and
one gives the result as numpy.

`nearest` finds each bird's k nearest, itself included. `gather` counts each bird's neighbours within `radius`
and takes the starling's three sums over them. That is less than murmur's step, which also moves the birds.
"""

import importlib

import numpy as np

import murmur_gpu as mg
from bench.flocks import IN_FORMATION, cube, relaxed, restarted
from bench.timing import call_milliseconds, step_milliseconds, target
from murmur_gpu.gpu.device import is_software, shared_device
from murmur_gpu.gpu.kernel import submit

_PEERS = {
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


def measure(quick):
    software = is_software(shared_device())
    peers, rows = {}, []
    for name, module in _PEERS.items():
        try:
            peers[name] = importlib.import_module(f"{__name__}.{module}")
        except ImportError as error:
            rows.append({"name": name, "skipped": f"{error.name} is not installed"})
    for birds in (24_000, 240_000 if software else 1_000_000):
        rows += [*_nearest_rows(peers, birds, software), *_gather_rows(peers, birds, software)]
    return [*rows, _mesa_row()]


class _Search:
    """Sorting and searching alone, in the shape of something that steps."""

    def __init__(self, simulation):
        self._engine, self.wait = simulation.gpu, simulation.wait

    def step(self, steps):
        submit(self._engine.device, self._engine.resort_passes, steps)


def _nearest_rows(peers, birds, software):
    state = relaxed(birds)
    simulation = restarted(state.positions, state.velocities, {"neighbours.max_distance": 1e4})
    expected = np.sort(simulation.neighbours().indices.reshape(birds, _K), axis=1)
    positions = simulation.snapshot().positions
    ours = step_milliseconds(_Search(simulation))
    yield {"name": f"k = 7 search, {birds:,}: murmur", "ms": ours}
    for name, peer in peers.items():
        if hasattr(peer, "nearest"):
            run, result = peer.nearest((positions - positions.mean(axis=0)).astype(np.float32), _K + 1)
            row = _row(f"k = 7 search, {birds:,}: {name}", run, ours)
            row["agrees"] = _agrees((np.sort(result()[:, 1:], axis=1) != expected).any(axis=1))
            if name == "pykdtree" or not software:
                row["target"] = target("murmur_times_faster", row, at_least=1 if software else 2)
            yield row


def _gather_rows(peers, birds, software):
    simulation = cube(birds, {"neighbours.rule": "metric", "neighbours.radius": _RADIUS})
    state, expected = simulation.snapshot(), np.diff(simulation.neighbours().indptr)
    ours = {"name": f"metric step, {birds:,}: murmur", "ms": step_milliseconds(simulation)}
    yield ours | ({"target": target("ms", ours, at_most=1.0)} if birds == 1_000_000 else {})
    arrays = [
        array.astype(np.float32)
        for array in (state.positions - state.positions.min(axis=0), state.velocities / 12)
    ]
    for name, peer in peers.items():
        if hasattr(peer, "gather"):
            run, result = peer.gather(*arrays, _RADIUS, simulation.params["separation.radius"])
            row = _row(f"metric sums, {birds:,}: {name}", run, ours["ms"])
            row["agrees"] = _agrees(np.abs(result() - expected) > 0, allowed=1e-3)  # five times the links
            if name == "Warp HashGrid":
                row["device"] = peer.DEVICE
                row["target"] = target("murmur_times_faster", row, at_least=1 if software else 2)
            yield row


def _row(name, run, ours):
    milliseconds = call_milliseconds(run)
    return {"name": name, "ms": milliseconds, "murmur_times_faster": milliseconds["median"] / ours["median"]}


def _agrees(differs, allowed=_MOST_DISAGREEING):
    return bool(differs.mean() <= allowed)


def _mesa_row():
    """For scale only: its boids are another model, in 2D, so the neighbours are not compared."""
    try:
        from mesa.examples.basic.boid_flockers.model import BoidFlockers
    except ImportError as error:
        return {"name": "Mesa boids", "skipped": f"{error.name} is not installed"}
    birds, edge = 2000, 2000**0.5
    params = {"space.dim": 2, "space.boundary": "periodic", "space.box": edge, "neighbours.rule": "metric"}
    simulation = mg.Simulation(birds=birds, params=IN_FORMATION | params | {"start.order": 1})
    simulation.step()  # compiles
    ours = step_milliseconds(simulation)
    model = BoidFlockers(
        population_size=birds, width=edge, height=edge, speed=0.2, vision=_RADIUS, separation=1
    )
    return _row(f"2D metric step, {birds:,}: Mesa's boids example", model.step, ours)
