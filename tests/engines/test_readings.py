"""Measuring in flight: live readings, time series, and the labels that renderers colour by."""

import copy
import signal
import time

import numpy as np
import pytest
from flocks import RULES, after, assert_same_bits, flock, shaped
from scipy.sparse.csgraph import connected_components

import murmur_gpu as mg
from murmur_gpu.engines import readings
from murmur_gpu.gpu.runtime.queue import Queue
from murmur_gpu.measure.declaration import in_set


def polled(reader):
    while (reading := reader.poll()) is None:
        time.sleep(0.001)
    return reading


def test_a_live_reading_is_of_the_moment_it_was_requested(engine):
    sim = mg.Simulation(birds=350, engine=engine, params={"predator.mode": "hunt"})
    reader = mg.LiveReader(sim)
    assert reader.poll() is None and reader.latest is None
    for change in (lambda: None, lambda: sim.stretch(2), lambda: sim.set({"neighbours.rule": "metric"})):
        change()
        sim.step(2)
        expected = sim.measure()
        assert reader.request(clusters=True)
        sim.step(5)
        reading = polled(reader)
        assert reading is reader.latest and reading.step == expected.step
        for name in {*map(str, in_set("live")), "clusters", "centre"} - {"speed_histogram"}:
            np.testing.assert_array_equal(getattr(reading, name), getattr(expected, name), name)
        assert reading.speed_histogram.counts.sum() == 350
        assert reading.closest_approach > 4


def test_requests_do_not_pile_up_and_what_was_not_asked_for_is_refused():
    sim = mg.Simulation(birds=350)
    reader = mg.LiveReader(sim)
    assert [reader.request() for _ in range(3)] == [True, True, False]
    with pytest.raises(mg.InputError, match="clusters was not asked for"):
        _ = reader.poll(wait=True).clusters
    with pytest.raises(mg.InputError, match="did you mean 'polarisation'"):
        reader.request(["polarization"])


@pytest.mark.parametrize("replicas", [None, 2])
def test_a_series_equals_measuring_step_by_step(engine, replicas, monkeypatch):
    monkeypatch.setattr(readings, "_ROWS_A_PAGE", 3)
    sim, twin = (mg.Simulation(birds=150, engine=engine, replicas=replicas) for _ in range(2))
    columns = sim.series(23, every=5)
    assert columns["step"].tolist() == [0, 5, 10, 15, 20, 23]
    for row, step in enumerate(columns["step"]):
        twin.step(int(step) - twin.steps)
        for name, value in twin.measure().as_dict().items():
            np.testing.assert_array_equal(columns[name][row], value, name)
    assert_same_bits(after(sim, 1), after(twin, 1))


def test_a_series_makes_no_blocking_read(device, monkeypatch):
    sim = mg.Simulation(birds=150)
    monkeypatch.setattr(type(device.queue), "read_buffer", None)
    assert len(sim.series(40, every=2)["diameter"]) == 21


@pytest.mark.parametrize("rule", RULES)
def test_labels_for_colouring(device, rule):
    sim = flock(shaped("clumped", 500, 3), params={"neighbours.rule": rule})
    buffers = set()
    for _ in range(2):
        sim.step(20)
        labels = sim.gpu.labels
        counts, clusters = labels.neighbour_counts(), labels.clusters()
        buffers |= {id(counts), id(clusters)}
        graph = sim.neighbours()
        np.testing.assert_array_equal(
            np.frombuffer(device.queue.read_buffer(counts), np.uint32), graph.sum(1)
        )
        parts = connected_components(graph, directed=False)[1]
        lowest = np.unique(parts, return_index=True)[1][parts]
        np.testing.assert_array_equal(np.frombuffer(device.queue.read_buffer(clusters), np.uint32), lowest)
    assert len(buffers) == 2


def test_the_nearest_distance_stays_right_as_birds_lose_and_regain_sight():
    sim = mg.Simulation(birds=300, replicas=2)
    reader = mg.LiveReader(sim)
    for sight in (30, 0.6, 30):
        sim.set([{}, {"neighbours.max_distance": sight}])
        state = after(sim, 5)
        reader.request()
        expected = mg.analyse(state.positions).nearest_distance
        np.testing.assert_allclose(reader.poll(wait=True).nearest_distance, expected, rtol=1e-5)


def test_an_interrupted_wait_loses_no_reading_and_mislabels_none(monkeypatch):
    sim = mg.Simulation(birds=100)
    reader = mg.LiveReader(sim)
    for _ in range(4):
        sim.step(3)
        assert reader.request(["polarisation"])
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Queue, "wait", lambda *_: signal.default_int_handler(signal.SIGINT, None))
            reader.poll(wait=True)
        reading = reader.poll(wait=True)
        assert (reading.step, reading.polarisation) == (sim.steps, sim.measure().polarisation)


def test_a_reader_says_what_to_copy_in_its_place(engine):
    with pytest.raises(TypeError, match="do that to its Simulation, and make a new LiveReader"):
        copy.deepcopy(mg.LiveReader(mg.Simulation(birds=10, engine=engine)))
