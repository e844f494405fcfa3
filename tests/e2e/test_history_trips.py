"""The round trips to a PostgreSQL history do not grow with what is written or read."""

from contextlib import ExitStack
from datetime import date, timedelta

import pytest

from lab import DAY
from receivers import channels
from relay import Relay
from servers import PgBouncer
from shop import Shop, at

FEW, MANY = 2, 100
GROUPED = 'group_wait = "1m"; body_template = "{}";'
SLACK = 10  # the server may answer in parts while the client still sends, which the relay counts too


def days(count):
    """That many days, ending with DAY."""
    return [str(date.fromisoformat(DAY) - timedelta(days=back)) for back in reversed(range(count))]


@pytest.fixture
def new_shop(lab, receivers, servers):
    """Makes a Shop, with an empty history behind its `relay`."""
    with ExitStack() as stack:
        def make(pooled=False):
            shop = Shop(lab, receivers.http("anything"), "postgresql")
            database = shop.history
            if pooled:
                pooler = PgBouncer(servers.folder, servers["postgresql"])
                stack.callback(pooler.stop)
                database = pooler.before(database)
            shop.relay = stack.enter_context(Relay(database))
            lab.history = shop.relay.url
            return shop
        yield make


def trips_of(shop, *arguments, code=0, now="2026-12-25T01:00:00Z"):
    shop.relay.trips.clear()
    outcome = shop.lab.call(*arguments, **at(now))
    assert outcome.code == code, outcome
    return len(shop.relay.trips)


def count(shop, rows):
    return shop.history.sql(f"select count(*) from {rows}")[0][0]


def backfilled(shop, size, settings='partition = "dt";', top=""):
    """With an open incident on each of that many days, and no channel."""
    shop.create("t", days=days(size))
    shop.target.sql("delete from t where v = 1")
    shop.lab.configure(shop.source, shop.target, f'{{ name = "t"; {settings} }}', top=top)
    trips_of(shop, "run", "--date", f"{days(size)[0]}..{DAY}", code=1)
    assert count(shop, "open_incidents") == size
    return shop


@pytest.mark.parametrize("pooled", [False, True])
def test_recording_a_wide_table_for_many_channels(new_shop, lab, pooled):
    shop, columns = new_shop(pooled), [f"c{n}" for n in range(30)]
    for side, shift in ((shop.source, 0), (shop.target, 1)):
        side.sql(f"create table t (id int primary key, dt text, kind int, {' int, '.join(columns)} int);"
                 "with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000) "
                 f"insert into t select i, '{DAY}', i % 50, {', '.join([f'i + {shift}'] * len(columns))} from n")
    shop.target.sql("".join(f"alter table t add only{n} int;" for n in range(60)))
    sums = ", ".join(f'"{column}"' for column in columns)
    lab.configure(shop.source, shop.target,
                  f'{{ name = "t"; level = "L3"; partition = "dt"; sums = [{sums}]; group_by = ["kind"]; }}',
                  top=channels(*(shop.hook.channel(f"hook{n}") for n in range(60))))
    trips_of(shop, "run", "--date", DAY, code=1)
    assert (count(shop, "differences"), count(shop, "outbox")) == (30000, 60)
    assert min(count(shop, "metrics"), count(shop, "schema_findings")) >= 60
    assert shop.relay.trips_to_record() <= 25


def test_recording_what_makes_many_partitions_due(new_shop):
    shop = new_shop()
    shop.both("create table t (id int primary key, dt text, changed timestamp)")
    shop.configure(f'{{ name = "t"; revisit = "{MANY}d"; updated_column = "changed"; allow_empty = true; }}')
    trips_of(shop, "run", "--date", DAY)
    assert count(shop, "partitions") == MANY + 1 and shop.relay.trips_to_record() <= 25


def test_recording_a_pass_that_closes_many_incidents(new_shop):
    shop = backfilled(new_shop(), MANY, settings="")
    shop.source.sql("delete from t where v = 1")
    trips_of(shop, "run", "--date", "2026-12-25")
    assert count(shop, "open_incidents") == 0 and shop.relay.trips_to_record() <= 25


def report(shop):
    return trips_of(shop, "report", "--date", f"{days(MANY)[0]}..{DAY}", "--format", "json")


def prune(shop):
    shop.lab.add_to_config('retention = { row_values = "1d"; metrics = "1d"; };')
    shop.history.sql("update incidents set closed_at = opened_at")
    trips = trips_of(shop, "run", "--date", DAY, "--no-alert", code=1, now="2026-12-28T01:00:00Z")
    assert count(shop, "checks") == 1
    return trips


def close_by_hand(shop):
    trips = trips_of(shop, "ack", "t", "--close")
    assert count(shop, "open_incidents") == 0
    return trips


def tell_a_new_channel(shop):
    shop.lab.add_to_config(channels(shop.hook.channel("hook", GROUPED)))
    trips = trips_of(shop, "run", "--date", DAY, code=1)
    assert (count(shop, "outbox where outcome = 'sent'"), len(shop.hook.accepted)) == (count(shop, "incidents"), 1)
    return trips


@pytest.mark.parametrize("step", [report, prune, close_by_hand, tell_a_new_channel])
def test_a_step_over_many_partitions_costs_as_much_as_over_few(new_shop, step):
    few, many = (step(backfilled(new_shop(), size)) for size in (FEW, MANY))
    assert many <= few + SLACK


def test_many_tables_fall_due_in_one_short_transaction(new_shop):
    shop, names = new_shop(), [f"t{n}" for n in range(MANY)]
    shop.create(*names)
    shop.configure(", ".join(f'{{ name = "{name}"; }}' for name in names))
    trips_of(shop, "tick")
    first_lease = next(place for place, trip in enumerate(shop.relay.trips) if b"pg_try_advisory_lock" in trip)
    assert len(shop.checks()) == MANY and first_lease <= 25
