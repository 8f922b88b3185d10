"""Check, test and time murmur on this machine's GPU, with no network. Results are written as they come."""

import argparse
import json
import signal
import sys
import tempfile
import time
from pathlib import Path

from .adapter import best_adapter
from .stages import BENCH_FILE, SECTIONS_FILE, Log, plan, run_stages
from .unpack import MANIFEST, UnfitKitError, unpack

_KIT = Path(__file__).resolve().parent.parent
_USUAL_SECONDS = 560
_LOG_FILE, _SUMMARY_FILE = "log.txt", "summary.txt"
_NO_GPU = 3  # exit status


def heading(adapter: dict | None) -> str:
    if adapter is None:
        warning = "NO ADAPTER WAS FOUND, so nothing was run. The log has what was tried."
    elif adapter["software"]:
        warning = f"NO GPU WAS FOUND. Every result is from a SOFTWARE ADAPTER, {adapter['name']}."
    else:
        return f"Adapter: {adapter['name']}"
    return "\n".join(["!" * len(warning), warning, "!" * len(warning)])


def run(out: Path, seconds: float, chosen: list[str], scratch: Path) -> int:
    """The exit status."""
    deadline, log = time.monotonic() + seconds, Log(out / _LOG_FILE)
    environment = unpack(_KIT, scratch)
    log(f"murmur at {json.loads((_KIT / MANIFEST).read_bytes())['commit']}, Python {sys.version.split()[0]}")
    adapter, environment = best_adapter(environment, scratch, log, seconds / 4) or (None, environment)
    lines, outcomes = [heading(adapter)], []
    log(f"\n{lines[0]}")
    (out / _SUMMARY_FILE).write_text(lines[0] + "\n", "utf-8")
    if adapter is None:
        return _NO_GPU
    stages = plan(out, seconds / _USUAL_SECONDS)
    if chosen:  # these share all the time
        share = seconds / sum(stage.seconds for stage in stages if stage.name in chosen)
        stages = [stage._replace(seconds=share * stage.seconds) for stage in stages if stage.name in chosen]
    for name, outcome, taken in run_stages(stages, deadline, scratch / "source", environment, log):
        outcomes.append(outcome)
        lines.append(f"{name:<18}{taken:4.0f} s  {outcome}")
        (out / _SUMMARY_FILE).write_text("\n".join(lines) + "\n", "utf-8")
    log("\n".join(["\n=== summary", *lines[1:], lines[0]]))  # last, where a glance finds it
    return _NO_GPU if adapter["software"] else int(any(outcome != "ok" for outcome in outcomes))


def main() -> None:
    names = [stage.name for stage in plan(Path())]
    parser = argparse.ArgumentParser(f"python3 {_KIT.name}", description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default="results", help="the folder for the four files (default: %(default)s)")
    add("--seconds", type=float, default=_USUAL_SECONDS, help="the limit for it all (default: %(default)s)")
    add("--only", nargs="+", choices=names, default=[], metavar="STAGE", help=f"any of {', '.join(names)}")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    if not 0 < arguments.seconds < 1e6:
        parser.error(f"--seconds must be above 0 and below a million, not {arguments.seconds:g}")
    for name in (BENCH_FILE, SECTIONS_FILE, _SUMMARY_FILE, _LOG_FILE):
        if (out / name).exists():
            parser.error(f"{out / name} exists; name another folder with --out")
    # Being told to stop ends the stage too. And stages would inherit a background job's deafness to Ctrl-C.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    sys.stdout.reconfigure(errors="replace")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="murmur-kit-", ignore_cleanup_errors=True) as scratch:
            sys.exit(run(out, arguments.seconds, arguments.only, Path(scratch)))
    except (UnfitKitError, OSError) as error:
        parser.error(str(error))
