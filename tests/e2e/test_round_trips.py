"""A small table takes few round trips, and loses none of its guards for that."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from servers import wait_until
from test_server_features import slices_of
from trip_counter import GOAL, SHAPES, Shape, trips_per_table

TABLES = 4
PAIRS = [("mysql", "postgresql"), ("postgresql", "mysql"), ("mysql", "mysql")]
ROWS = ", ".join(f"({number})" for number in range(2000))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("engines", PAIRS, ids="-".join)
def test_a_small_table_takes_few_round_trips(lab, engines, shape):
    trips = trips_per_table(lab, [lab.database(engine) for engine in engines], SHAPES[shape], TABLES)
    assert 1 <= min(trips) <= max(trips) <= GOAL


def test_nested_types_take_no_trips_of_their_own(lab):
    databases = [lab.database("postgresql", """
        create domain price as numeric(9,2); create type size as enum ('s');
        create type line as (price price, sizes size[], tags varchar(5)[])""") for _ in "ab"]
    shape = Shape(columns="id int primary key, dt date, v text, first line, rest line[], address inet")
    assert trips_per_table(lab, databases, shape, TABLES) == [2, 2]


TABLE_ROWS = "select table_rows from information_schema.tables where table_schema = database()"
SAID_TO_BE_SMALL = {
    "postgresql": f"""create table t (id int primary key) with (autovacuum_enabled = off); insert into t values (-1);
                      analyze t; insert into t values {ROWS}""",
    "mysql": f"""create table t (id int primary key) stats_persistent = 1, stats_auto_recalc = 0;
                 insert into t values (-1); analyze table t; {TABLE_ROWS}; insert into t values {ROWS}"""}


@pytest.mark.parametrize("engine", SAID_TO_BE_SMALL)
def test_a_table_that_grew_since_it_was_analyzed_is_sliced(lab, engine):
    source, target = (lab.database(engine, SAID_TO_BE_SMALL[engine]) for _ in "ab")
    target.sql("delete from t where id = 1999")
    outcome = lab.diff(source, target, "--slice-rows", 400, "-v")
    assert outcome.counts == [1, 0, 0]
    assert len(slices_of(outcome)) > 1


def test_a_table_that_the_server_takes_for_small_is_read_whole(lab):
    source, target = (lab.database("mysql", SAID_TO_BE_SMALL["mysql"]) for _ in "ab")
    target.sql("delete from t where id = 1999")
    with closing(source.connect()) as job, job.cursor() as cursor:
        cursor.execute("begin")
        cursor.execute("delete from t")  # InnoDB's count drops at once, though others still see the rows
        assert source.sql(TABLE_ROWS) == [(0,)]
        outcome = lab.diff(source, target, "--slice-rows", 400, "-v")
    assert (outcome.counts, set(slices_of(outcome))) == ([1, 0, 0], {"all rows"})


@pytest.mark.parametrize("route", ["url", "odbc"])
@pytest.mark.parametrize("change", ["alter table t add v int default 7",
                                    "drop table t; create table t (id int, v int); insert into t values (1, 7)"],
                         ids=["altered", "replaced"])
def test_the_columns_are_read_after_waiting_for_a_job(lab, route, change):
    source, target = lab.pair("id int primary key, v int", "values (1, 7)", "values (1)", "id int")
    with ThreadPoolExecutor(1) as pool, closing(target.connect()) as job, job.cursor() as cursor:
        cursor.execute(f"begin; {change}")
        pending = pool.submit(lab.diff, source, getattr(target, route), "t")
        wait_until(lambda: pending.done() or target.sql("select 1 from pg_locks where not granted"), "the wait")
        cursor.execute("commit")
        outcome = pending.result()
    assert (outcome.table["status"], outcome.table["coverage"]["uncovered"]) == ("match", []), outcome


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
def test_of_two_unique_keys_the_first_by_name_is_taken(lab, engine):
    columns = "a int not null, b int not null, constraint second unique (a), constraint first unique (b)"
    source, target = lab.pair(columns, "values (1, 2)", "values (1, 2)", engine=engine)
    assert lab.diff(source, target).table["coverage"]["key"] == ["b"]


@pytest.mark.parametrize("name", ["t", "shown"])
def test_column_grants_are_noticed_on_a_table_and_on_a_view(lab, name):
    source, target = (lab.database("mysql", """create table t (id int primary key, v int); insert into t values (1, 1);
                                               create view shown as select * from t""") for _ in "ab")
    source.sql(f"create user only_id_{name}; grant select (id) on {name} to only_id_{name}")
    outcome = lab.diff(source.url.replace("//root@", f"//only_id_{name}@"), target, name)
    assert "only some columns" in outcome.failure
