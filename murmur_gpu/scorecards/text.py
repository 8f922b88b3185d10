"""The scorecard as a table of plain text."""

import math
from collections.abc import Sequence

from murmur_gpu.scorecards.entry import Entry
from murmur_gpu.scorecards.judging import Finding, Verdict
from murmur_gpu.scorecards.rows import Check

_KEY = (
    "± is a standard error, and ✗ is outside the band. The field's figures are as secondary summaries\n"
    "of the papers quote them; † marks one from a single summary."
)


def table(entries: Sequence[Entry]) -> str:
    lines = [["", "starlings", "band", *(entry.name for entry in entries)]]
    for verdicts in zip(*(entry.verdicts for entry in entries), strict=True):
        row = verdicts[0].row
        lines.append([f"{row.number:>2} {row.title}", "", "", *map(_outcome, entries, verdicts)])
        for findings in zip(*(verdict.findings for verdict in verdicts), strict=True):
            lines += _check_lines(findings)
    lines.append(
        ["   One flock (not a row)", "", "", *("yes" if it.group.passed else "BROKEN" for it in entries)]
    )
    lines += _check_lines([entry.group for entry in entries])
    lines.append(["   Rows passed", "", "", *(f"{it.passed} of {it.judged}" for it in entries)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join([*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), "", _KEY])


def _outcome(entry: Entry, verdict: Verdict) -> str:
    if verdict.passed is None:
        return "needs the full scorecard"
    basis = entry.basis(verdict.row)
    return ("pass" if verdict.passed else "FAIL") + (f" ({basis})" if basis else "")


def _check_lines(findings: Sequence[Finding]) -> list[list[str]]:
    check, values = findings[0].check, [_with_error(found.value, found.error) for found in findings]
    marks = [" ✗" if found.passed is False else "" for found in findings]
    if not check.every_size:
        return [[f"     {check.label}", check.field, _band(check), *map(str.__add__, values, marks)]]
    spans = [_span(list(found.by_size.values())) for found in findings]
    return [
        [f"     {check.label}", check.field, "", *values],
        ["       range over the sizes", "", _band(check), *map(str.__add__, spans, marks)],
    ]


def _band(check: Check) -> str:
    if check.band is None:
        return ""
    low, high = check.band
    return f"≥ {low:g}" if math.isinf(high) else f"{low:g}–{high:g}"


def _span(values: Sequence[float]) -> str:
    return "undefined" if any(map(math.isnan, values)) else f"{min(values):#.4g}–{max(values):#.4g}"


def _with_error(value: float, error: float) -> str:
    """To the error's second digit, within four decimals."""
    if math.isnan(value):
        return "undefined"
    if not error > 1e-12:
        return f"{value:.4g}" + ("" if math.isnan(error) else " ± 0")
    decimals = min(max(1 - math.floor(math.log10(error)), 0), 4)
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"
