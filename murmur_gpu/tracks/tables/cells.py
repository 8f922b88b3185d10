"""A table's cells as numbers and labels. An index holds the line numbers that errors cite."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from murmur_gpu.core.state import Array
from murmur_gpu.errors import InputError

_MISSING = ["", "na", "n/a", "nan", "-nan", "null", "none", "#n/a", "<na>", "-", "--", "?"]
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+"  # 1,234 may be a thousand or one


def bad_cell(column: "pd.Series[Any]", wrong: Any, problem: str) -> InputError:
    row = int(np.argmax(wrong))
    return InputError(f"line {column.index[row]}: {column.name} is {str(column.iloc[row])!r}, {problem}")


def is_number(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "fiu"


def cell_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    text = column.astype("string").fillna("").str.strip().str.replace("−", "-")
    return text.mask(text.str.lower().isin(_MISSING), "")


def decimal_mark(columns: Iterable["pd.Series[Any]"]) -> str:
    """The one that these columns use. A mixture, or commas that could be marking thousands, is refused."""
    columns = list(columns)
    texts = [cell_text(column) for column in columns if not is_number(column)]
    commas = [(text, found) for text in texts if (found := text.str.fullmatch(r"[^:]*\d,\d[^:]*")).any()]
    if not commas:
        return "."
    for mark, group in ((".", ","), (",", ".")):  # 1,234.5 speaks for itself
        if any(text.str.contains(rf"\d[{group}]\d{{3}}[{mark}]\d").any() for text, _ in commas):
            return mark
    advice = "say which is the decimal mark with --decimal . or --decimal ,"
    points = any(text.str.contains(".", regex=False).any() for text in texts) or any(
        (column.dropna() % 1 > 0).any() for column in columns if is_number(column)
    )
    if points:
        raise bad_cell(*commas[0], f"and the table has points in numbers too; {advice}")
    if all(text[found].str.fullmatch(_GROUPED).all() for text, found in commas):
        raise bad_cell(*commas[0], f"whose comma may mark decimals or thousands; {advice}")
    return ","


def numbers(column: "pd.Series[Any]", decimal: str) -> Array:
    """NaN for a cell that is empty or infinite, which is how trackers mark a lost animal."""
    if is_number(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
        if decimal == "," and (column.dropna() % 1 > 0).any():
            raise bad_cell(
                column, column % 1 > 0, "though the decimal mark is a comma; use one mark throughout"
            )
    else:
        text = cell_text(column)
        group = "." if decimal == "," else ","
        grouped = text.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{decimal}]\d*)?")
        text = text.mask(grouped, text.str.replace(group, ""))
        misplaced = text.str.contains(group, regex=False).to_numpy(bool)
        values = pd.to_numeric(text.str.replace(decimal, "."), errors="coerce").to_numpy(
            np.float64, na_value=np.nan
        )
        if (wrong := misplaced | (np.isnan(values) & (text != "").to_numpy(bool))).any():
            raise bad_cell(column, wrong, "which is not a number")
    return np.where(np.isfinite(values), values, np.nan)


def labels(column: "pd.Series[Any]") -> tuple[NDArray[np.intp], list[str]]:
    """Each row's number among the distinct labels, or -1 if it has none; and those labels."""
    codes, distinct = pd.factorize(column)
    names = [f"{name:.0f}" if isinstance(name, float) and name % 1 == 0 else str(name) for name in distinct]
    return codes, [" ".join(name.split()) for name in names]
