#!/usr/bin/python3
"""Measures the history, in ratios within this one run, and exits 1 if a goal is missed. ODSRECON names the program.

- `trend --days 7` and an idle `tick`, on SQLite histories of 1,000 tables, 30 and 365 days long.
- Recording a table with 30,000 differing values in PostgreSQL, near and 2 ms away.
- A backfill of 480 and of 3,840 partitions that differ, and the run that mends them, on both kinds of history.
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
from datetime import datetime, timedelta
from pathlib import Path

from lab import Lab
from measurement import measure
from receivers import Receivers, Reply, channels
from relay import Relay
from servers import Servers

PROGRAM = Path(__file__).resolve().parents[2] / os.environ.get("ODSRECON", "build/odsrecon")
TABLES, SHORT, LONG, REPEATS, LIMIT = 1000, 30, 365, 9, 2
TRIP_SECONDS, MOST_TRIPS = 0.002, 50
BACKFILL_DAYS, BACKFILL_ROUNDS, BACKFILL_LIMIT = (20, 160), 3, 10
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
insert into partitions (table_id, partition_id, day, check_id, verdict_id) select name, day, day, id, id from plan;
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


def holds(name, figures, value, limit):
    print(f"{name:20}{figures}{value:8.2f}   at most {limit}: {'holds' if value <= limit else 'MISSED'}", flush=True)
    return value <= limit


def long_history(top):
    folders = [build(top / str(days), days) for days in (SHORT, LONG)]
    print(f"{TABLES:,} tables in SQLite, medians of {REPEATS} alternating runs")
    print(f"{'':20}{SHORT:>6} days{LONG:>6} days   ratio")
    for name, arguments in COMMANDS.items():
        rounds = [[seconds(folder, arguments) for folder in folders] for _ in range(REPEATS)]
        short, long = map(statistics.median, zip(*rounds))
        yield holds(name, f"{short * 1000:8.0f} ms{long * 1000:8.0f} ms", long / short, LIMIT)


def new_lab(servers):
    return Lab(servers, Path(tempfile.mkdtemp(dir=servers.folder)))


def record_wide_table(servers, sides, channel, delay):
    """The seconds of the whole run, and the round trips of its recording."""
    lab = new_lab(servers)
    with Relay(lab.database("postgresql"), delay) as relay:
        lab.history = relay.url
        lab.configure(*sides, '{ name = "t"; level = "L3"; }', top=channel)
        started = time.perf_counter()
        assert lab.call("run").code == 1
        return time.perf_counter() - started, relay.trips_to_record()


def distant_history(servers, channel):
    sides = [new_lab(servers).database("postgresql", "create table t as select g as id, " + ", ".join(
        f"g + {shift} as c{n}" for n in range(30)) + " from generate_series(1, 1000) g; "
        "alter table t add primary key (id)") for shift in (0, 1)]
    rounds = [[record_wide_table(servers, sides, channel, delay) for delay in (0, TRIP_SECONDS)]
              for _ in range(REPEATS)]
    near, far = (statistics.median(wall for wall, _ in runs) for runs in zip(*rounds))
    print(f"\n1,000 rows that differ in 30 columns, recorded in PostgreSQL, medians of {REPEATS} alternating runs")
    print(f"{'':20}{'near':>11}{f'{TRIP_SECONDS * 1000:g} ms away':>11}   ratio")
    yield holds("run", f"{near * 1000:8.0f} ms{far * 1000:8.0f} ms", far / near, LIMIT)
    yield holds("round trips to record", f"{'':21}", max(trips for runs in rounds for _, trips in runs), MOST_TRIPS)


def backfill_cpu(servers, engine, channel, days):
    """Of the run that differs and of the run that mends: the program's CPU seconds, and the history server's."""
    lab = new_lab(servers)
    hours = [datetime(2026, 7, 1) + timedelta(hours=hour) for hour in range(days * 24)]
    source, target = lab.pair("id integer primary key, hour text, v int", *["values " + ", ".join(
        f"({n}, '{hour:%Y-%m-%d-%H}', 1)" for n, hour in enumerate(hours)) + "; create index i on t (hour)"] * 2,
        engine="sqlite")
    history_servers = [servers[engine]] if engine == "postgresql" else []
    if history_servers:
        lab.history = lab.database(engine).url
    lab.configure(source, target, '{ name = "t"; level = "L3"; partition = { source = "hour"; target = "hour"; '
                  'grain = "hour"; }; }', top=f'state_dir = "{lab.folder}"; {channel}')
    command = [PROGRAM, "run", "-c", lab.config_path, "--date", f"{hours[0]:%F}..{hours[-1]:%F}", "--format", "json"]
    for value, status in ((2, "differ"), (1, "match")):
        target.sql(f"update t set v = {value}")
        figures = measure(history_servers, [command],
                          lambda out: [table["status"] for table in json.loads(out)["tables"]] == [status] * len(hours))
        yield figures.client_cpu + figures.database_cpu


def backfills(servers, channel):
    print(f"\nCPU of a backfill of hourly partitions, medians of {BACKFILL_ROUNDS} alternating runs")
    print(f"{'':20}" + "".join(f"{days * 24:>11,}" for days in BACKFILL_DAYS) + "   ratio")
    for engine in ("sqlite", "postgresql"):
        rounds = [[list(backfill_cpu(servers, engine, channel, days)) for days in BACKFILL_DAYS]
                  for _ in range(BACKFILL_ROUNDS)]
        for place, step in enumerate(("differs", "mends")):
            few, many = (statistics.median(run[place] for run in runs) for runs in zip(*rounds))
            yield holds(f"{engine}, {step}", f"{few:9.1f} s{many:9.1f} s", many / few, BACKFILL_LIMIT)


def main():
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as top:
        os.chmod(top, 0o1777)  # as root, PostgreSQL runs under its own account
        servers, receivers = Servers(top), Receivers()
        try:
            slack = receivers.http("slack")
            slack.always = Reply(200, "ok")  # without Slack's rate limit, since the runs follow closely
            chat = channels(slack.channel("team"))
            return not all([*long_history(Path(top)), *distant_history(servers, chat), *backfills(servers, chat)])
        finally:
            receivers.close()
            servers.stop()


if __name__ == "__main__":
    sys.exit(main())
