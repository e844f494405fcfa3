"""A small source, its copy, a history and a webhook: what the tests of the service work with."""

import json

import pytest

from lab import DAY
from receivers import channels
from servers import Database

NIGHT = "2026-12-25T01:00:00Z"


def at(time):
    """The options that start the program's clock at that time."""
    return {"env": {"ODSRECON_NOW": time}}


class Shop:
    def __init__(self, lab, hook, history, engine="sqlite"):
        self.lab, self.hook = lab, hook
        self.source, self.target = lab.database(engine), lab.database(engine)
        if history == "sqlite":
            self.history = Database(lab.servers["sqlite"], str(lab.history_path))
        else:
            self.history = lab.database(history)
            lab.history = self.history.url

    def both(self, statements):
        self.source.sql(statements)
        self.target.sql(statements)

    def create(self, *names, rows=3, days=(DAY,)):
        """Equal tables of (id, dt, v), with that many rows on each day."""
        values = ", ".join(f"({day_index * 100000 + row}, '{day}', {row})"
                           for day_index, day in enumerate(days) for row in range(1, rows + 1))
        self.both("".join(f'create table "{name}" (id int primary key, dt text, v int); '
                          f'insert into "{name}" values {values};' for name in names))

    def configure(self, tables, top="", redis=None, defaults='partition = "dt";', hook="", **settings):
        signals = f'signals = {{ url = "{redis.url}"; }};' if redis else ""
        self.lab.configure(self.source, self.target, tables, defaults=defaults,
                           top=f'{signals} {channels(self.hook.channel("hook", hook))} {top}', **settings)

    def tick(self, now=NIGHT, code=0):
        """What it checked, as {(table, partition): result}."""
        outcome = self.lab.call("tick", "--format", "json", **at(now))
        assert outcome.code == code, outcome
        return {(t["table"], t["partition"]): t for t in json.loads(outcome.out or '{"tables": []}')["tables"]}

    def gate(self, table, *arguments, date=DAY, now=NIGHT):
        return self.lab.call("gate", table, "--date", date, *arguments, **at(now))

    def checks(self, columns="table_id, partition_id, status"):
        return self.history.sql(f"select {columns} from checks order by id")

    def alerts(self, kind="odsrecon.alert"):
        return [(table["table"], table["partition"]) for table in self.hook.tables(kind)]


def signal(redis, table, value="success", date=DAY):
    text = value if isinstance(value, str) else json.dumps(value)
    assert redis.cli("set", f"odsrecon:sync:{table}:{date}", text) == "OK"


def verdict(redis, table, date=DAY):
    return json.loads(redis.cli("get", f"odsrecon:verdict:{table}:{date}") or "null")


class Blocker:
    """Keeps every reader of a PostgreSQL table waiting, until it is released."""

    def __init__(self, database, table):
        self.database, self.connection = database, database.connect()
        self.connection.cursor().execute(f"begin; lock table {table} in access exclusive mode")

    def has_a_reader_waiting(self):
        return self.database.sql("select 1 from pg_stat_activity where wait_event_type = 'Lock' "
                                 "and datname = current_database()")

    def release(self):
        self.connection.close()


@pytest.fixture
def shop(lab, receivers):
    return Shop(lab, receivers.http("webhook"), "sqlite")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_shop(request, lab, receivers):
    """Once with each kind of history."""
    return Shop(lab, receivers.http("webhook"), request.param)


@pytest.fixture
def pg_shop(lab, receivers):
    """With its tables in PostgreSQL, where a Blocker can hold a check up."""
    return Shop(lab, receivers.http("webhook"), "sqlite", engine="postgresql")
