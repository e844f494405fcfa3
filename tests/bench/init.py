#!/usr/bin/python3
"""Times `init` on 800 small tables, and exits 1 if a goal is missed. ODSRECON names the program.

The tables are those of tests/e2e/ods_thirty.py over and over, each cut to at most 200 rows at the source.
"""

import os
import sys
import tempfile
from dataclasses import replace
from itertools import cycle

import ods_thirty
from lab import PROGRAM
from measurement import measure
from servers import Servers

TABLES, MOST_ROWS, MOST_SECONDS, MOST_LINES = 800, 200, 60, 1000


def many_tables():
    for number, table in zip(range(TABLES), cycle(ods_thirty.TABLES)):
        name = f"{table.name.lower()}_{number}x"
        yield replace(table, name=name, target=f"ods_{name}", rows=min(table.rows, MOST_ROWS))


def report(servers, engines):
    source, target = (servers[engine].database() for engine in engines)
    for table in many_tables():
        ods_thirty.build(source, target, [table])
    lines = []

    def has_every_table(config):
        lines.extend(config.splitlines())
        return config.count('level = "L3"') == TABLES

    figures = measure([source.server, target.server],
                      [[PROGRAM, "init", source.url, target.url, "--timezone", ods_thirty.ZONE]], has_every_table)
    met = figures.wall < MOST_SECONDS and len(lines) < MOST_LINES
    print(f"init on {TABLES} tables, {' to '.join(engines)}: {figures.wall:.1f} s, {len(lines)} lines, "
          f"{figures.client_cpu:.1f} s of its own CPU and {figures.database_cpu:.1f} s of the servers', "
          f"{figures.peak_mb:.0f} MB; at most {MOST_SECONDS} s and {MOST_LINES} lines: {'met' if met else 'MISSED'}",
          flush=True)
    return met


def main():
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as folder:
        os.chmod(folder, 0o1777)
        servers = Servers(folder)
        try:
            return int(not all([report(servers, ("mysql", "postgresql")), report(servers, ("postgresql", "mysql"))]))
        finally:
            servers.stop()


if __name__ == "__main__":
    sys.exit(main())
