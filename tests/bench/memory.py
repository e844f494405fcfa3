#!/usr/bin/python3
"""Prints the peak memory of each command when everything differs, with `memory = "32MB"`.

A figure in bold misses its goal. ODSRECON names the program, and arguments pick cases by name.
"""

import os
import sys
import tempfile
from pathlib import Path

from lab import DAY, Lab
from memory_cases import differing_days, differing_tables, large_values, peak_of
from servers import MariaDB, Servers

GOAL_MB, VALUE_MB = 256, 100
DIFF = ["--memory", "32MB", "--key", "id"]
JSON, FILES = ["--format", "json"], ["--html", "page.html", "--csv", "rows.csv"]


def configure(lab, sides, settings=""):
    lab.configure(*sides, f'{{ name = "t*"; level = "L3"; key = ["id"]; {settings} }}', top='memory = "32MB";')


def every_command(lab, sides):
    configure(lab, sides)
    yield "run, JSON", ["run", "--date", DAY, *JSON]
    yield "report, text, HTML and CSV", ["report", *FILES]
    yield "history, JSON", ["history", "--limit", 1000, *JSON]
    yield "diff, JSON and CSV", ["diff", *(side.url for side in sides), *DIFF, *JSON, "--csv", "rows.csv"]


def tables(lab):
    yield from every_command(lab, differing_tables(lab, 200, 3))


def backfill(lab):
    configure(lab, differing_days(lab, "2026-07-28", 150), 'partition = "dt";')
    yield "run of 150 days", ["run", "--date", f"2026-07-28..{DAY}"]
    yield "report of them, JSON", ["report", "--date", f"2026-07-28..{DAY}", *JSON]


def tick(lab):
    configure(lab, differing_tables(lab, 200, 3), "signal = false;")
    yield "200 tables, JSON", ["tick", *JSON]


def columns(lab):
    yield from every_command(lab, differing_tables(lab, 1, 1500))


def quantiles(lab):
    sides = differing_tables(lab, 1, 40, rows=50000)
    sums = ",".join(f"c{column}" for column in range(40))
    yield "40 columns", ["diff", *(side.url for side in sides), *DIFF, "--sums", sums, "--quantiles", "0.5,0.99"]


def value(lab):
    lab.servers["mysql"] = MariaDB(lab.servers.folder, settings=["max-allowed-packet=256M"])
    for engine in ("sqlite", "mysql", "postgresql"):
        sides = large_values(lab, engine, VALUE_MB)
        yield f"{VALUE_MB} MB, {engine}", ["diff", *(side.url for side in sides), *DIFF, *JSON]


CASES = {tables: GOAL_MB, backfill: GOAL_MB, tick: GOAL_MB, columns: GOAL_MB, quantiles: GOAL_MB, value: 3 * VALUE_MB}


def measure(servers, case, goal):
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(servers, Path(folder))
        del lab.env["G_SLICE"]  # which is there for the sanitizers
        for name, arguments in case(lab):
            peak = peak_of(lab, *arguments)
            assert peak.code == (arguments[0] in ("run", "diff")) and (lab.folder / "out").stat().st_size > 0, name
            bold = "**" if peak.megabytes > goal else ""
            print(f"| {case.__name__}: {name} | {bold}{peak.megabytes:.0f}{bold} | {goal} | {peak.seconds:.1f} |",
                  flush=True)


def main():
    print("| Case | Peak MB | Goal | Seconds |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as folder:
        os.chmod(folder, 0o1777)  # as root, PostgreSQL runs under its own account
        servers = Servers(folder)
        try:
            for case, goal in CASES.items():
                if case.__name__ in sys.argv[1:] or not sys.argv[1:]:
                    measure(servers, case, goal)
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
