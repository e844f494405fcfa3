"""Counts the round trips that each small table adds to a command, for test_round_trips.py and the benchmark."""

from typing import NamedTuple

from lab import DAY
from relay import Relay

GOAL = 3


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
    with Relay(databases[0]) as source, Relay(databases[1]) as target:
        if shape.settings is None:
            outcome = lab.diff(source, target, "--source-max-connections", 1, "--target-max-connections", 1)
        else:
            lab.configure(source, target, f'{{ name = "t*"; level = "L3"; {shape.settings} }}',
                          source_settings="max_connections = 1;", target_settings="max_connections = 1;")
            outcome = lab.run()
    found = [(table["status"], table["rows"]["source"]) for table in outcome.json["tables"]]
    assert found == [("match", shape.rows)] * tables, outcome
    return len(source.trips), len(target.trips)


def trips_per_table(lab, databases, shape, tables):
    """For the source and the target, both empty: the trips for twice `tables` less those for `tables`, per table."""
    counts = []
    for first in (0, tables):
        for database in databases:
            add_tables(database, shape, range(first, first + tables))
        counts.append(count_trips(lab, databases, shape, first + tables))
    return [(more - fewer) / tables for fewer, more in zip(*counts)]
