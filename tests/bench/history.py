#!/usr/bin/python3
"""Times `trend --days 7` and an idle `tick` on SQLite histories of 1,000 tables, 30 and 365 days long.

Exits 1 if either takes more than twice as long on the longer one. ODSRECON names the program.
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / os.environ.get("ODSRECON", "build/odsrecon")
TABLES, SHORT, LONG, REPEATS, LIMIT = 1000, 30, 365, 9, 2
COMMANDS = {"trend --days 7": ["trend", "--days", "7"], "idle tick": ["tick"]}

# One table in twenty has always differed a little. Any other differs one day in fifty, with an incident and an alert.
FILL = """
create temp table plan as
with recursive days(back) as (select {days} - 1 union all select back - 1 from days where back > 0),
     tables(n) as (select 0 union all select n + 1 from tables where n + 1 < {tables})
select ({days} - back) * {tables} + n as id, 't' || n as name, date('2026-12-24', -back || ' days') as day,
       date('2026-12-25', -back || ' days') || 'T02:00:00.000000Z' as at, n % 20 = 0 as chronic,
       n % 20 <> 0 and (n + back) % 50 = 0 as alerted
from days, tables order by 1;

insert into runs (id, command, host, version, started_at, finished_at)
select distinct day, 'tick', 'bench', '1', at, at from plan;
insert into checks (id, run_id, table_id, partition_id, day, status, severity, level, configured_level, method,
                    source_rows, target_rows, missing_rows, extra_rows, differs_since, key_columns, covered_columns,
                    uncovered_columns, ignored_columns, started_at, seconds)
select id, day, name, day, day, iif(chronic or alerted, 'differ', 'match'),
       iif(alerted, 'warning', iif(chronic, 'minor', 'none')), 'L2', 'L2', 'stream', 50000,
       50000 - chronic - 90 * alerted, chronic + 90 * alerted, 0,
       iif(chronic, (select min(day) from plan), iif(alerted, day, null)), '["id"]', '["id","amount"]',
       '["status","memo"]', '[]', at, 2 from plan;
insert into partitions (table_id, partition_id, day, check_id) select name, day, day, id from plan;
insert into metrics (check_id, ordinal, name, source_value, target_value)
select plan.id, key, value, '50000', 50000 - chronic - 90 * alerted
from plan, json_each('["rows", "distinct_keys", "sum:amount"]');
insert into differences (check_id, ordinal, row_ordinal, kind, row_key)
select id, 0, 0, 'missing', '{{"id":"1"}}' from plan where chronic or alerted;
insert into causes (check_id, ordinal, code) select id, 0, 'missing_tail' from plan where alerted;
insert into syncs (table_id, partition_id, sync_id, day, status, signalled_at, delay_seconds)
select name, day, id, day, 'success', at, 7200 from plan;
insert into incidents (id, kind, subject, partition_id, problem, severity, worst_severity, opened_at, updated_at,
                       closed_at)
select id, 'table', name, day, 'data', 'warning', 'warning', at, at, replace(at, 'T02', 'T05') from plan where alerted;
insert into outbox (channel, incident_id, event, severity, subject, alert, created_at, outcome, finished_at)
select 'team', id, 'opened', 'warning', name, '{{}}', at, 'sent', at from plan where alerted;
insert into watched_tables select name, count(*), max(day), '2026-12-25' from plan group by name;
insert into chores values ('weekly_digest team', '2026-12-21T09:00:00.000000Z');
"""


def call(folder, *arguments):
    environment = {"ODSRECON_CONFIG": "odsrecon.conf", "ODSRECON_NOW": "2026-12-25T12:00:00Z"}
    return subprocess.run([PROGRAM, *arguments], cwd=folder, env=environment, check=True, stdout=subprocess.PIPE).stdout


def build(folder, days):
    """Nothing is ever sent: the channel is there so that a tick looks at the outbox and the digest."""
    folder.mkdir()
    tables = ", ".join(f'{{ name = "t{n}"; }}' for n in range(TABLES))
    (folder / "odsrecon.conf").write_text(f"""
        history = "sqlite:history.db"; metrics_file = "odsrecon.prom";
        connections = {{ src = {{ url = "sqlite:src.db"; }}; dst = {{ url = "sqlite:dst.db"; }}; }};
        defaults = {{ source = "src"; target = "dst"; partition = "dt"; }};
        tables = ( {tables} );
        channels = ( {{ name = "team"; type = "slack"; url = "http://127.0.0.1:9/"; }} );
        weekly_digest = {{ channels = "team"; }};
        retention = {{ row_values = "400d"; metrics = "400d"; }};
    """)
    call(folder, "history")
    with closing(sqlite3.connect(folder / "history.db")) as history:
        history.executescript("pragma synchronous = off; begin;" + FILL.format(days=days, tables=TABLES) + "commit;")
    assert json.loads(call(folder, "trend", "--format", "json"))["totals"]["checked_days"] == 7 * TABLES
    assert call(folder, "tick") == b""
    return folder


def seconds(folder, arguments):
    started = time.perf_counter()
    call(folder, *arguments)
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as top:
        folders = [build(Path(top) / str(days), days) for days in (SHORT, LONG)]
        print(f"{TABLES:,} tables in SQLite, medians of {REPEATS} alternating runs")
        print(f"{'':16}{SHORT:>6} days{LONG:>6} days   ratio")
        ratios = []
        for name, arguments in COMMANDS.items():
            rounds = [[seconds(folder, arguments) for folder in folders] for _ in range(REPEATS)]
            short, long = map(statistics.median, zip(*rounds))
            ratios.append(long / short)
            verdict = "holds" if ratios[-1] <= LIMIT else "MISSED"
            print(f"{name:16}{short * 1000:8.0f} ms{long * 1000:8.0f} ms{ratios[-1]:8.2f}   at most {LIMIT}: {verdict}")
    return max(ratios) > LIMIT


if __name__ == "__main__":
    sys.exit(main())
