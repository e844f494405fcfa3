"""What a PostgreSQL history reads for a partition does not grow with the partitions or the open incidents.

tests/unit/test_backfill.c does the same for SQLite.
"""

from datetime import datetime, timedelta

import pytest

from servers import wait_until
from shop import Shop

SESSIONS = "select 1 from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
ROWS_READ = """select (select sum(seq_tup_read) from pg_stat_user_tables)
                    + (select sum(idx_tup_read) from pg_stat_user_indexes)"""


def rows_read(history):
    wait_until(lambda: not history.sql(SESSIONS), "the sessions to report what they read")
    return int(history.sql(ROWS_READ)[0][0])


@pytest.mark.parametrize("analyzed", [False, True], ids=["no statistics", "statistics of a quiet time"])
def test_rows_read_for_each_partition(lab, receivers, analyzed):
    shop = Shop(lab, receivers.http("webhook"), "postgresql")
    hours = [datetime(2026, 7, 1) + timedelta(hours=hour) for hour in range(35 * 24)]
    shop.both("create table t (id int primary key, hour text, v int); create index i on t (hour); insert into t values "
              + ", ".join(f"({n}, '{hour:%Y-%m-%d-%H}', 1)" for n, hour in enumerate(hours)))
    shop.configure('{ name = "t"; level = "L3"; partition = { source = "hour"; target = "hour"; grain = "hour"; }; }',
                   defaults="", top='tick = { poll = "1h"; };')  # a slow machine would count more polls' reads

    def backfill(dates, value):
        shop.target.sql(f"update t set v = {value}")
        before = rows_read(shop.history)
        outcome = lab.run(date=dates)
        assert outcome.code == (value != 1), outcome
        return (rows_read(shop.history) - before) / len(outcome.json["tables"])

    assert lab.call("history").code == 0
    for (table,) in shop.history.sql("select relname from pg_stat_user_tables"):
        shop.history.sql(f"alter table {table} set (autovacuum_enabled = off)")
    if analyzed:
        for value in (2, 1):
            backfill("2026-07-01..2026-07-15", value)
        shop.history.sql("vacuum analyze")

    # A step that read all the earlier of these 480 partitions would add 240.
    costs = [backfill("2026-07-16..2026-08-04", value) for value in (2, 1)]
    assert max(costs) < 150, costs
