"""`murmur bench`."""

from pathlib import Path
from typing import Annotated

import typer

from murmur_gpu.cli import options
from murmur_gpu.cli.report import print_json, say
from murmur_gpu.errors import InputError
from murmur_gpu.io.claims import claimed


def bench(
    out: Annotated[Path, typer.Option(help="The results file.")] = Path("murmur-bench.json"),
    seconds: Annotated[float, typer.Option(help="About how long it may take.")] = 60,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Check and time this machine's GPU, into a file to share. The exit status is 1 if anything fails."""
    if not seconds > 0:
        raise InputError(f"--seconds must be above 0, not {seconds:g}")

    from murmur_gpu.bench import suite
    from murmur_gpu.bench.report import summary
    from murmur_gpu.bench.results import new_results, write_results
    from murmur_gpu.gpu.runtime.device import pinned_adapter
    from murmur_gpu.io.tables import plain

    with claimed([out], force), pinned_adapter():
        results = new_results()
        results |= {"finished": False, "passed": None}
        write_results(results, out)
        say(f"checking and timing {results['adapter']} for about {seconds:.3g} s")
        for section, row in suite.rows(seconds):
            rows = results["sections"].setdefault(section, [])
            if not rows or rows[-1]["name"] != row["name"]:
                say(f"{section}: {row['name']}")
            rows.append(row)
            write_results(results, out)
        passed = not any(suite.has_failed(row) for rows in results["sections"].values() for row in rows)
        results |= {"finished": True, "passed": passed}
        write_results(results, out)
    if as_json:
        print_json(plain(results))
    else:
        print(summary(results))
    say(f"wrote {out}")
    raise typer.Exit(0 if passed else 1)
