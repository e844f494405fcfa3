"""Counts the round trips that each small table adds to a batch, on each side. Every verdict is checked too."""

import argparse
import os
import tempfile
from pathlib import Path

from lab import Lab
from servers import Servers
from trip_counter import GOAL, SHAPES, trips_per_table

ENGINES = {"MariaDB": "mysql", "PostgreSQL": "postgresql"}


def measure(servers, names, shape, tables):
    """Trips per table, from the first engine to the second."""
    lab = Lab(servers, Path(tempfile.mkdtemp(dir=servers.folder)))
    return trips_per_table(lab, [lab.database(ENGINES[name]) for name in names], shape, tables)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="a batch of twice as many is held against this")
    tables = parser.parse_args().tables
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as folder:
        os.chmod(folder, 0o1777)
        servers = Servers(folder)
        try:
            print(f"\nRound trips for each table: those for {2 * tables} tables less those for {tables}, / {tables}")
            for title, shape in SHAPES.items():
                for names in (("MariaDB", "PostgreSQL"), ("PostgreSQL", "MariaDB")):
                    for name, side, trips in zip(names, ("source", "target"), measure(servers, names, shape, tables)):
                        print(f"  {f'{name} as the {side}: {title}':72}{trips:8.2f}     at most {GOAL:<5} "
                              f"{'met' if trips <= GOAL else 'MISSED'}", flush=True)
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
