"""A locked table holds up no other's signal, deadline or alert. Each test waits for those while the lock is held."""

from contextlib import contextmanager

import pytest

from lab import DAY
from servers import wait_until
from shop import NIGHT, Blocker, at, signal

pytestmark = pytest.mark.threaded

POLL = 'tick = { poll = "200ms"; };'
DAYS = [f"2026-12-{day}" for day in range(10, 22)]
WAITERS = "select count(*) from pg_stat_activity where wait_event_type = 'Lock' and datname = '{}'"


def waiters(*databases):
    return sum(database.sql(WAITERS.format(database.name))[0][0] for database in databases)


@pytest.fixture
def stalling(pg_shop):
    """A lock on `locked` stops that table's checks in the catalog, and those of the views on it at their first read."""
    pg_shop.create("locked", "bad", "late", days=[DAY, *DAYS])
    pg_shop.both("".join(f"create view view_{i} as select * from locked;" for i in range(3)))
    pg_shop.target.sql("delete from bad where id = 1")
    return pg_shop


@contextmanager
def while_locked(lab, databases, *command, code=0):
    blockers = [Blocker(database, "locked") for database in databases]
    process = lab.start(*command, **at(NIGHT))
    try:
        wait_until(blockers[0].has_a_reader_waiting, "the locked table's check")
        yield
    finally:
        for blocker in blockers:
            blocker.release()
        outcome = lab.finish(process)
    assert outcome.code == code, outcome


def test_partitions_signalled_one_by_one_leave_room_for_another_table(stalling, lab, redis):
    shop = stalling
    shop.configure('{ name = "locked"; }, { name = "bad"; }, { name = "late"; }', redis=redis, top=POLL)
    signal(redis, "locked")
    with while_locked(lab, [shop.source], "tick"):
        for day in DAYS:  # each failed sync shows that a poll has seen the signal before it
            signal(redis, "locked", date=day)
            signal(redis, "late", "failed", date=day)
            wait_until(lambda: ("late", day, "waiting") in shop.checks(), "the next poll")
        signal(redis, "bad")
        wait_until(lambda: ("bad", DAY) in shop.alerts(), "the other table's alert")
        assert waiters(shop.source) == 3, "of max_connections = 4"
    assert sorted(day for table, day, status in shop.checks() if (table, status) == ("locked", "match")) == [*DAYS, DAY]


@pytest.mark.parametrize("jobs", [1, 4])
def test_a_table_with_every_thread_and_reader_slot_holds_up_none_behind_it(stalling, lab, redis, jobs):
    shop = stalling
    shop.configure('{ name = "view_0"; key = ["id"]; priority = 1; }, { name = "bad"; }, '
                   '{ name = "late"; deadline = "+1m"; }', redis=redis, top=POLL)
    for day in DAYS[:6]:
        signal(redis, "view_0", date=day)
    signal(redis, "bad")
    with while_locked(lab, [shop.source, shop.target][:min(jobs, 2)], "tick", "--jobs", jobs):
        wait_until(lambda: {("bad", DAY), ("late", DAY)} <= set(shop.alerts()), "the other tables' alerts")
        assert waiters(shop.source, shop.target) == jobs, "the spare slot is not for the stalled table"


def test_a_server_with_every_thread_and_reader_slot_holds_up_no_other(stalling, lab, redis):
    shop, near = stalling, lab.database("sqlite", f"create table near (id int, dt text); insert into near values "
                                                  f"(1, '{DAY}'); create table copy (id int, dt text)")
    shop.configure("".join(f'{{ name = "view_{i}"; key = ["id"]; priority = 1; }}, ' for i in range(3))
                   + '{ name = "near"; source = "lite"; target = "lite"; target_table = "copy"; }',
                   redis=redis, top=POLL)
    lab.replace_in_config("  dst =", f'  lite = {{ url = "{near.url}"; }};\n  dst =')
    for table in "view_0", "view_1", "view_2", "near":
        signal(redis, table)
    with while_locked(lab, [shop.source], "tick", "--jobs", 2):
        wait_until(lambda: ("near", DAY) in shop.alerts(), "the other server's alert")


def test_a_sync_that_was_running_when_the_stall_began_is_checked_when_it_ends(stalling, lab, redis):
    shop = stalling
    shop.configure('{ name = "bad"; priority = 1; }, { name = "locked"; }', redis=redis, top=POLL)
    signal(redis, "bad", "running")
    signal(redis, "locked")
    with while_locked(lab, [shop.source], "tick", "--jobs", 1):
        signal(redis, "bad")
        wait_until(lambda: ("bad", DAY) in shop.alerts(), "the other table's alert")


def test_run_pages_for_a_finished_table_while_another_of_its_priority_is_locked(stalling, lab):
    shop = stalling
    shop.configure('{ name = "locked"; }, { name = "bad"; }', top=POLL)
    with while_locked(lab, [shop.source], "run", "--date", DAY, code=1):
        wait_until(lambda: ("bad", DAY) in shop.alerts(), "the other table's alert")
