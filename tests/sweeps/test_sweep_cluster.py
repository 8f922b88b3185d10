"""Sweeps on a real Dask cluster: a scheduler and two worker processes, all on loopback."""

import contextlib
import importlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import dask
import distributed
import numpy as np
import pandas as pd
import psutil
import pytest
from commands import NO_ADAPTER, environment, murmur

import murmur_gpu as mg
from murmur_gpu.sweeps import sweep

ROOT = Path(__file__).parents[2]
LOOPBACK = "127.0.0.1"


class Cluster:
    def __init__(self, client, folder):
        self.client, self.address = client, client.scheduler.address
        self.workers, self._folder = [], folder

    def start(self, *options, env=None):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, "--host", LOOPBACK]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
        env = environment({"PYTHONPATH": str(ROOT)} | (env or {}))
        self.workers.append(subprocess.Popen([*command, *options], cwd=self._folder, env=env))
        return self.workers[-1]

    def fill(self):
        while sum(worker.poll() is None for worker in self.workers) < 2:
            self.start()
        self.client.wait_for_workers(2, timeout=120)

    @contextlib.contextmanager
    def with_third(self, *options, env=None):
        worker = self.start("--name", "odd-one", *options, env=env)
        try:
            self.client.wait_for_workers(3, timeout=120)
            yield
        finally:
            worker.kill()
            worker.wait()
            while len(self.client.nthreads()) > 2:
                time.sleep(0.05)

    @contextlib.contextmanager
    def with_one_patched(self, name, value):
        """One worker with something else for a name in murmur's worker module. Gives its address."""

        def swap(new):
            from murmur_gpu.sweeps import worker

            vars(worker).setdefault("kept", {}).setdefault(name, getattr(worker, name))
            setattr(worker, name, new or worker.kept[name])

        address = min(self.client.nthreads())
        self.client.run(swap, value, workers=[address])
        try:
            yield address
        finally:
            self.client.run(swap, None, workers=[address])


def empty_cluster():
    quiet = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    return distributed.LocalCluster(
        n_workers=0, host=LOOPBACK, dashboard_address=None, scheduler_kwargs=quiet
    )


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with (
        empty_cluster() as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        cluster = Cluster(client, tmp_path_factory.mktemp("workers"))
        try:
            yield cluster
        finally:
            for worker in cluster.workers:
                worker.kill()
                worker.wait()


@pytest.fixture
def cluster(running):
    running.fill()
    return running


def assert_same(table, other):
    pd.testing.assert_frame_equal(table, other, check_exact=True)


def test_the_command_writes_the_same_table_from_a_machine_with_no_adapter(cluster, tmp_path):
    scene = ROOT / "examples" / "personal_space.toml"
    sweep(scene, {"foresight.weight": [0, 4], "birds": [20, 30]}, steps=20, out=tmp_path / "here")
    cluster.client.write_scheduler_file(tmp_path / "scheduler.json")
    arguments = ["--vary", "foresight.weight=0,4", "--vary", "birds=20,30", "--steps", 20]
    arguments += ["--out", tmp_path / "there", "--scheduler", tmp_path / "scheduler.json"]
    done = murmur("sweep", scene, *arguments, env=NO_ADAPTER)
    assert done.returncode == 0, done.stderr
    for name in ("sweep.csv", "sweep.json"):
        assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()
    processes = [psutil.Process(), *(psutil.Process(it.pid) for it in cluster.workers if it.poll() is None)]
    assert {link.laddr.ip for process in processes for link in process.net_connections()} == {LOOPBACK}


def test_workers_need_none_of_a_rules_files(cluster, tmp_path, monkeypatch, engine):
    home = shutil.copytree(ROOT / "examples", tmp_path / "home")
    (home / "personal_space.py").rename(home / f"rule_for_{engine}.py")
    monkeypatch.syspath_prepend(home)
    rule = importlib.import_module(f"rule_for_{engine}").PersonalSpace()
    options = {
        "vary": {"foresight.weight": [0, 8]},
        "rules": [rule],
        "birds": 20,
        "steps": 10,
        "engine": engine,
    }
    here = sweep("swarm", **options)
    there = sweep("swarm", **options, scheduler=cluster.client, progress=lambda *_: shutil.rmtree(home, True))
    assert_same(there, here)
    assert here["speed"].nunique() == 8


OWN_MEASURES = """
from murmur_gpu.rules import measure

def top(flock):
    return flock.positions[:, 2].max()

@measure(unit="m")
def height(flock):
    return top(flock) - flock.centre[2]

@measure
def broken(flock):
    return 1 / 0
"""


def test_workers_need_no_file_of_your_own_measure(cluster, tmp_path, monkeypatch):
    (tmp_path / "measures_for_workers.py").write_text(OWN_MEASURES, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    own = importlib.import_module("measures_for_workers")
    options = {"vary": {"neighbours.k": [3, 7]}, "birds": 20, "steps": 10, "measures": ["speed", own.height]}
    here = sweep(**options)
    assert_same(sweep(**options, scheduler=cluster.client), here)
    assert here["height"].nunique() == 8
    with pytest.raises(mg.InputError, match="the measure broken raised ZeroDivisionError"):
        sweep(**options | {"measures": own.broken}, scheduler=cluster.client)


def test_a_workers_error_comes_back_as_it_is(cluster):
    with pytest.raises(mg.InputError, match="birds must be at most"):
        sweep("vicsek", {"birds": [2**28]}, repeats=1, scheduler=cluster.address)


SMALL = {"vary": {"noise.strength": "0:3:4"}, "birds": 10, "steps": 10}


def assert_finishes(cluster, caplog, warning):
    """At the first batch it waits for the warning, which a quick sweep could otherwise outrun."""

    def linger(finished, total):
        if 0 < finished < total and not re.search(warning, caplog.text):
            time.sleep(0.5)

    assert_same(
        sweep("vicsek", **SMALL, batch=1, scheduler=cluster.client, progress=linger), sweep("vicsek", **SMALL)
    )
    assert re.search(warning, caplog.text), caplog.text


def test_a_worker_with_no_adapter_is_named_and_left_out(cluster, caplog):
    with cluster.with_third(env=NO_ADAPTER):
        assert_finishes(cluster, caplog, r"worker odd-one \(tcp://127.* is left out: .*adapter")


def test_a_worker_on_another_commit_is_named_and_left_out(cluster, caplog, tmp_path):
    for folder in ("murmur_gpu", "wgsl"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    rule = tmp_path / "wgsl" / "physics" / "motion" / "instant_turn.wgsl"
    rule.write_text(rule.read_text().replace("p.speed", "(2.0 * p.speed)"))
    with cluster.with_third(env={"PYTHONPATH": str(tmp_path)}):
        assert_finishes(cluster, caplog, r"odd-one .* is left out: it has murmur .*source")


def test_a_worker_that_dask_pauses_is_named_and_passed_over(cluster, caplog):
    with cluster.with_third("--memory-limit", "10MB"):
        assert_finishes(cluster, caplog, r"odd-one .* is stalled: .* --memory-limit 0")


def test_a_worker_that_fails_in_flight_is_named_and_left_out(cluster, caplog):
    def fail(batch):
        raise RuntimeError("the GPU fell off the bus")

    with cluster.with_one_patched("fly", fail) as address:
        assert_finishes(cluster, caplog, f"{address} is left out: the GPU fell")


def test_the_batch_of_a_hung_worker_is_flown_by_another(cluster, caplog, monkeypatch, tmp_path):
    def hang(batch, flag=tmp_path / "hung"):
        flag.touch()
        while flag.exists():
            time.sleep(0.05)

    monkeypatch.setattr("murmur_gpu.sweeps.dispatch._LEAST_OVERDUE", 1.0)
    monkeypatch.setattr("murmur_gpu.sweeps.dispatch._OVERDUE", 1)
    with cluster.with_one_patched("fly", hang) as address:
        try:
            assert_finishes(cluster, caplog, f"{address} is slow or hung")
        finally:
            (tmp_path / "hung").unlink(missing_ok=True)


def test_each_worker_gets_batches_that_suit_it(cluster):
    sizes, options = [], SMALL | {"repeats": 40}
    with cluster.with_one_patched("birds_a_batch", lambda engine: 30):
        sweep("vicsek", **options, scheduler=cluster.client, progress=lambda done, _: sizes.append(done))
    batches = np.diff(sizes)
    assert np.isin(batches, [2, 3]).any() and 10 < batches.max() <= 20


def test_a_sweep_gives_up_when_no_worker_can_fly(cluster, monkeypatch):
    monkeypatch.setattr("murmur_gpu.sweeps.worker.build", lambda: "0.0.0")
    with pytest.raises(mg.DeviceError, match=r"able to fly for 2 s\n  tcp://.* started with 0\.0\.0"):
        sweep("vicsek", **SMALL, scheduler=cluster.client, wait=2)
    with (
        empty_cluster() as empty,
        pytest.raises(mg.DeviceError, match=r"able to fly for 0\.1 s; the scheduler has none"),
    ):
        sweep("vicsek", **SMALL, scheduler=empty, wait=0.1)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{deaf.getsockname()[1]}"
        with pytest.raises(mg.InputError, match=f"cannot reach the scheduler {address}"):
            sweep("vicsek", {"birds": [5]}, scheduler=address, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_table_is_the_same_when_a_worker_is_killed_midway(cluster, tmp_path):
    options = {"vary": {"noise.strength": "0:5:6", "birds": [20, 40]}, "repeats": 2, "steps": 150}
    victim = next(worker for worker in cluster.workers if worker.poll() is None)
    workers = cluster.client.run(os.getpid)
    (address,) = [address for address, pid in workers.items() if pid == victim.pid]
    lost = []

    def kill_once(finished, total):
        if finished and not lost and (flying := cluster.client.processing()[address]):
            lost.extend(flying)
            victim.kill()
            victim.wait()

    there = sweep("vicsek", **options, batch=2, scheduler=cluster.address, progress=kill_once, out=tmp_path)
    assert lost and len(cluster.client.nthreads()) == 1
    assert_same(there, sweep("vicsek", **options))
