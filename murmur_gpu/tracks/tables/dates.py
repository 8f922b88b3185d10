"""Dates and times of day, as seconds."""

import re
from typing import Any

import numpy as np
import pandas as pd

from murmur_gpu.core.state import Array
from murmur_gpu.tracks.tables.cells import bad_cell, cell_text, is_number, numbers

DAY = 86_400.0  # s
SERIAL_DATES = (30_000, 60_000)  # a spreadsheet's days for the years 1982 to 2064

_SERIAL_1970 = 25_569
_WORDED = r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|^\d{4}.*[ap]m$"  # so in no doubt
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_ON_12_HOURS = r"(?i)^(0?\d|1[0-2])(:[\d:.]+)\s*([ap])m$"
_AS_ISO = {"dmy": r"\3-\2-\1", "mdy": r"\3-\1-\2"}


def is_clock(column: "pd.Series[Any]") -> bool:
    """Whether it holds dates or times of day, and not plain numbers."""
    if is_number(column) or column.dtype.kind in "mM":
        return not is_number(column)
    return bool(cell_text(column).str.contains(r"\d[:/]\d|\d-\d\d?-\d|\d\.\d\d?\.\d{4}").any())


def hours_seconds(column: "pd.Series[Any]") -> Array | None:
    """Durations, or times as hh:mm:ss; None if it holds anything else."""
    spans: Any = column
    if column.dtype.kind == "M":
        return None
    if column.dtype.kind != "m":
        text = _on_24_hours(cell_text(column).str.replace(",", "."))
        if not text.str.fullmatch(r"(\d+:\d\d:\d\d(\.\d*)?)?").all():
            return None
        if (wrong := text.str.contains(r":[6-9]")).any():
            raise bad_cell(column, wrong, "which has 60 or more minutes or seconds")
        spans = pd.to_timedelta(text.mask(text == ""))
    return np.asarray(spans.dt.total_seconds(), np.float64)


def _on_24_hours(times: "pd.Series[str]") -> "pd.Series[str]":
    def converted(time: re.Match[str]) -> str:
        return f"{int(time[1]) % 12 + 12 * (time[3].lower() == 'p')}{time[2]}"

    return times.str.replace(_ON_12_HOURS, converted, regex=True)


def unpacked_seconds(times: Array) -> Array | None:
    """Of times of day that are written as the number hhmmss; None unless they show it, by having hours and
    by passing from one minute to the next in a usual step."""
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < 3 or distinct[0] < 0 or not 1e4 <= distinct[-1] < 24e4:
        return None
    passes = np.diff(distinct // 100) > 0
    if (distinct % 100 >= 60).any() or (distinct % 1e4 >= 6000).any() or passes.all():
        return None

    def seconds(packed: Array) -> Array:
        return packed // 1e4 * 3600 + packed // 100 % 100 * 60 + packed % 100

    steps = np.diff(seconds(distinct))
    usual, over_minutes = (
        np.median(steps[~passes]),
        np.append(steps[passes], DAY - steps.sum()),
    )  # or midnight
    return seconds(times) if (np.abs(over_minutes - usual) < usual / 2).any() else None


def date_seconds(column: "pd.Series[Any]", order: str | None) -> Array:
    """Since 1970. With no `order` of day and month, it is the only one that makes dates of all the cells."""
    if column.dtype.kind == "M":
        return _since_1970(column)
    if is_number(column) and column.dropna().between(*SERIAL_DATES).all():
        return (numbers(column, ".") - _SERIAL_1970) * DAY
    text = cell_text(column).str.replace(r"(:\d\d),", r"\1.", regex=True)
    codes, distinct = pd.factorize(text)
    orders = [order] if order else list(_AS_ISO) if distinct.str.match(_YEAR_LAST).any() else ["dmy"]
    readings = [_parsed(distinct.str.replace(_YEAR_LAST, _AS_ISO[it], regex=True))[codes] for it in orders]
    readings.sort(key=lambda seconds: np.isnan(seconds).sum())
    if (wrong := np.isnan(readings[0]) & (text != "").to_numpy(bool)).any():
        forms = "hh:mm:ss, or a date as 2024-01-31 12:00:00 or 31/01/2024 12:00:00"
        raise bad_cell(column, wrong, f"which is not {forms}" + (f" (in the order {order})" if order else ""))
    alike = np.array_equal(np.isnan(readings[0]), np.isnan(readings[-1]))
    if alike and (doubtful := np.abs(readings[0] - readings[-1]) > 0).any():
        advice = "give --date-order dmy or --date-order mdy"
        raise bad_cell(column, doubtful, f"and no date settles the order of day and month; {advice}")
    return readings[0]


def _parsed(dates: "pd.Index[str]") -> Array:
    worded = (dates.str.contains(_WORDED) | (dates == "")).all()
    return _since_1970(dates.to_series(), "mixed" if worded else "ISO8601")


def _since_1970(dates: "pd.Series[Any]", form: str | None = None) -> Array:
    moments = pd.to_datetime(dates, format=form, utc=True, errors="coerce")
    return np.asarray((moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), np.float64)
