"""Counts the round trips that each small table adds to a batch, on each side. Every verdict is checked too."""

import argparse
import itertools
import os
import tempfile
from pathlib import Path

from lab import Lab
from servers import Servers
from trip_counter import GOAL, SHAPES, trips_per_table

ENGINES = {"MariaDB": "mysql", "PostgreSQL": "postgresql"}


def report(servers, title, tables):
    print(f"\nRound trips for each table with {title}: ({2 * tables} tables - {tables} tables) / {tables}")
    for names in itertools.permutations(ENGINES):
        lab = Lab(servers, Path(tempfile.mkdtemp(dir=servers.folder)))
        figures = trips_per_table(lab, [lab.database(ENGINES[name]) for name in names], SHAPES[title], tables)
        for name, side, trips in zip(names, ("source", "target"), figures):
            print(f"  {f'{name} as the {side}':72}{trips:8.2f}     at most {GOAL:<5} "
                  f"{'met' if trips <= GOAL else 'MISSED'}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, help="in the smaller batch; by default 100 with a key, and 10 otherwise")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as folder:
        os.chmod(folder, 0o1777)
        servers = Servers(folder)
        try:
            for title in SHAPES:
                report(servers, title, options.tables or (100 if title == "a key" else 10))
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
