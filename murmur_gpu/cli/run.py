"""`murmur run`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from murmur_gpu.cli import options, track_options
from murmur_gpu.cli.report import print_flock, progress_bar, say
from murmur_gpu.cli.run_outputs import Outputs
from murmur_gpu.errors import InputError, NoAdapterError

if TYPE_CHECKING:
    from murmur_gpu.simulation import Simulation
    from murmur_gpu.tracks import Tracks

_UPDATE_SECONDS = 0.1


@track_options.reads_tracks
def run(
    scene: options.SceneArgument = "starling",
    steps: Annotated[int, typer.Option(min=0, help="How many steps to take.")] = 600,
    birds: options.Birds = None,
    seed: options.Seed = None,
    engine: options.EngineName = None,
    settings: options.Settings = None,
    ramps: options.Ramps = None,
    out: Annotated[
        Path | None, typer.Option(help="Record the trajectories (.h5, .nc, .gsd, .csv or .parquet).")
    ] = None,
    measures: Annotated[Path | None, typer.Option(help="Write the measurements' time series (.csv).")] = None,
    every: Annotated[
        int, typer.Option(min=1, help="Steps between frames of --out and rows of --measures.")
    ] = 10,
    save: Annotated[
        Path | None, typer.Option(help="Write a checkpoint (.npz) on the way and at the end.")
    ] = None,
    checkpoint_every: Annotated[
        float, typer.Option(min=0, help="Seconds of the wall clock between checkpoints.")
    ] = 60.0,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the same command's stopped run.")] = False,
    force: options.Force = False,
    as_json: options.AsJson = False,
    frame: track_options.StartFrame = None,
    model: track_options.StartModel = None,
    reading: track_options.Reading = track_options.AS_WRITTEN,
) -> None:
    """Fly without a window and print the final measurements.

    SCENE may also be a checkpoint (.npz), which is carried on; a recording, whose run is repeated; or any
    tracks, to start from their --frame.
    """
    outputs = Outputs(scene, out, measures, save, every, checkpoint_every, resume)
    with outputs.claimed(force):
        if tracks := track_options.named_tracks(scene, reading, frame, model):
            with tracks:
                start = _from_tracks(tracks, frame, model, birds, seed, engine, settings)
        elif scene.lower().endswith(".npz"):
            if birds is not None or seed is not None:
                raise InputError("--birds and --seed cannot change a checkpoint")
            start = _loaded(scene, engine)
            start.set(options.parsed_settings(settings))
        else:
            start = options.open_simulation(scene, birds, seed, engine, settings)
        if knots := options.parsed_ramps(ramps):
            start.ramp(knots, steps)
        if start.ramping:
            start.ramping.check_apart(options.parsed_settings(settings), "set")
        simulation, end = start, start.steps + steps
        if resume and outputs.checkpoint and outputs.checkpoint.exists():
            saved = _same_run(start, outputs.checkpoint, end)
            if not (unbegun := outputs.unbegun):
                say(f"Resuming at step {saved.steps:,}.")
                simulation = saved
            elif save and saved.steps > start.steps:
                raise InputError(
                    f"cannot resume: {unbegun[0]} has not been begun, and flying again for it would take "
                    f"{save} back from step {saved.steps:,}; leave it out, or give --save another name"
                )
            else:
                say(f"Flying from the start, since {unbegun[0]} has not been begun.")
        with outputs.writing(start, simulation) as advance:
            fly(simulation, end - simulation.steps, step=advance)
    print_flock(simulation, as_json)


def fly(
    simulation: "Simulation",
    steps: int,
    seconds: float = float("inf"),
    step: Callable[[int], None] | None = None,
) -> None:
    """Take `steps` steps behind a progress bar, or as many as fit in `seconds` of the wall clock."""
    deadline = time.perf_counter() + seconds
    with progress_bar() as bar:
        task = bar.add_task("Flying", total=steps)
        chunk = 1
        while steps and (started := time.perf_counter()) < deadline:
            chunk = min(chunk, steps)
            (step or simulation.step)(chunk)
            bar.advance(task, chunk)
            steps -= chunk
            taken = time.perf_counter() - started
            if taken < _UPDATE_SECONDS:
                chunk *= 2
            elif taken > 4 * _UPDATE_SECONDS:  # a request to stop waits for the chunk's end
                chunk = max(chunk // 2, 1)
        simulation.wait()


def _same_run(start: "Simulation", checkpoint: Path, end: int) -> "Simulation":
    """The checkpoint, once it is known to be of the run that begins as `start` does."""
    from murmur_gpu.tracks.provenance import provenance_of
    from murmur_gpu.tracks.resuming import run_difference

    saved = _loaded(str(checkpoint), None)
    was, now = (provenance_of(each, 0, 1) for each in (saved, start))
    now["params"] = now.params_after(change for change, _ in start.cues if change.step < saved.steps)
    if was["ramp"] != now["ramp"]:
        raise InputError(f"cannot resume: {checkpoint} has another ramp; give the same --ramp and --steps")
    if ramp := start.ramping:
        now["params"] |= ramp.values(ramp.stage(saved.steps - 1))
    if difference := run_difference(was, now, [was["params"]]):
        raise InputError(f"cannot resume: {checkpoint} has {difference}")
    if (changed_at := saved.lineage.changed_at) not in (None, start.lineage.changed_at) and not start.cues:
        raise InputError(
            f"cannot resume: {checkpoint} was disturbed, or changed engine, at step {changed_at:,}"
        )
    if not start.steps <= saved.steps <= end:
        raise InputError(
            f"{checkpoint} is at step {saved.steps:,}, outside this run's {start.steps:,} to {end:,}"
        )
    saved.follow(start.cues)
    return saved


def _from_tracks(
    tracks: "Tracks",
    frame: int | None,
    model: str | None,
    birds: int | None,
    seed: int | None,
    engine: str | None,
    settings: list[str] | None,
) -> "Simulation":
    from murmur_gpu.io.history import RESUME
    from murmur_gpu.simulation import Simulation

    if frame is None and (model or not tracks.provenance):
        raise InputError(f"give --frame N to say which frame of {tracks.name} to start from")
    scene = track_options.scene_for(tracks, model or tracks.scene(frame or 0), birds, seed, settings)
    if frame is not None or not tracks.provenance:
        return tracks.simulation(frame or 0, scene, engine=options.chosen_engine(engine))
    engine = options.chosen_engine(engine or ("numpy" if tracks.provenance["engine"] == "numpy" else None))
    original = tracks.repeat(engine=engine)
    if scene == tracks.scene():
        return original
    if any(it.kind != RESUME or it.params or tracks.disturbed.any() for it in tracks.changes):
        raise InputError(
            f"{tracks.name} has a start of its own or later changes, so it is repeated only as it was; "
            "give --frame N to start from one of its frames with other values"
        )
    return Simulation(scene, engine=engine)


def _loaded(path: str, engine: str | None) -> "Simulation":
    from murmur_gpu.simulation import Simulation

    try:
        simulation = Simulation.load(path, engine=engine)
    except NoAdapterError:
        simulation = Simulation.load(path, engine=options.chosen_engine(engine))
    if simulation.replicas:
        raise InputError(
            f"{path} holds {simulation.replicas} replicas; resume it with Simulation.load in Python"
        )
    return simulation
