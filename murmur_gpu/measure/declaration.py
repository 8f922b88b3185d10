"""`@measure`: the one declaration from which a measurement's attribute, columns, label and docs follow."""

import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, get_args, overload

import numpy as np

from murmur_gpu.errors import InputError, unknown_name
from murmur_gpu.measure.undefined import Cause

# Groups of passes in gpu/measure/passes.py. "length" and "diameter" follow "axes", and "nearest" "gaps".
Stage = Literal["axes", "length", "diameter", "speeds", "gaps", "nearest", "clusters", "agitation"]
Set = Literal[
    "basic",  # `as_dict`, `murmur run`, a series, a row of tracks, and a sweep of "all"
    "series",  # a series has these too
    "hunt",  # and these, as has a sweep, if there is a predator
    "sweep",  # cheap enough for every sweep
    "live",  # a live reading; it needs `on_gpu`
    "panel",  # those of "live" that the window lists
    "structure",  # averaged over some frames of tracks
]
Form = Callable[[Any], Any]

EVERYWHERE: tuple[Set, ...] = ("basic", "sweep", "live", "panel")
MEASURES: dict[str, "Measure"] = {}  # the built-in ones
_USERS_OPTIONS = ("name", "unit", "label", "stacked", "is_cumulative")


@dataclass(eq=False, repr=False)
class Measure:
    name: str
    definition: Form  # of a `HostFlock`
    unit: str = ""
    label: str = ""
    sets: tuple[Set, ...] = ()  # where a built-in one appears unasked
    nan_when: tuple[Cause, ...] = ()  # the first that holds is the reason given
    is_number: bool = True
    is_cumulative: bool = False  # of the whole flight so far, so a sweep takes its last value
    curve: str = ""  # the fluctuation whose C(r) it reads
    group: str = ""  # the only birds that it measures
    stages: tuple[Stage, ...] | None = None  # set by `on_gpu`, as is `gpu`
    gpu: Form | None = None
    stacked: Form | None = None  # of a `FlockStack`, giving a value a frame

    @property
    def is_built_in(self) -> bool:
        return MEASURES.get(self.name) is self

    @property
    def help(self) -> str:
        return " ".join((self.definition.__doc__ or "").split())

    def evaluate(self, form: Form, flock: Any, shape: tuple[int, ...] = ()) -> Any:
        """What one of its forms gives. A user's is checked, and its infinities become NaN."""
        if self.is_built_in or self.group:
            return form(flock)
        try:
            value = np.asanyarray(given := form(_ReadOnly(flock)))
        except Exception as error:
            raise InputError(f"the measure {self} raised {type(error).__name__}: {error}") from error
        if value.shape != shape or value.dtype.kind not in "biuf":
            wanted = f"a number a frame, shape {shape}" if shape else "one real number"
            found = f"an array of {value.dtype}, shape {value.shape}" if value.shape else repr(given)
            raise InputError(f"the measure {self} must return {wanted}, not {found}")
        return np.ma.masked_invalid(value.astype(np.float64)).filled(np.nan)[()]

    def __call__(self, flock: Any) -> Any:
        """Its value in a `Measurement`, or in the flock that another definition was given."""
        return flock[self]

    def __repr__(self) -> str:
        return self.name

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self.is_built_in or self.group:
            return measure_named, (self.name,)
        # Pickle looks a function up by its name, which the decorator has given to this object.
        home, name = sys.modules.get(self.definition.__module__), getattr(self.definition, "__qualname__", "")
        if getattr(home, name, None) is self:
            self.definition.__qualname__ += ".definition"
        return super().__reduce_ex__(protocol)


class _ReadOnly:
    """A flock as a user's function sees it, since the measures that come after get the same one."""

    def __init__(self, flock: Any) -> None:
        vars(self)["_flock"] = flock

    def __getattr__(self, name: str) -> Any:
        return getattr(self._flock, name)

    def __getitem__(self, name: str | Measure) -> Any:
        return self._flock[measure_named(name)]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"the flock is read-only, so its {name} cannot be set")


@overload
def measure(definition: Form, /, **options: Any) -> Measure: ...
@overload
def measure(**options: Any) -> Callable[[Form], Measure]: ...
def measure(definition: Form | None = None, /, **options: Any) -> Any:
    """Declare a function of a flock to be a measurement, as `@measure` or `@measure(unit="m")`.

    `options` are `name`, `unit`, `label`, `stacked` and `is_cumulative`; a built-in one may give any field of
    `Measure`. Its name and label are by default the function's name.
    """
    if definition is None:
        return lambda function: measure(function, **options)
    if not callable(definition):
        raise InputError(f'measure takes a function, as in @measure(unit="m"), not {definition!r}')
    is_built_in = str(definition.__module__).startswith(f"{__package__}.definitions.")
    _check_known("option", options, Measure.__annotations__ if is_built_in else _USERS_OPTIONS)
    it = Measure(options.pop("name", getattr(definition, "__name__", "")), definition, **options)
    if not all(isinstance(text, str) for text in (it.name, it.unit, it.label)):
        raise InputError(f"a measure's name, unit and label must be text, not {it.name, it.unit, it.label}")
    if not it.name.isidentifier():
        raise InputError(f"a measure's name must be letters, digits and _, not {it.name!r}; give it a name=")
    if not (it.stacked is None or callable(it.stacked)):
        raise InputError(f"a measure's stacked form must be a function, not {it.stacked!r}")
    if it.name in MEASURES:
        raise InputError(f"a measure cannot be named {it.name!r}, since a built-in one is")
    _check_known("set", it.sets, get_args(Set))
    it.label = it.label or it.name.replace("_", " ")
    if is_built_in:
        MEASURES[it.name] = it
    return it


def on_gpu(*stages: Stage, read: Form | None = None) -> Callable[[Measure], Measure]:
    """After these stages `read`, or else the definition itself, finds it from the device's `Reductions`."""
    return partial(_attach, stages=stages, gpu=read)


def stacked(form: Form) -> Callable[[Measure], Measure]:
    """The same as the option `stacked=form`."""
    return partial(_attach, stacked=form)


def _attach(it: Measure, **forms: Any) -> Measure:
    vars(it).update(forms)
    return it


def _check_known(kind: str, given: Iterable[str], known: Collection[str]) -> None:
    if unknown := set(given) - set(known):
        raise unknown_name(kind, min(unknown), known)


def in_set(*sets: Set) -> tuple[Measure, ...]:
    """The built-in measures in any of these."""
    return tuple(it for it in MEASURES.values() if any(each in it.sets for each in sets))


def measure_named(name: object) -> Measure:
    if isinstance(name, Measure):
        return name
    if callable(name):
        raise InputError(f"{getattr(name, '__name__', name)} is not a measure; put @measure above it")
    if isinstance(name, str) and name.count(".") == 1:
        return _of_group(*name.split("."))
    if not isinstance(name, str) or name not in MEASURES:
        raise unknown_name("measurement", name, MEASURES)
    return MEASURES[name]


@cache
def _of_group(group: str, name: str) -> Measure:
    """The measure `group.name`. It has no GPU form."""
    whole = measure_named(name)
    if not whole.is_number:
        raise InputError(f"{whole} is not one number; Simulation.measure(group={group!r}) gives it")
    return Measure(
        f"{group}.{name}",
        partial(_in_group, group, whole),
        whole.unit,
        f"{whole.label} of {group}",
        group=group,
    )


def _in_group(group: str, whole: Measure, flock: Any) -> Any:
    return flock.group(group)[whole]


Names = str | Measure | Iterable[str | Measure]


def listed(names: Names) -> Iterable[str | Measure]:
    if isinstance(names, str) or callable(names):
        return [names]
    if not isinstance(names, Iterable):
        raise InputError(f"measures must be a list of measurements' names, not {names!r}")
    return names


def measures_named(names: Names) -> tuple[Measure, ...]:
    """Each once, in order."""
    found: dict[str, Measure] = {}
    for it in map(measure_named, listed(names)):
        if found.setdefault(it.name, it) is not it:
            raise InputError(f"two different measures are named {it}")
    return tuple(found.values())


def columns_named(names: Names, taken: Collection[str]) -> tuple[Measure, ...]:
    """Measures for a table whose other columns are `taken`."""
    for it in (found := measures_named(names)):
        if not it.is_number:
            raise InputError(f"{it} is not one number, so it cannot be a column")
        if it.name in taken:
            raise InputError(f"a measure cannot be named {it.name!r} here, since another column is")
    return found


def unit_in(dim: int, unit: str) -> str:
    """Units are declared for 3D."""
    return "m⁻²" if unit == "m⁻³" and dim == 2 else unit
