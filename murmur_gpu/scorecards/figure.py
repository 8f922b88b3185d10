"""The scorecard's figure: a panel for each row, with the band in grey."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from murmur_gpu.measure.packing import RANKS
from murmur_gpu.measure.statistics import mean_and_error
from murmur_gpu.measure.turn_front import EARLY
from murmur_gpu.plotting.plots import COLOURS, GREY, MARKERS, log_axes
from murmur_gpu.scorecards.entry import Entry
from murmur_gpu.scorecards.judging import all_passed
from murmur_gpu.scorecards.rows import GROUP, ISOTROPIC, ROWS, Check

_BAND: dict[str, Any] = {"color": GREY, "alpha": 0.2, "linewidth": 0, "zorder": 0}
_BANDS = {(row.number, index): check for row in ROWS for index, check in enumerate(row.checks)}
_WIDE = 12  # values that span more than this factor, as broken flocks do, get logarithmic axes
_MARK_WIDTH = 11  # points


def drawn(entries: Sequence[Entry], caption: str) -> Figure:
    figure = Figure(figsize=(12.5, 9))
    figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.08)
    panels = [figure.add_subplot(3, 4, index + 1) for index in range(12)]
    order, velocity, speeds, speed, spacing, ratios, attitude, border, gamma, turn, mixing, group = panels
    _by_size(order, entries, _BANDS[1, 0], "polarisation Φ")
    _against_diameter(velocity, entries, _BANDS[2, 0], "ξ of velocity (m)", null=_BANDS[2, 2])
    _against_diameter(speeds, entries, _BANDS[3, 0], "ξ of speed (m)")
    _by_size(speed, entries, _BANDS[4, 0], "mean speed (m/s)")
    _by_size(spacing, entries, _BANDS[5, 0], "nearest-neighbour distance (m)")
    _ratios(ratios, entries, _BANDS[6, 0], _BANDS[6, 1])
    _by_size(attitude, entries, _BANDS[6, 2], "thin axis · vertical")
    _by_size(border, entries, _BANDS[7, 0], "nearest distance, border / centre")
    _anisotropy(gamma, entries, _BANDS[8, 0], _BANDS[8, 1])
    _turn(turn, entries, _BANDS[9, 0], _BANDS[9, 2])
    _mixing(mixing, entries, _BANDS[10, 0], _BANDS[10, 1])
    _by_size(group, entries, GROUP, "share in the largest group")

    for axes, index in zip(panels, (0, 1, 2, 3, 4, 5, 5, 6, 7, 8, 9), strict=False):
        row = ROWS[index]
        predicted = any(entry.basis(row) == "predicted" for entry in entries)
        title = f"{row.number}  {row.title}{'*' * predicted}" + {
            ratios: ": axes",
            attitude: ": attitude",
        }.get(axes, "")
        shown = {ratios: slice(2), attitude: slice(2, None)}.get(axes, slice(None))  # of the row's checks
        _title(axes, title, [all_passed(entry.verdicts[index].findings[shown]) for entry in entries])
    _title(group, "One flock (not a row)", [bool(entry.group.passed) for entry in entries])
    keys = [
        Line2D([], [], **_look(series), label=f"{entry.name}: {entry.passed} of {entry.judged}")
        for series, entry in enumerate(entries)
    ]
    band = Patch(**_BAND, label="pass band about real starlings")
    figure.legend(
        handles=[*keys, band], loc="outside upper center", ncols=min(len(keys) + 1, 5), frameon=False
    )
    fitted = ", ".join(entry.name for entry in entries if entry.basis(ROWS[0]))
    note = f" *Predicted by {fitted}, which was fitted to the other rows." if fitted else ""
    figure.supxlabel(
        f"{caption}.\nBars are standard errors; in panel 6, marks grow with size.{note}",
        fontsize="small",
        parse_math=False,
    )
    return figure


def _look(series: int, **style: Any) -> dict[str, Any]:
    look = {"color": COLOURS[series % len(COLOURS)], "marker": MARKERS[series % len(MARKERS)]}
    return {**look, "markersize": 4, "linewidth": 1.2, "zorder": 3 - series / 100, **style}


def _title(axes: Axes, title: str, passes: Sequence[bool | None]) -> None:
    axes.set_title(title, loc="left", fontweight="bold", fontsize="medium")
    axes.spines[["top", "right"]].set_visible(False)
    for series, passed in enumerate(passes):
        offset = (_MARK_WIDTH * (series - len(passes)), 6)
        mark, colour = {True: "✓", False: "✗", None: "–"}[passed], _look(series)["color"]
        axes.annotate(mark, (1, 1), offset, "axes fraction", "offset points", color=colour, fontsize="large")


def _band(check: Check) -> tuple[float, float]:
    """A band with no top is of a share or a cosine, which ends at 1."""
    low, high = check.band or (np.nan, np.nan)
    return low, 1 if np.isinf(high) else high


def _sizes(entry: Entry, name: str) -> tuple[list[int], Any, Any]:
    found = entry.sample.by_size(name)
    means, errors = np.array(list(found.values())).swapaxes(0, 1)
    return list(found), means, np.nan_to_num(errors)


def _by_size(axes: Axes, entries: Sequence[Entry], check: Check, label: str) -> None:
    axes.axhspan(*_band(check), **_BAND)
    for series, entry in enumerate(entries):
        axes.errorbar(*_sizes(entry, check.quantity), capsize=2, **_look(series))
    sizes = list(entries[0].sample.sizes)
    axes.set(xscale="log", xlabel="birds", ylabel=label)
    axes.set_xticks(sizes, map(str, sizes), fontsize="small")
    axes.minorticks_off()
    axes.use_sticky_edges = False
    axes.margins(y=0.15)


def _against_diameter(
    axes: Axes, entries: Sequence[Entry], check: Check, label: str, null: Check | None = None
) -> None:
    for series, entry in enumerate(entries):
        diameters, line = entry.sample.each("diameter"), entry.sample.line(check.quantity)
        axes.plot(diameters, entry.sample.each(check.quantity), **_look(series, linewidth=0, markersize=3))
        ends = np.geomspace(diameters.min(), diameters.max())
        words = "undefined" if np.isnan(line.slope) else f"slope {line.slope:.2f}, R² {line.r_squared:.2f}"
        axes.plot(ends, line.intercept + line.slope * ends, **_look(series, marker="", label=words))
        if null:
            hollow = _look(series, linewidth=0, markersize=3, markerfacecolor="white", alpha=0.6, zorder=2)
            axes.plot(diameters, entry.sample.each(null.quantity), **hollow)
    if null:
        axes.plot([], [], **_look(0, linewidth=0, color=GREY, markerfacecolor="white", label="shuffled"))
    diameters = np.concatenate([entry.sample.each("diameter") for entry in entries])
    wide = diameters.max() > _WIDE * diameters.min()
    reach = np.array([0.8 * diameters.min() * wide, 1.1 * diameters.max()])
    axes.fill_between(reach, *np.outer(_band(check), reach), **_BAND)
    axes.set(xlabel="diameter (m)", ylabel=label, xlim=reach)
    if wide:
        log_axes(axes)
    else:
        axes.set_ylim(bottom=0)
    axes.legend(frameon=False, fontsize="x-small", loc="upper left", handlelength=1.2)


def _ratios(axes: Axes, entries: Sequence[Entry], middle: Check, long: Check) -> None:
    axes.fill_between(_band(middle), *_band(long), **_BAND)
    for series, entry in enumerate(entries):
        (_, x, x_error), (_, y, y_error) = (_sizes(entry, check.quantity) for check in (middle, long))
        axes.errorbar(x, y, y_error, x_error, **_look(series, linewidth=0.8, markersize=0))
        look = _look(series)
        axes.scatter(x, y, np.linspace(8, 50, len(x)), look["color"], marker=look["marker"], zorder=3)
    axes.set(xlabel="middle / thin axis", ylabel="long / thin axis")
    axes.set(xlim=(0.8, None), ylim=(0.8, None))
    if axes.get_ylim()[1] > _WIDE:
        log_axes(axes)


def _anisotropy(axes: Axes, entries: Sequence[Entry], first: Check, reach: Check) -> None:
    axes.fill_between((0.6, 1.4), *_band(first), **_BAND)
    axes.fill_between(np.add(_band(reach), (-0.4, 0.4)), 0, ISOTROPIC, **_BAND)
    axes.axhline(1 / 3, color=GREY, linewidth=0.8, linestyle=":")
    for series, entry in enumerate(entries):
        _, means, errors = _sizes(entry, first.quantity)
        pooled = np.sqrt((errors**2).sum(axis=0)) / np.maximum((~np.isnan(means)).sum(axis=0), 1)
        gammas = entry.sample.mean(first.quantity)
        axes.errorbar(np.arange(RANKS) + 1, gammas, pooled, **_look(series, markersize=3))
    axes.set(xlabel="neighbour n", ylabel="γ(n)", ylim=(0, 1), xticks=[1, 5, 10, 15, 20])


def _turn(axes: Axes, entries: Sequence[Entry], check: Check, crossing: Check) -> None:
    """Each size's mean curve from where its fit begins, so that the band is a wedge. Bold is fitted."""
    top = 1.0
    for series, entry in enumerate(entries):
        curves = (_sizes(entry, name)[1] for name in ("turn_delays", "turn_distances", crossing.quantity))
        for delays, distances, crossed in zip(*curves, strict=True):
            look = {"color": _look(series)["color"], "ls": "-" if crossed >= _band(crossing)[0] else ":"}
            first, last = (round(share * len(delays)) for share in EARLY)
            x, y = delays - delays[first], distances - distances[first]
            axes.plot(x[first:], y[first:], **look, linewidth=0.7, alpha=0.6)
            axes.plot(x[first:last], y[first:last], **look, linewidth=2)
            top = np.fmax(top, y[-1])
    low, high = _band(check)
    times = np.array([0, 2 * top / low])
    axes.fill_between(times, low * times, high * times, **_BAND)
    if any(line.get_linestyle() == ":" for line in axes.lines):
        key = Line2D([], [], color=GREY, linestyle=":", linewidth=2, label="does not cross")
        axes.legend(handles=[key], frameon=False, fontsize="x-small", loc="upper right")
    axes.set(xlabel="delay (s)", ylabel="distance by rank (m)", xlim=times, ylim=(0, 1.05 * top))


def _mixing(axes: Axes, entries: Sequence[Entry], exponent: Check, square: Check) -> None:
    for series, entry in enumerate(entries):
        lags, squares = entry.sample.mean("mixing_lags"), _sizes(entry, "mixing_squares")[1]
        axes.plot(lags, squares.T, **_look(series, marker="", linewidth=0.6, alpha=0.4))
        axes.plot(lags, mean_and_error(squares, axis=0)[0], **_look(series, markersize=3))
    lags = np.geomspace(0.1, 1.5)
    corners = np.array([at_one * lags**power for at_one in _band(square) for power in _band(exponent)])
    axes.fill_between(lags, corners.min(axis=0), corners.max(axis=0), **_BAND)
    axes.set(xlabel="lag (s)", ylabel="mean squared displacement (m²)")
    log_axes(axes)
