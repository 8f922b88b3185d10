"""Comparing a piece's numpy form with its WGSL."""

from dataclasses import make_dataclass, replace

import numpy as np

from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError
from murmur_gpu.io.scene_file import SceneLike, find_scene
from murmur_gpu.models.model import Model
from murmur_gpu.models.own_pieces import listed_pieces
from murmur_gpu.physics.contract import Behaviour, Motion, Start
from murmur_gpu.physics.motion.clamped_euler import ClampedEuler
from murmur_gpu.physics.predators.hawk import Hawk
from murmur_gpu.physics.starts.cloud import Cloud
from murmur_gpu.simulation import Simulation

_BIRDS = 200
_STEPS = 3  # more than one, so that a rule which reads the clock or a bird's spin is tried too
_ROUNDING = 2e-6  # of the largest speed, coordinate or value of a field: a few f32 steps

_Outcome = dict[str, Array]  # by name, a row for each bird


def check_twin(piece: Behaviour, scene: SceneLike = "school", tolerance: float = 1e-3) -> float:
    """Raise AssertionError unless the numpy form of a rule, motion law or start does what its WGSL does.

    A rule or a law acts on a disordered flock with scattered fields for three steps, in 2D and in 3D. The
    scene gives the space, neighbours, fields and groups, but no other rule and no speed limits. Returns the
    largest difference, as a share of the piece's largest effect; `tolerance` bounds that share, beyond f32
    rounding.
    """
    (piece,) = listed_pieces([piece])
    shares: list[float] = []
    if isinstance(piece, Start) and not getattr(piece, "wgsl", ""):
        raise InputError("this start has no WGSL to compare; both engines use its numpy form")
    found = find_scene(scene).model
    speed = (piece if isinstance(piece, Motion) else found.motion).cruising_speed or 1.0
    for dim in (2, 3):
        bare, effects = _bare(found.with_values({"space.dim": dim}), piece), {}
        plain, ours, theirs, alike = (
            _placed(piece, bare) if isinstance(piece, Start) else _flown(piece, bare, speed)
        )
        for name, wgsl in ours.items():
            without, twin = plain[name], theirs[name]
            effect = max(np.abs(wgsl - without).max(), np.abs(twin - without).max())
            rounding = _ROUNDING * np.abs(twin).max()
            errors = np.where(alike, np.abs(wgsl - twin).reshape(_BIRDS, -1).max(axis=1), 0.0)
            if not errors.max() <= tolerance * effect + rounding:
                bird = int(errors.argmax())
                raise AssertionError(
                    f"the two forms of {piece.section} differ in {dim}D: WGSL changes bird {bird}'s {name} "
                    f"by {(wgsl - without)[bird]}, and numpy by {(twin - without)[bird]}"
                )
            if effect > 10 * rounding:
                effects[name] = float(errors.max() / effect)
        # A change of velocity stands far above the rounding, and what it does to the position may not.
        shares += [it for name, it in effects.items() if name != "position" or "velocity" not in effects]
    if not shares:
        raise AssertionError(
            f"{piece.section} has too little effect here to compare; raise its weight or use another scene"
        )
    return max(shares)


def _bare(model: Model, piece: Behaviour) -> Model:
    """With the model's fields and the piece's, groups of equal size, and nothing that steers."""
    fields = {**model.fields, **Model((), ClampedEuler()).with_pieces([piece]).fields}
    holder = make_dataclass("Holder", [], bases=(Hawk,), namespace={"fields": fields}, frozen=True)
    cloud = model.start if type(model.start) is Cloud else Cloud()
    bare = Model(
        (),
        ClampedEuler(0, 1e6),
        holder(),
        model.neighbours,
        model.space,
        replace(cloud, order=0),
        model.clock,
    )
    return bare.with_groups({group.name: {"share": 1 / (len(model.groups) + 1)} for group in model.groups})


def _outcome(flock: Simulation) -> _Outcome:
    now = flock.snapshot()
    fields = {f"field {name}": values for name, values in now.fields.items()}
    return {
        "velocity": now.velocities,
        "position": now.positions,
        "heading": flock.state().headings[0],
    } | fields


def _placed(start: Start, bare: Model) -> tuple[_Outcome, _Outcome, _Outcome, Array]:
    """Nothing, and the flock as the start's WGSL and its twin begin it."""
    model = replace(bare, motion=ClampedEuler(), start=start)
    ours, theirs = (_outcome(Simulation(model, birds=_BIRDS, engine=it)) for it in ("gpu", "numpy"))
    return {name: np.zeros_like(values) for name, values in ours.items()}, ours, theirs, np.ones(_BIRDS, bool)


def _flown(piece: Behaviour, bare: Model, speed: float) -> tuple[_Outcome, _Outcome, _Outcome, Array]:
    """The flock a few steps on: without the piece, by its WGSL and by its twin.

    Last comes whether each bird has the same neighbours on both engines, which rounding can prevent.
    """
    start = Simulation(replace(bare, motion=ClampedEuler(speed, speed)), birds=_BIRDS).snapshot()
    # A hawk in the flock's midst gives `alarm` a range of values, and `revise` or `fly` some steering.
    middle, reach = start.positions.mean(axis=0), float(np.ptp(start.positions)) / 2
    hawk = {"mode": "placed", "position": middle, "alarm_radius": min(reach, 1000), "weight": 1}
    velocities = start.velocities * np.linspace(0.7, 1.3, _BIRDS)[:, None]
    rng = np.random.default_rng(0)
    fields = {name: (it + rng.random(it.shape)).astype(np.float32) for name, it in start.fields.items()}
    outcomes, links = [], []
    for engine, pieces in (("numpy", []), ("gpu", [piece]), ("numpy", [piece])):
        model = bare.with_values({"predator": hawk}).with_pieces(pieces)
        each = Simulation(
            model, positions=start.positions, velocities=velocities, fields=fields, engine=engine
        )
        seen = []
        for _ in range(_STEPS):
            seen.append(each.neighbours().toarray())
            each.step()
        links.append(np.hstack(seen))
        outcomes.append(_outcome(each))
    return outcomes[0], outcomes[1], outcomes[2], (links[1] == links[2]).all(axis=1)
