"""Counts the round trips that each small table adds to a command, for test_round_trips.py and the benchmark."""

import socket
import socketserver
import threading
from contextlib import suppress
from typing import NamedTuple

from lab import DAY

GOAL = 3


class TripHandler(socketserver.BaseRequestHandler):
    def handle(self):
        self.client_spoke_last = False
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as upstream:
            threading.Thread(target=self.pump, args=(upstream, self.request, False), daemon=True).start()
            self.pump(self.request, upstream, True)

    def pump(self, sender, receiver, from_client):
        with suppress(OSError):
            receiver.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := sender.recv(1 << 16):
                if from_client and not self.client_spoke_last:
                    self.server.requests.append(data)
                self.client_spoke_last = from_client
                receiver.sendall(data)
            receiver.shutdown(socket.SHUT_WR)


class TripCounter(socketserver.ThreadingTCPServer):
    """A proxy before a database. A round trip starts whenever a client sends first, or after the server has."""

    def __init__(self, database):
        super().__init__(("127.0.0.1", 0), TripHandler)
        self.upstream, self.requests = database.server.port, []
        self.url = database.url.replace(f":{self.upstream}/", f":{self.server_address[1]}/")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()  # waits for the sessions to end


class Shape(NamedTuple):
    columns: str = "id int primary key, dt date, v varchar(9)"
    rows: int = 2
    settings: str | None = ""  # of `run`; None for a `diff` of the whole schema


SHAPES = {
    "a key": Shape(),
    "no key": Shape(columns="id int, dt date, v varchar(9)"),
    "a partition": Shape(settings='partition = "dt";'),
    "1,000 rows": Shape(rows=1000),
    "JSON and an enum": Shape(columns="id int primary key, dt date, v {enum}, doc json"),
    "a diff of the whole schema": Shape(settings=None),
}


def add_tables(database, shape, numbers):
    postgresql = database.engine == "postgresql"
    columns = shape.columns.format(enum="letter" if postgresql else "enum('a')")
    rows = ", ".join(f"({row}, '{DAY}', 'a')" for row in range(shape.rows))
    if postgresql and 0 in numbers:
        database.sql("create type letter as enum ('a')")
    database.sql("".join(f"create table t{number} ({columns}); insert into t{number} (id, dt, v) values {rows};"
                         for number in numbers))


def count_trips(lab, databases, shape, tables):
    """The trips to the source and to the target. One session a side makes the cost of connecting a constant."""
    with TripCounter(databases[0]) as source, TripCounter(databases[1]) as target:
        if shape.settings is None:
            outcome = lab.diff(source, target, "--source-max-connections", 1, "--target-max-connections", 1)
        else:
            lab.configure(source, target, f'{{ name = "t*"; level = "L3"; {shape.settings} }}',
                          source_settings="max_connections = 1;", target_settings="max_connections = 1;")
            outcome = lab.run()
    found = [(table["status"], table["rows"]["source"]) for table in outcome.json["tables"]]
    assert found == [("match", shape.rows)] * tables, outcome
    return len(source.requests), len(target.requests)


def trips_per_table(lab, databases, shape, tables):
    """For the source and the target, both empty: the trips for twice `tables` less those for `tables`, per table."""
    counts = []
    for first in (0, tables):
        for database in databases:
            add_tables(database, shape, range(first, first + tables))
        counts.append(count_trips(lab, databases, shape, first + tables))
    return [(more - fewer) / tables for fewer, more in zip(*counts)]
