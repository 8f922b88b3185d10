"""The entries by name, and flying them."""

from collections.abc import Callable
from functools import partial

from murmur_gpu.core.params import whole_number
from murmur_gpu.errors import unknown_name
from murmur_gpu.experiments.lab import Lab
from murmur_gpu.gallery import (
    active_brownian,
    couzin_hysteresis,
    couzin_leaders,
    couzin_states,
    cucker_smale,
    dorsogna,
    nonreciprocal,
    speed_sorting,
    swarmalator,
    vicsek,
    vicsek_vectorial,
)
from murmur_gpu.gallery.entry import Entry
from murmur_gpu.gallery.result import GalleryResult, Outcome
from murmur_gpu.models.scene import MAX_SEED

ENTRIES = {
    "vicsek": vicsek.ENTRY,
    "vicsek-vectorial": vicsek_vectorial.ENTRY,
    "couzin-states": couzin_states.ENTRY,
    "couzin-hysteresis": couzin_hysteresis.ENTRY,
    "speed-sorting": speed_sorting.ENTRY,
    "couzin-leaders": couzin_leaders.ENTRY,
    "dorsogna": dorsogna.ENTRY,
    "swarmalator": swarmalator.ENTRY,
    "cucker-smale": cucker_smale.ENTRY,
    "nonreciprocal": nonreciprocal.ENTRY,
    "active-brownian": active_brownian.ENTRY,
}


def find_entries(name: str | None) -> dict[str, Entry]:
    if name is None:
        return ENTRIES
    if not isinstance(name, str) or name not in ENTRIES:
        raise unknown_name("gallery entry", name, ENTRIES)
    return {name: ENTRIES[name]}


def run_gallery(
    name: str | None = None,
    *,
    quick: bool = False,
    seed: int = 0,
    engine: str = "gpu",
    progress: Callable[[str, float], None] | None = None,
) -> GalleryResult:
    """Fly one entry, or all. It writes nothing.

    Args:
        quick: fewer seeds, shorter flights or smaller flocks, as each entry says.
        progress: is told an entry's name and its share done, several times a second.
    """
    entries, seed = find_entries(name), whole_number("seed", seed, 0, MAX_SEED)
    outcomes = {}
    for each, entry in entries.items():
        lab = Lab(bool(quick), seed, engine, progress=progress and partial(progress, each))
        flights = entry.flights(lab.quick)
        lab.plan(sum(it.bird_seconds for it in flights.values()))
        outcomes[each] = Outcome(entry, {key: it.fly(lab) for key, it in flights.items()}, lab)
        if progress:
            progress(each, 1.0)
    return GalleryResult(outcomes)
