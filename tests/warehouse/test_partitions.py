"""A day of MariaDB and of PostgreSQL against Parquet through Trino and ORC through Spark."""

from decimal import Decimal

import pytest

from counting_relay import CountingRelay
from value_pairs import METHOD_USED

pytestmark = pytest.mark.usefixtures("running_clusters")

ROWS, PER_DAY = 60000, 20000
FIRST = PER_DAY + 1
MISSING, CHANGED_AMOUNT, CHANGED_MEMO, CHANGED_TIME, EXTRA = FIRST + 10, FIRST + 21, FIRST + 32, FIRST + 43, 70000
CLUSTERS = ["trino", "spark"]

# One row every 4.32 seconds, from 23 December, so that rows fall on both edges of the 24th.
SOURCES = {
    "postgresql": f"""
        create table orders (id bigint primary key, shop int, amount decimal(18,2), rate float8, memo varchar(200),
                             paid boolean, at timestamp(6)) with (autovacuum_enabled = false);
        insert into orders select i, i % 7, (i % 1000 - 300) * 0.25, i / 7::float8,
               case when i % 10 > 0 then '订单😀 ' || md5(i::text) end, i % 2 = 0,
               timestamp '2026-12-23' + (i - 1) * interval '4.32 s' from generate_series(1, {ROWS}) i""",
    "mysql": f"""
        create table orders (id bigint primary key, shop int, amount decimal(18,2), rate double, memo varchar(200),
                             paid tinyint(1), at datetime(6));
        insert into orders select i, i % 7, (i % 1000 - 300) * 0.25, i / 7e0,
               if(i % 10 > 0, concat('订单😀 ', md5(i)), null), i % 2 = 0,
               timestamp '2026-12-23 00:00:00' + interval (i - 1) * 4320000 microsecond
        from (select cast(seq as signed) i from seq_1_to_{ROWS}) n""",
}
PLANTED = f"""
    select id, shop, cast(amount + if(id = {CHANGED_AMOUNT}, 0.01, 0) as decimal(18,2)) amount, rate,
           if(id = {CHANGED_MEMO}, '订单? ', memo) memo, paid, if(id = {CHANGED_TIME}, {{later}}, at) at, dt
    from (select if(i = {MISSING}, {EXTRA}, i) id, cast(i % 7 as int) shop, (i % 1000 - 300) * 0.25 amount,
                 i / 7e0 rate, if(i % 10 > 0, concat('订单😀 ', {{md5}}), null) memo, i % 2 = 0 paid, {{at}} at,
                 concat('2026-12-', cast(cast(23 + floor((i - 1) / {PER_DAY}) as int) as varchar(2))) dt
          from {{numbers}}) made"""
TARGETS = {
    "trino": "create table orders with (format = 'PARQUET', partitioned_by = array['dt']) as " + PLANTED.format(
        md5="lower(to_hex(md5(to_utf8(cast(i as varchar)))))",
        at="date_add('millisecond', (i - 1) * 4320, timestamp '2026-12-23 00:00:00.000000000')",
        later="cast(substr(cast(at as varchar), 1, 23) || '001' as timestamp(9))",
        numbers=f"(select a * 1000 + b i from unnest(sequence(0, {ROWS // 1000 - 1})) x (a), "
                "unnest(sequence(1, 1000)) y (b))"),
    "spark": "set hive.exec.dynamic.partition.mode=nonstrict;\n"
             "create table orders partitioned by (dt) stored as orc as " + PLANTED.format(
                 md5="md5(cast(i as string))", later="at + interval 1 microsecond",
                 at="timestamp_micros(unix_micros(timestamp '2026-12-23') + (i - 1) * 4320000)",
                 numbers=f"range(1, {ROWS + 1}) n (i)"),
}


def source_of(servers, engine):
    database = servers[engine].database()
    database.sql(SOURCES[engine])
    return database


def target_of(servers, cluster):
    """The other days' files are ruined, so any query that does not prune them fails."""
    database = servers[cluster].database()
    database.sql(TARGETS[cluster])
    files = list(database.server.files(database.name).glob("orders/dt=2026-12-2[35]/[!.]*"))
    assert files
    for path in files:
        path.write_bytes(b"ruined" * 100)
    return database


def configure(lab, source, target, level, method):
    lab.configure(source, target, f"""{{ name = "orders"; level = "{level}"; method = "{method}";
        partition = {{ source = "at"; target = "dt"; }}; sums = ["amount"]; group_by = ["shop"]; }}""")


def assert_planted_are_found(outcome, level, method, rows):
    assert outcome.table["error"] is None and outcome.metric("rows") == [str(rows)] * 2
    planted = {"L1": {}, "L2": {MISSING: ("missing", []), EXTRA: ("extra", [])}}
    planted["L3"] = {**planted["L2"], CHANGED_AMOUNT: ("changed", ["amount"]), CHANGED_MEMO: ("changed", ["memo"]),
                     CHANGED_TIME: ("changed", ["at"])}
    assert planted[level] == {int(row["key"]["id"]): (row["kind"], list(row.get("columns") or []))
                              for row in outcome.table["differences"]}
    if level != "L1":
        total = sum((i % 1000 - 300) * Decimal("0.25") for i in range(FIRST, FIRST + rows))
        assert outcome.table["method"] == METHOD_USED[method]
        assert [Decimal(side) for side in outcome.metric("sum:amount")] == [total, total + Decimal("0.01")]
        assert [metric["group"] for metric in outcome.table["metrics"] if metric["group"]] == [
            {"shop": str(CHANGED_AMOUNT % 7)}]


@pytest.mark.parametrize("level", ["L1", "L2", "L3"])
@pytest.mark.parametrize("method", METHOD_USED)
@pytest.mark.parametrize("engine", ["mysql", "postgresql"])
@pytest.mark.parametrize("cluster", CLUSTERS)
def test_exactly_the_planted_differences_are_found(lab, once, cluster, engine, method, level):
    configure(lab, once(source_of, engine), once(target_of, cluster), level, method)
    assert_planted_are_found(lab.run(), level, method, PER_DAY)


@pytest.mark.parametrize("engine", ["mysql", "postgresql"])
@pytest.mark.parametrize("cluster", CLUSTERS)
def test_by_default_the_rows_stay_in_the_cluster(lab, once, cluster, engine):
    with CountingRelay(once(target_of, cluster)) as relay:
        configure(lab, once(source_of, engine), relay, "L3", "auto")
        outcome = lab.run()
    assert (outcome.table["method"], outcome.counts) == ("mixed", [1, 1, 3])
    assert relay.received < PER_DAY * 16, "less than the random bytes in the memos alone"


@pytest.mark.parametrize("cluster", CLUSTERS)
def test_a_ruined_partition_is_an_error(lab, once, cluster):
    configure(lab, once(source_of, "postgresql"), once(target_of, cluster), "L3", "auto")
    outcome = lab.run(date="2026-12-23")
    assert (outcome.code, outcome.table["status"]) == (2, "error")


def test_trino_against_spark(lab, once):
    lab.configure(once(target_of, "trino"), once(target_of, "spark"),
                  '{ name = "orders"; level = "L3"; key = ["id"]; partition = "dt"; }')
    outcome = lab.run()
    assert (outcome.table["method"], outcome.counts) == ("pushdown", [0, 0, 0])


@pytest.mark.parametrize("method", METHOD_USED)
@pytest.mark.parametrize("cluster", CLUSTERS)
def test_an_old_snapshot_with_flagged_rows_is_checked_against_its_digest(lab, cluster, method):
    source = lab.database("mysql", "create table t (id int primary key, v decimal(9,2), s text); "
                                   "insert into t values (1, 1.5, '订单'), (2, 2, null)")
    target = lab.servers[cluster].database()

    def load(name, amount):
        target.sql(f"""create table {name} as select id, cast(v as decimal(9,2)) v, s, gone, dt
            from (values (1, {amount}, '订单', false), (2, 2.0, null, false), (3, 3.0, 'x', true)) r (id, v, s, gone)
            cross join (values ('2026-12-20'), ('2026-12-24')) d (dt)""")
        lab.configure(source, target, f"""{{ name = "t"; target_table = "{name}"; level = "L3"; method = "{method}";
            partition = {{ target = "dt"; }}; deleted_column = "gone"; }}""")

    load("kept", 1.5)
    tables = [lab.run(date=day).table for day in ("2026-12-20", "2026-12-24", "2026-12-20")]
    assert [table["status"] for table in tables] == ["match"] * 3
    assert [table["method"] for table in tables] == [METHOD_USED[method]] * 2 + ["history"]
    load("overwritten", 1.6)
    assert [cause["code"] for cause in lab.run(date="2026-12-20").table["causes"]] == ["rewritten"]
