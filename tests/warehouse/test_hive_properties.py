"""The random tables, with Hive as the target. PROPERTY_TABLES sets how many there are for each version."""

import base64
import itertools
import os
import random
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest

from hive_server import INSTANT, STORAGE, VERSIONS
from test_properties import ZONES, Table

BATCH = 5
BATCHES = int(os.environ.get("PROPERTY_TABLES", 20)) // BATCH
SETUPS = list(itertools.product(STORAGE, ["postgresql", "mysql"]))


def field(kind, value):
    """A value as it is written in a file of STORAGE["text"]."""
    if value is None:
        return r"\N"
    if kind.startswith("array<"):
        return "\2".join(field("", element) for element in value)
    if kind == "binary":
        return base64.b64encode(value).decode()
    return str(bool(value) if kind == "boolean" else value).replace("\\", r"\\").replace("\n", r"\n")


def without_lone_nulls(rows):
    """In a text file, an array of one NULL is written as a NULL array is."""
    return [tuple((None, None) if value == (None,) else value for value in row) for row in rows]


def load_into_hive(table, database, storage):
    """Hive reads the rows from a text file, and writes any other kind of table itself."""
    kinds = [column.stores[1].type for column in table.columns]
    columns = ", ".join(f"{column.name} {kind}" for column, kind in zip(table.columns, kinds))
    staged = table.name if storage == "text" else f"staged_{table.name}"
    database.sql(f"create table {staged} ({columns}) {STORAGE['text']}")
    (database.server.files(database.name) / staged / "rows").write_text("".join(
        "\1".join(field(kind, column.write(1, value)) for column, kind, value in zip(table.columns, kinds, row)) + "\n"
        for row in table.rows[1]))
    if storage != "text":
        database.sql(f"create table {table.name} ({columns}) {STORAGE[storage]};\n"
                     "set hive.vectorized.execution.enabled=false;\n"  # or 3.1 leaves binary in base64
                     f"insert into {table.name} select * from {staged}")


@pytest.mark.parametrize("batch", range(BATCHES))
def test_exactly_the_planted_faults_are_found(lab, hive, batch):
    """Four batches take every kind of table, and each version pairs them with other sources."""
    version = VERSIONS.index(hive.removeprefix("hive-"))
    storage, engine = SETUPS[2 * batch % len(SETUPS) + (batch + batch // len(STORAGE) + version) % 2]
    rng, zone = random.Random(f"{hive} {batch}"), ZONES[(batch + version) % len(ZONES)]
    left_out = [] if storage == "text" else [("hive", INSTANT)]
    tables = {f"t{number}": Table(rng, f"t{number}", (engine, "hive"), ZoneInfo(zone), left_out)
              for number in range(BATCH)}
    source, target = lab.database(engine), lab.database(hive)
    with closing(source.connect()) as connection:
        for table in tables.values():
            table.rows = list(map(without_lone_nulls, table.rows))
            if table.name == "t0":  # each broken rule takes a query of its own
                table.add_rules()
            table.load(0, source, connection)
            load_into_hive(table, target, storage)

    def run(method):
        lab.configure(source, target, ", ".join(table.settings() for table in tables.values()),
                      top=f'timezone = "{zone}";', defaults=f'level = "L3"; method = "{method}";')
        return lab.run()

    streamed = run("stream")
    assert len(streamed.json["tables"]) == BATCH
    for result in streamed.json["tables"]:
        tables[result["table"]].check(result)
    assert run("pushdown").findings == run("auto").findings == streamed.findings
