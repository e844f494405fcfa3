#!/usr/bin/python3
"""Measures the console on 1,000 tables, and exits 1 if a goal is missed. ODSRECON names the program.

- Each page, with 30 and with 365 days of history, in SQLite and in PostgreSQL.
- Pages and a tick, with and without 200 waiting gates.
- The server's memory over 100,000 requests.
"""

import csv
import io
import json
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from console import Console
from history import FILL, LONG, SHORT, TABLES, holds, new_lab
from lab import DAY
from servers import Servers

NOW, TOMORROW = "2026-12-25T12:00:00Z", "2026-12-25"
REPEATS, MOST_RATIO, MOST_MS = 15, 2, 200
WAITERS, WAIT_ROUNDS, WAIT_SECONDS, MOST_SLOWER = 200, 3, 15, 1.25
REQUESTS, WARM_UP, MOST_GROWTH = 100_000, 10_000, 1.1
PARTITION = f"/tables/t50/partitions/{DAY}"
# By name: its address, and a text that shows that it has its data.
PAGES = {
    "Tonight": ("/", "t50"),
    "Incidents": ("/incidents", "t50"),
    "An incident": ("/incidents/{incident}", "t50"),
    "A table": ("/tables/t50", "sum"),
    "An hourly table": ("/tables/hourly", "sum:amount"),
    "A partition": (PARTITION, "missing_tail"),
    "Its CSV": (PARTITION + "/rows.csv", "missing"),
    "API: tables": ("/api/v1/tables", "t999"),
    "API: incidents": ("/api/v1/incidents", "t50"),
    "/metrics": ("/metrics", "t999"),
}
# One more table is hourly. The last week's incidents are open, and each partition has its verdict and its sync.
STATE = """
create temp table hours as
select 10000000 + plan.id * 24 + value as id, day, printf('%sT%02d', day, value) as label, at
from plan, json_each('[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23]') where name = 't0';
insert into checks (id, run_id, table_id, partition_id, day, status, severity, level, source_rows, target_rows,
                    started_at)
select id, day, 'hourly', label, day, 'match', 'none', 'L2', 900, 900, at from hours;
insert into partitions (table_id, partition_id, day, check_id) select 'hourly', label, day, id from hours;
insert into metrics (check_id, ordinal, name, source_value, target_value) select id, 0, 'sum:amount', 9, 9 from hours;
insert into watched_tables select 'hourly', count(*), max(label), '2026-12-25T12' from hours;
update incidents set closed_at = null where partition_id > '2026-12-17';
update checks set sync_id = id;
update partitions set verdict_id = check_id, verdict_level = 'L2', verdict_read_source = 1, sync_id = check_id,
                      sync_status = 'success', sync_seen_at = date(day, '+1 day') || 'T02:00:00.000000Z';
"""
FILLED = ("runs", "checks", "partitions", "metrics", "differences", "causes", "syncs", "incidents", "outbox",
          "watched_tables")


def call(lab, *arguments):
    outcome = lab.call(*arguments, env={"ODSRECON_NOW": NOW})
    assert outcome.code == 0, outcome


def configure(lab, redis):
    hourly = '{ name = "hourly"; partition = { source = "dt"; target = "dt"; grain = "hour"; }; }'
    daily = (f'{{ name = "t{n}"; owner = "team{n % 20}"; }}' for n in range(TABLES))
    lab.configure("sqlite:src.db", "sqlite:dst.db", ", ".join([*daily, hourly]),
                  top=f'signals = {{ url = "{redis.url}"; }}; state_dir = "{lab.folder}";'
                      'retention = { row_values = "400d"; };',
                  defaults='partition = "dt"; level = "L2"; sums = ["amount"];')
    call(lab, "history")


def in_sqlite(servers, days):
    lab = new_lab(servers)
    configure(lab, servers["redis"])
    with closing(sqlite3.connect(lab.history_path)) as history:
        history.executescript(f"pragma synchronous = off; begin; {FILL.format(days=days, tables=TABLES)}{STATE}commit;")
    return lab


def in_postgresql(servers, original):
    lab, database = new_lab(servers), servers["postgresql"].database()
    lab.history = database.url
    configure(lab, servers["redis"])
    with closing(sqlite3.connect(original.history_path)) as source, closing(database.connect()) as target:
        for table in FILLED:
            rows, text = source.execute(f"select * from {table}"), io.StringIO()
            csv.writer(text).writerows(["NULL" if value is None else value for value in row] for row in rows)
            text.seek(0)
            columns = ", ".join(column[0] for column in rows.description)
            target.cursor().copy_expert(f"copy {table} ({columns}) from stdin (format csv, null 'NULL')", text)
    database.sql("vacuum analyze")
    return lab


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def fetch(console, path, proof):
    reply = console.get(path)
    assert reply.status == 200 and proof in reply.text, (path, reply)


def incident_of(console):
    incidents = console.get("/api/v1/incidents").json["incidents"]
    return next(incident["id"] for incident in incidents if incident["subject"] == "t50")


def pages(engine, consoles):
    print(f"\n{TABLES:,} tables in {engine}, medians of {REPEATS} alternating requests")
    print(f"{'':20}{SHORT:>6} days{LONG:>6} days   ratio")
    incidents = [incident_of(console) for console in consoles]
    slowest = 0
    for name, (path, proof) in {**PAGES, "The review": ("/review", "t50")}.items():
        rounds = [[timed(fetch, console, path.format(incident=incident), proof)
                   for console, incident in zip(consoles, incidents)] for _ in range(REPEATS)]
        short, long = map(statistics.median, zip(*rounds))
        figures = f"{short:8.1f} ms{long:8.1f} ms"
        if name in PAGES:
            slowest = max(slowest, long)
            yield holds(name, figures, long / short, MOST_RATIO)
        else:
            print(f"{name:20}{figures}{long / short:8.2f}")
    yield holds("The slowest, in ms", f"{'':22}", slowest, MOST_MS)


def waiting_gates(engine, console):
    """Each gate waits for another table, so that none can share its answer."""
    tasks = {name: (fetch, console, *PAGES[name]) for name in ("Tonight", "A partition")}
    tasks["An idle tick"] = (call, console.lab, "tick")
    times = {(name, waiting): [] for name in tasks for waiting in (False, True)}

    def sample(waiting):
        for _ in range(REPEATS):
            for name, task in tasks.items():
                times[name, waiting].append(timed(*task))

    call(console.lab, "tick")
    for _ in range(WAIT_ROUNDS):
        sample(False)
        with ThreadPoolExecutor(WAITERS) as pool:
            gates = [pool.submit(console.get, "/api/v1/gate", table=f"t{n}", date=TOMORROW, wait=f"{WAIT_SECONDS}s")
                     for n in range(WAITERS)]
            time.sleep(3)
            sample(True)
            ended = [gate.result() for gate in gates if gate.done()]
            assert not ended, ("a gate stopped waiting too early", ended[0])
            assert {gate.result().status for gate in gates} == {425}
    print(f"\n{LONG} days in {engine}, medians of {WAIT_ROUNDS * REPEATS}")
    print(f"{'':20}{'no gate':>11}{f'{WAITERS} gates':>11}   ratio")
    for name in tasks:
        alone, beside = (statistics.median(times[name, waiting]) for waiting in (False, True))
        yield holds(name, f"{alone:8.1f} ms{beside:8.1f} ms", beside / alone, MOST_SLOWER)


def one_of_many(console, number):
    """Each on a new connection, and with names that differ, so that anything kept for one would show."""
    table = f"t{number // 10 % TABLES}"
    silence = json.dumps({"table": table, "for": "1m", "reason": f"number {number}"})
    method, path, body, user, statuses = {
        0: ("GET", f"/tables/{table}/partitions/{DAY}", None, "operator_rows", {200}),
        1: ("GET", f"/api/v1/tables/{table}/partitions/{DAY}", None, "viewer", {200}),
        2: ("GET", f"/api/v1/gate?table={table}&date={DAY}", None, "scheduler", {200, 409}),
        3: ("GET", f"/tables/{table}", None, "viewer", {200}),
        4: ("GET", f"/api/v1/gate?table=unknown{number}&date={DAY}", None, "scheduler", {404}),
        5: ("GET", "/api/v1/tables", None, None, {401}),
        6: ("GET", f"/sign-in?n={number}", None, None, {200}),
        7: ("POST", "/api/v1/signals", f'{{"unknown{number}": 1}}', "scheduler", {400}),
        8: ("GET", "/healthz", None, None, {200}),
        9: {9: ("GET", "/", None, "viewer", {200}), 109: ("GET", "/incidents", None, "viewer", {200}),
            209: ("GET", "/metrics", None, "viewer", {200}),
            309: ("POST", "/api/v1/silences", silence, "operator", {200}),
            }.get(number % 400, ("GET", f"/nothing{number}", None, "viewer", {404})),
    }[number % 10]
    reply = console.request(method, path, body, user)
    assert reply.status in statuses, (path, reply)


def memory(console):
    def resident_after(first, end):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda number: one_of_many(console, number), range(first, end)))
        pages_in_memory = int(Path(f"/proc/{console.process.pid}/statm").read_text().split()[1])
        return pages_in_memory * os.sysconf("SC_PAGE_SIZE") / 2**20

    warm, last = resident_after(0, WARM_UP), resident_after(WARM_UP, REQUESTS)
    print(f"\n{'Requests':20}{WARM_UP:>11,}{REQUESTS:>11,}   ratio")
    yield holds("Resident memory", f"{warm:8.1f} MB{last:8.1f} MB", last / warm, MOST_GROWTH)


def measure_all(servers):
    labs = {"SQLite": [in_sqlite(servers, days) for days in (SHORT, LONG)]}
    labs["PostgreSQL"] = [in_postgresql(servers, lab) for lab in labs["SQLite"]]
    for engine, pair in labs.items():
        consoles = [Console(lab) for lab in pair]
        try:
            for console in consoles:
                console.start(now=NOW)
            yield from pages(engine, consoles)
            yield from waiting_gates(engine, consoles[1])
            if engine == "PostgreSQL":
                yield from memory(consoles[1])
        finally:
            for console in consoles:
                console.stop()


def main():
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as top:
        os.chmod(top, 0o1777)  # as root, PostgreSQL runs under its own account
        servers = Servers(top)
        try:
            return not all(list(measure_all(servers)))
        finally:
            servers.stop()


if __name__ == "__main__":
    sys.exit(main())
