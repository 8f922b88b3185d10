"""The right-hand window's numbers and live plots."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import cast

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui, implot

from murmur_gpu.core.state import Array
from murmur_gpu.measure.correlation import Correlation
from murmur_gpu.measure.motion import Histogram
from murmur_gpu.measure.result import UNITS, Measurement
from murmur_gpu.physics.random import random_polarisation
from murmur_gpu.viewer.app_state import AppState
from murmur_gpu.viewer.panel.theme import AMBER, GREY, TEAL
from murmur_gpu.viewer.panel.widgets import em, explain, legible, section

_LABELS = {
    "polarisation": "polarisation Φ",
    "correlation_length": "correlation length ξ",
    "length": "length",
    "thickness_ratio": "thickness ratio",
    "density": "density",
    "neighbour_count": "neighbours",
    "nearest_distance": "nearest distance",
    "clusters": "clusters",
    "closest_approach": "closest approach",
}
_KEEPING_UP = 0.95  # of the speed asked for
_STILL_PLOT = implot.Flags_.no_title | implot.Flags_.no_inputs | implot.Flags_.no_mouse_text


def show_readouts(app: AppState) -> None:
    reading = app.gauges.latest
    if section("Measurements", opened=True):
        _numbers(app, reading)
    traces = app.gauges.traces
    if section("Order", opened=True) and reading:
        _order(traces, random_polarisation(app.controller.scene.birds, app.controller.model.space.dim))
    if section("Correlation C(r)") and reading:
        _correlation(cast(Correlation, reading.correlation()))
    if section("Nearest distance") and reading:
        distances = traces["nearest_distance"]
        with _plot("nearest", "s", _span(traces["time"]), (0, 1.3 * _most(distances))) as shown:
            if shown:
                _line("m", traces["time"], distances, AMBER)
    if section("Speeds") and reading:
        _speeds(cast(Histogram, reading.speed_histogram))


def _numbers(app: AppState, reading: Measurement | None) -> None:
    controller, pace = app.controller, app.pace
    for label, value, help in _measured_rows(reading, app.gauges.clusters, controller.model.space.dim):
        _row(label, value, help)
    if app.view.chosen is not None:
        _row(f"bird {app.view.chosen}", f"{app.view.targets.neighbours} neighbours")
    imgui.separator()
    _row(f"seed {controller.scene.seed}", f"{controller.simulation.time:.1f} s flown")
    _row(f"{pace.frames_a_second:.0f} fps", f"step {_number(app.step_timer.milliseconds, 'ms')}")
    if controller.paused:
        imgui.text_colored(AMBER, "paused")
    elif 0 < pace.share_of_real_time < _KEEPING_UP * controller.clock.speed:
        imgui.text_colored(AMBER, f"behind: {pace.share_of_real_time:.2f} × real time")
    else:
        imgui.text_disabled(f"{controller.clock.speed * controller.rate:.2g} × real time")


@functools.lru_cache(maxsize=1)  # a reading is shown for many frames
def _measured_rows(reading: Measurement | None, clusters: float, dim: int) -> list[tuple[str, str, str]]:
    units = UNITS | {"closest_approach": "m"} | ({"density": "m⁻²"} if dim == 2 else {})
    return [
        (
            label,
            _number(
                clusters if name == "clusters" else getattr(reading, name, math.nan), legible(units[name])
            ),
            (getattr(Measurement, name).__doc__ or "").replace("⁻³", "^-3"),
        )
        for name, label in _LABELS.items()
    ]


def _row(label: str, value: str, help: str = "") -> None:
    imgui.text_disabled(label)
    explain(help)
    imgui.same_line(em(9.6))
    imgui.text_unformatted(value)


def _number(value: float, unit: str) -> str:
    if math.isnan(value):
        return "–"
    return f"{value:,.0f} {unit}" if value >= 1000 else f"{value:.3g} {unit}"


def _order(traces: dict[str, Array], random_level: float) -> None:
    times = traces["time"]
    with _plot("order", "s", _span(times), (0, 1.03)) as shown:
        if shown:
            _line("Φ", times, traces["polarisation"], AMBER)
            _line("milling", times, traces["milling"], TEAL)
            _line("random", np.array(_span(times)), np.full(2, random_level), GREY)


def _correlation(curve: Correlation) -> None:
    known = np.isfinite(curve.values)
    distances, values = curve.distances[known], curve.values[known]
    with _plot("correlation", "m", (0, _most(distances)), (-1, 1)) as shown:
        if shown:
            _line("##zero", np.array([0, _most(distances)]), np.zeros(2), GREY)
            _line("C(r)", distances, values, AMBER)
            if math.isfinite(curve.length):
                _line("ξ", np.full(2, curve.length), np.array([-1.0, 1.0]), TEAL)


def _speeds(histogram: Histogram) -> None:
    edges, counts = histogram.edges, histogram.counts.astype(np.float64)
    with _plot("speeds", "m/s", (edges[0], edges[-1]), (0, 1.1 * _most(counts))) as shown:
        if shown:
            style = implot.Spec(fill_color=AMBER, line_color=AMBER)
            implot.plot_bars("birds", (edges[1:] + edges[:-1]) / 2, counts, edges[1] - edges[0], style)


@contextlib.contextmanager
def _plot(name: str, unit: str, across: tuple[float, float], up: tuple[float, float]) -> Iterator[bool]:
    """Yields whether the plot can be seen. `unit` is that of the horizontal axis."""
    if shown := implot.begin_plot(f"##{name}", ImVec2(-1, em(8.5)), _STILL_PLOT):
        implot.setup_axis_format(implot.ImAxis_.x1, f"%g {unit}")
        implot.setup_axes_limits(*across, *up, implot.Cond_.always)
        implot.setup_legend(
            implot.Location_.north, implot.LegendFlags_.horizontal | implot.LegendFlags_.outside
        )
    yield shown
    if shown:
        implot.end_plot()


def _line(label: str, across: Array, up: Array, colour: ImVec4) -> None:
    implot.plot_line(label, across, up, implot.Spec(line_color=colour, line_weight=em(0.12)))


def _span(times: Array) -> tuple[float, float]:
    return times[0], max(times[-1], times[0] + 5)


def _most(values: Array) -> float:
    return float(values[np.isfinite(values)].max(initial=0.0)) or 1.0
