"""Write the tables of docs/measurements.md from the declarations. A test fails when they are out of date."""

import re
from pathlib import Path

from murmur_gpu.measure.declaration import MEASURES, in_set

PAGE = Path(__file__).resolve().parent.parent / "docs" / "measurements.md"
_TABLE = re.compile(r"(<!-- (\w+): written by tools/measurement_tables.py -->\n)(?:\|.*\n)*")


def page():
    tables = {name: in_set(name) for name in ("basic", "structure")}
    tables["other"] = [it for it in MEASURES.values() if it not in in_set(*tables)]
    return _TABLE.sub(lambda found: found[1] + _table(tables[found[2]]), PAGE.read_text(encoding="utf-8"))


def _table(measures):
    rows = [["Field", "Unit", "Definition", "NaN when"], ["---"] * 4]
    for it in measures:
        causes = [cause.summary for cause in it.nan_when if cause.summary]
        causes += ["no [resolved zero](#the-correlation-function)"] * bool(it.curve)
        rows.append([f"`{it.name}`", it.unit, it.help.replace("|", r"\|"), "; ".join(causes)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
