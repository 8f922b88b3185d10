"""The self-checks pass, and each of the boids' six fails when what it guards is broken."""

import json
from dataclasses import replace

import numpy as np
import pytest
from commands import murmur
from typer.testing import CliRunner

from murmur_gpu import checks, interventions
from murmur_gpu.cli.main import app
from murmur_gpu.gpu.runtime import shader
from murmur_gpu.gpu.step import codegen
from murmur_gpu.physics.neighbourhood import Neighbourhood
from murmur_gpu.physics.rules.linear_separation import LinearSeparation
from murmur_gpu.physics.rules.pillars import Pillars
from murmur_gpu.physics.rules.velocity_alignment import VelocityAlignment
from murmur_gpu.physics.rules.walls import Walls
from murmur_gpu.physics.vectors import unit


def failures(engine, names=None, progress=None):
    return [finding for finding in checks.run_checks(engine, names, progress) if not finding.passed]


def test_every_check_passes(engine):
    reports = []
    assert failures(engine, progress=lambda *report: reports.append(report)) == []
    total = 9 if engine == "gpu" else 8
    assert (reports[0], reports[-1], len(reports)) == ((0, total, "grid"), (total, total, ""), total + 1)


def break_wgsl(monkeypatch, stem, old, new):
    read = shader.read_source
    assert old in read(stem).text
    broken = replace(read(stem), text=read(stem).text.replace(old, new))
    for module in (shader, codegen):
        monkeypatch.setattr(module, "read_source", lambda name: broken if name == stem else read(name))


def break_method(monkeypatch, piece, name, change):
    method = getattr(piece, name)
    monkeypatch.setattr(piece, name, lambda *arguments: change(method(*arguments), arguments[-1]))


# The check, a word of the finding that must fail, and the fault in WGSL and in numpy.
FAULTS = {
    "a link is lost": (
        "grid",
        "brute force",
        ("physics/space/periodic", "abs(offset) > 0.5 * edges", "abs(offset) > edges"),
        (Neighbourhood, "links", lambda links, _: (links[0][1:], links[1][1:])),
    ),
    "separation is lopsided": (
        "momentum",
        "momentum",
        ("physics/rules/linear_separation", "other.direction *", "(other.direction + 0.001) *"),
        (LinearSeparation, "pair", lambda push, _: push + 1e-9 * np.abs(push)),
    ),
    "alignment is 1 % strong": (
        "alignment",
        "exp",
        ("physics/rules/velocity_alignment", "p.weight", "1.01 * p.weight"),
        (VelocityAlignment, "steer", lambda steering, _: 1.01 * steering),
    ),
    "pillars are hollow": (
        "obstacles",
        "pillar",
        ("physics/rules/pillars", "return kept;", "return pose;"),
        (Pillars, "confine", lambda _, pose: pose),
    ),
    "walls leak": (
        "obstacles",
        "box",
        ("physics/rules/walls", "Pose(inside,", "Pose(pose.position,"),
        (Walls, "confine", lambda _, pose: pose),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_rule_fails_its_check(engine, fault, monkeypatch):
    check, word, in_wgsl, in_numpy = FAULTS[fault]
    if engine == "gpu":
        break_wgsl(monkeypatch, *in_wgsl)
    else:
        break_method(monkeypatch, *in_numpy)
    assert any(word in finding.what for finding in failures(engine, [check]))


@pytest.mark.parametrize("check", ["random-2d", "random-3d"])
def test_biased_headings_fail_their_check(engine, check, monkeypatch):
    draw = interventions.random_headings
    monkeypatch.setattr(
        interventions, "random_headings", lambda *it: unit(draw(*it) + np.array([0.12, 0, 0]))
    )
    assert failures(engine, [check])


def test_the_command_reports_and_sets_its_status(monkeypatch):
    runner = CliRunner()
    done = runner.invoke(app, ["check", "grid", "--json"])
    result = json.loads(done.stdout)
    assert (done.exit_code, result["passed"]) == (0, True)
    assert result["checks"][0]["measured"] == result["checks"][0]["expected"] > 1000

    break_wgsl(monkeypatch, *FAULTS["a link is lost"][2])
    done = runner.invoke(app, ["check", "grid", "momentum"])
    assert done.exit_code == 1
    assert "FAIL" in done.stdout
    assert "1 of 2 checks passed" in done.stdout


def test_an_unknown_check():
    done = murmur("check", "gird", "--engine", "numpy")
    assert (done.returncode, done.stderr) == (
        2,
        "murmur: error: unknown check 'gird'; did you mean 'grid'?\n",
    )
