"""Values that the history cannot store stop no verdict and no alert."""

import random
import sqlite3
from contextlib import closing

import pytest

from lab import DAY
from servers import Database, PgBouncer
from shop import Shop, signal


@pytest.fixture
def pg_history(lab, receivers):
    return Shop(lab, receivers.http("webhook"), "postgresql")


def differ(shop, name, source, target):
    shop.both(f'create table "{name}" (id int primary key, s text, n int)')
    for side, value, number in ((shop.source, source, 1), (shop.target, target, 2)):
        with closing(side.connect()) as connection:
            connection.execute(f'insert into "{name}" values (1, ?, ?)', (value, number))


def notes_on_history(table):
    return [note for note in table["notes"] if note.startswith("the history")]


def test_an_encoding_that_lacks_characters_loses_nothing(pg_history, lab, redis):
    shop, server = pg_history, pg_history.history.server
    name = f"{shop.history.name}_latin1"
    server.sql("postgres", f"create database {name} encoding 'LATIN1' locale 'C' template template0")
    shop.history = Database(server, name)
    lab.history = shop.history.url
    differ(shop, "订单", "Łukasz é 😀", "<<U+0141>>")
    differ(shop, "plain", "é", "<<0x3C>>")
    shop.configure('{ name = "订单"; owner = "支付"; priority = 1; }, { name = "p*"; }', redis=redis,
                   defaults='level = "L3";')
    (checked,) = [check for check in lab.call("validate", "--format", "json").json["checks"] if check["warnings"]]
    assert (checked["kind"], checked["status"]) == ("history", "ok") and "LATIN1" in checked["warnings"][0]

    for table in ("订单", "plain"):
        signal(redis, table)
    results = shop.tick()
    assert [len(notes_on_history(results[table, DAY])) for table in ("订单", "plain")] == [1, 0]
    assert sorted(shop.alerts()) == [("plain", DAY), ("订单", DAY)] and shop.gate("订单").code == 1
    assert shop.history.sql("select source_value from differences where column_name = 's' order by 1") == [
        ("<<U+0141>>ukasz é <<U+1F600>>",), ("é",)]
    for stored in lab.call("history", "--format", "json").json["checks"]:
        assert stored == {**stored, **results[stored["table"], DAY]}
    assert shop.tick() == {}


def test_a_nul_and_bytes_that_are_not_utf8_are_recorded(any_shop, lab):
    shop = any_shop
    differ(shop, "nul", "a\0b", "a")
    shop.both("create table t_X (id int); create table t_X_Y (id int); create table t_X_Z (id int)")
    shop.source.sql("insert into t_X values (1)")
    for side in (shop.source, shop.target):
        with closing(sqlite3.connect(side.name, isolation_level=None)) as connection:
            connection.execute("pragma writable_schema = on")
            for letter, byte in (("X", "e9"), ("Y", "e8"), ("Z", "e7")):
                connection.execute("update sqlite_master set " + ", ".join(
                    f"{field} = replace({field}, '_{letter}', '_' || cast(x'{byte}' as text))"
                    for field in ("name", "tbl_name", "sql")))
    shop.configure('{ name = "*"; }', defaults='level = "L3";')
    # The last two would be one table in alerts, where each such byte is shown as U+FFFD.
    assert {table["table"]: table["status"] for table in lab.run().json["tables"]} == {
        "nul": "differ", "t_\ufffd": "differ", "t_\ufffd_\ufffd": "error", "*": "error"}
    assert {("nul", DAY), ("t_\ufffd", DAY)} <= set(shop.alerts()) and len(shop.checks()) == 4


def test_a_refused_value_alone_is_left_out(any_shop, lab):
    shop, long = any_shop, "x" * 100
    differ(shop, "t", long, "short")
    shop.configure('{ name = "t"; }', defaults='level = "L3";')
    lab.call("history")
    shop.history.sql("alter table differences add check (length(source_value) <= 99);"
                     "alter table metrics add check (name <> 'rows')" if shop.history.engine == "postgresql" else
                     "create trigger a before insert on differences when length(new.source_value) > 99 "
                     "begin select raise(abort, 'too long'); end;"
                     "create trigger b before insert on metrics when new.name = 'rows' "
                     "begin select raise(abort, 'no'); end")
    outcome = lab.run()
    assert (outcome.code, shop.alerts(), shop.gate("t").code) == (1, [("t", DAY)], 1)
    (note,) = notes_on_history(outcome.table)
    assert "refused a value in 2 " in note and (note,) in shop.history.sql("select message from remarks")
    assert shop.history.sql("select column_name, source_value, target_value from differences order by 1") == [
        ("n", "1", "2"), ("s", "(not stored)", "short")]


@pytest.mark.parametrize("history", ["sqlite", "postgresql", "pooled"])
def test_refused_values_among_many_lines(request, lab, receivers, servers, history):
    shop = Shop(lab, receivers.http("webhook"), "sqlite" if history == "sqlite" else "postgresql")
    if history == "pooled":
        pooler = PgBouncer(servers.folder, servers["postgresql"])
        request.addfinalizer(pooler.stop)
        lab.history = pooler.before(shop.history).url
    for side, letter in ((shop.source, "s"), (shop.target, "t")):
        side.sql("create table t (id int primary key, a text, b text, c text);"
                 "with recursive n(i) as (select 1 union all select i + 1 from n where i < 900) insert into t "
                 f"select i, '{letter}', '{letter}' || (i % 3), '{letter}' || (i % 100 + 10) from n")
    shop.configure('{ name = "t"; }', defaults='level = "L3";')
    lab.call("history")
    refused = "{0}source_value = 's1' or {0}target_value in ('t1', 't2') or {0}ordinal = 0"
    shop.history.sql(f"create trigger a before insert on differences when {refused.format('new.')} "
                     "begin select raise(abort, 'no'); end" if history == "sqlite" else
                     f"alter table differences add check (not ({refused.format('')}))")
    (note,) = notes_on_history(lab.run().table)
    assert "refused a value in 601 " in note and shop.alerts() == [("t", DAY)]
    assert sorted(shop.history.sql("select source_value, target_value, count(*) from differences "
                                   "where coalesce(column_name, '') <> 'c' group by 1, 2")) == [
        ("(not stored)", "(not stored)", 300), ("s", "t", 899), ("s0", "t0", 300), ("s2", "(not stored)", 300)]


@pytest.mark.parametrize("text", ["", "NULL", ' {a,"b"} \\ \\" \n', "$1 ?"])
def test_text_that_looks_like_syntax_is_stored_as_it_is(pg_history, lab, text):
    differ(pg_history, "t", text, None)
    pg_history.configure('{ name = "t"; strict = true; }', defaults='level = "L3";')
    assert lab.run().code == 1
    assert pg_history.history.sql("select source_value, target_value from differences where column_name = 's'") == [
        (text, None)]


@pytest.mark.parametrize("condition, alerted", [("status = 'error'", ["a", "b"]), ("false", ["b"])])
def test_a_refused_check_is_that_tables_error(pg_history, lab, condition, alerted):
    shop = pg_history
    differ(shop, "a", "x", "y")
    differ(shop, "b", "x", "y")
    shop.configure('{ name = "a"; priority = 1; }, { name = "b"; }', defaults='level = "L3";', top="jobs = 1;")
    lab.call("history")
    shop.history.sql(f"alter table checks add check (table_id <> 'a' or {condition})")
    outcome = lab.run()
    assert {table["table"]: table["status"] for table in outcome.json["tables"]} == {"a": "error", "b": "differ"}
    assert (outcome.code, sorted(table for table, _ in shop.alerts())) == (2, alerted) and shop.gate("a").code != 0


def test_a_refused_alert_takes_its_verdict_with_it(pg_history, lab):
    shop = pg_history
    differ(shop, "t", "x", "y")
    shop.configure('{ name = "t"; }', defaults='level = "L3";')
    lab.call("history")
    shop.history.sql("alter table outbox add check (problem <> 'data')")
    assert "could not be recorded" in lab.run().failure
    assert (shop.checks(), shop.alerts()) == ([("t", DAY, "error")], [("t", DAY)])


def test_an_id_too_long_for_an_index_is_shortened(pg_history, lab, redis):
    shop, name = pg_history, "t_" + random.Random(2).randbytes(2000).hex()
    differ(shop, name, "x", "y")
    shop.configure('{ name = "t_*"; }', defaults='level = "L3";', redis=redis)
    assert lab.call("signal", name, "--date", DAY).code == 0
    ((short, _),) = shop.tick()
    assert len(short) < 200 and shop.alerts() == [(short, DAY)] and shop.gate(name).code == 1
    assert short in lab.call("validate").out
