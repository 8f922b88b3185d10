"""Comparing a rule's numpy form with its WGSL."""

import os
from dataclasses import replace

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.io.scene_file import find_scene
from murmur_gpu.models.scene import Scene
from murmur_gpu.physics.contract import Rule
from murmur_gpu.physics.motion.clamped_euler import ClampedEuler
from murmur_gpu.physics.predators.hawk import Hawk
from murmur_gpu.simulation import Simulation

_BIRDS = 200
_STEPS = 3  # more than one, so that a rule which reads the clock or a bird's spin is tried too
_ROUNDING = 2e-6  # of the largest speed or coordinate: a few f32 steps


def check_twin(
    rule: Rule, scene: str | os.PathLike[str] | Scene = "school", tolerance: float = 1e-3
) -> float:
    """Raise AssertionError unless the rule's numpy form does what its WGSL does, in 2D and in 3D.

    The rule steers a disordered flock for three steps, in the scene's space and with its neighbours, but
    without its other rules or speed limits. Returns the largest difference, as a share of the rule's largest
    effect; `tolerance` bounds that share, beyond f32 rounding.
    """
    found = find_scene(scene)
    shares = []
    for dim in (2, 3):
        flock = Simulation(found, birds=_BIRDS, engine="gpu", params={"space.dim": dim, "start.order": 0})
        plain, ours, theirs, alike = _outcomes(rule, flock)
        for name, without, wgsl, twin in zip(("velocity", "position"), plain, ours, theirs, strict=True):
            effect = max(np.abs(wgsl - without).max(), np.abs(twin - without).max())
            rounding = _ROUNDING * np.abs(twin).max()
            errors = np.where(alike, np.abs(wgsl - twin).max(axis=1), 0.0)
            if not errors.max() <= tolerance * effect + rounding:
                bird = int(errors.argmax())
                raise AssertionError(
                    f"the two forms of {rule.section} differ in {dim}D: WGSL changes bird {bird}'s {name} by "
                    f"{(wgsl - without)[bird]}, and numpy by {(twin - without)[bird]}"
                )
            if effect > 10 * rounding:
                shares.append(float(errors.max() / effect))
                break
    if not shares:
        raise AssertionError(
            f"{rule.section} has too little effect here to compare; raise its weight or use another scene"
        )
    return max(shares)


def _outcomes(rule: Rule, flock: Simulation) -> tuple[Array, Array, Array, Array]:
    """Velocities and positions a few steps on: without the rule, by its WGSL and by its twin.

    Last comes whether each bird has the same neighbours on both engines, which rounding can prevent.
    """
    start = flock.snapshot()
    # A hawk in the flock's midst gives `alarm` a range of values, and `revise` something to work on.
    middle, reach = start.positions.mean(axis=0), float(np.ptp(start.positions)) / 2
    hawk = Hawk(mode="placed", position=tuple(middle), alarm_radius=min(reach, 1000), weight=1)
    bare = replace(flock.models[0], rules=(), own_code=(), motion=ClampedEuler(0, 1e6), predator=hawk)
    velocities = start.velocities * np.linspace(0.7, 1.3, _BIRDS)[:, None]
    outcomes, links = [], []
    for engine, rules in (("numpy", []), ("gpu", [rule]), ("numpy", [rule])):
        scene = Scene(flock.preset, bare, _BIRDS)
        each = Simulation(scene, positions=start.positions, velocities=velocities, engine=engine, rules=rules)
        seen = []
        for _ in range(_STEPS):
            seen.append(each.neighbours().toarray())
            each.step()
        links.append(np.hstack(seen))
        end = each.snapshot()
        outcomes.append(np.stack([end.velocities, end.positions]))
    return outcomes[0], outcomes[1], outcomes[2], (links[1] == links[2]).all(axis=1)
