"""What else depends on a server's version: its catalog, slices, load, repair, the history, and being too old."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import test_history
import test_round_trips
import test_server_features
from database_servers import MYSQL_VERSIONS, POSTGRESQL_VERSIONS, VERSIONS, ServersWith, database_on, engine_of
from lab import DAY
from servers import wait_until
from shop import Shop
from test_server_features import slices_of

ROWS = ", ".join(f"({number}, {number})" for number in range(2000))


def numbered(lab, version, columns="id int primary key, v int", then="select 1"):
    analyze = "analyze t" if engine_of(version) == "postgresql" else "analyze table t"
    return database_on(lab.servers, version,
                       f"create table t ({columns}); insert into t values {ROWS}; {then}; {analyze}")


def as_reader(database):
    """Its URL, for a new account that has only SELECT."""
    user = f"reader_{database.name}"
    database.sql(f"create user {user}; grant select on t to {user}")
    return re.sub(r"//\w+@", f"//{user}@", database.url)


@pytest.mark.parametrize("key", ["int", "decimal(9,2)"], ids=["arithmetic", "stepping"])
@pytest.mark.parametrize("version", VERSIONS)
def test_slices_are_cut_by_the_key(lab, version, key):
    source = numbered(lab, version, f"id {key} primary key, v int")
    outcome = lab.diff(as_reader(source), numbered(lab, "postgresql", then="delete from t where v % 500 = 0"),
                       "--slice-rows", 400, "-v")
    assert outcome.counts == [4, 0, 0]
    assert len([label for label in slices_of(outcome) if "id" in label]) == 5


@pytest.mark.parametrize("version, by_pages", [("postgresql-9.6", False), ("postgresql-11", False),
                                               ("postgresql-18", True)])
def test_page_ranges_are_used_only_where_each_is_not_a_full_scan(lab, version, by_pages):
    outcome = lab.diff(numbered(lab, version, "id int, v int"), numbered(lab, "postgresql"), "--slice-rows", 400, "-v")
    assert outcome.counts == [0, 0, 0]
    assert ["ctid" in label for label in slices_of(outcome)] == ([True] * 5 if by_pages else [False])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_table_that_grew_since_it_was_analyzed_is_sliced(lab, version):
    lab.servers = ServersWith(lab.servers, version)
    test_round_trips.test_a_table_that_grew_since_it_was_analyzed_is_sliced(lab, engine_of(version))


@pytest.mark.parametrize("name", ["t", "shown"])
@pytest.mark.parametrize("version", MYSQL_VERSIONS)
def test_column_grants_are_noticed(lab, version, name):
    lab.servers = ServersWith(lab.servers, version)
    test_round_trips.test_column_grants_are_noticed_on_a_table_and_on_a_view(lab, name)


def test_slices_keep_the_nulls_that_an_unchecked_not_null_lets_stay(lab):
    source = numbered(lab, "postgresql-18", "id int unique, v int",
                      "insert into t values (null, 0); alter table t add constraint later not null id not valid")
    outcome = lab.diff(source, numbered(lab, "postgresql"), "--key", "id", "--slice-rows", 400, "-v")
    assert len(slices_of(outcome)) > 1
    assert outcome.counts == [1, 0, 0]


BUSY = {"postgresql": ("begin; lock gate", "select 1 from pg_locks where not granted"),
        "mysql": ("lock tables gate write",
                  "select 1 from information_schema.processlist where state like 'Waiting for t%'")}


@pytest.mark.parametrize("version", VERSIONS)
def test_an_account_with_select_alone_pauses_while_the_server_is_busy(lab, version):
    source, target = numbered(lab, version, then="create table gate (id int)"), numbered(lab, "postgresql")
    arguments = [as_reader(source), target, "t", "--source-max-active-queries", 3, "--source-max-pause", "1s"]
    lock, waiting = BUSY[source.engine]
    with ThreadPoolExecutor(4) as pool, closing(source.connect()) as holder:
        holder.cursor().execute(lock)
        for _ in range(4):
            pool.submit(source.sql, "select * from gate")
        wait_until(lambda: len(source.sql(waiting)) == 4, "the source to be busy")
        assert "stayed over max_active_queries" in lab.diff(*arguments).failure
    assert lab.diff(*arguments, "--jobs", 1).code == 0


@pytest.mark.parametrize("address", ["url", "odbc"])
@pytest.mark.parametrize("version", VERSIONS)
def test_the_server_has_its_own_timeout_and_a_read_only_session(lab, version, address):
    settings = {"postgresql": "current_setting('statement_timeout') = '65s' and "
                              "current_setting('transaction_read_only') = 'on'",
                "mysql": "@@max_execution_time = 65000 and @@transaction_read_only"}[engine_of(version)]
    outcome = lab.diff(getattr(numbered(lab, version), address), numbered(lab, "postgresql"), "t",
                       "--source-query-timeout", "60s", "--source-where", settings)
    assert outcome.metric("rows") == ["2000", "2000"]


@pytest.mark.parametrize("address", ["url", "odbc"])
@pytest.mark.parametrize("version", VERSIONS)
def test_init_proposes_a_config_that_validates_and_runs(lab, version, address):
    source, target = (database_on(lab.servers, version, """
        create table orders (id serial primary key, amount decimal(9,2), note varchar(9) default 'x');
        insert into orders values (1, 2.5, 'a'); create view recent as select * from orders""") for _ in "ab")
    proposed = lab.call("init", getattr(source, address), getattr(target, address))
    assert 'key = ["id"]' in proposed.out and 'sums = ["amount"]' in proposed.out and "recent" in proposed.out, proposed
    lab.config_path.write_text(proposed.out)
    validated = lab.call("validate")
    assert (validated.code, re.findall("damages|could not be tried", validated.out)) == (0, []), validated
    assert lab.run().counts == [0, 0, 0]


@pytest.mark.parametrize("version, definition", [
    ("postgresql-9.6", "create table t (id int); create table part () inherits (t)"),
    *((version, "create table t (id int) partition by list (id); create table part partition of t default")
      for version in POSTGRESQL_VERSIONS[1:])])
def test_only_a_declared_partition_is_left_out_of_a_whole_diff(lab, version, definition):
    sides = [database_on(lab.servers, version, f"{definition}; insert into part values (1)") for _ in "ab"]
    assert {table["table"]: table["rows"]["source"] for table in lab.diff(*sides).json["tables"]} == (
        {"t": 1, "part": 1} if "inherits" in definition else {"t": 1})


@pytest.mark.parametrize("version, identity, twice", [
    ("postgresql-9.6", "serial", "int"), ("postgresql-11", "int generated always as identity", "int"),
    ("postgresql-18", "int generated always as identity", "int generated always as (v * 2) virtual"),
    *((version, "int auto_increment", "int generated always as (v * 2) virtual") for version in MYSQL_VERSIONS)])
def test_repair_of_numbered_and_generated_columns(lab, version, identity, twice):
    source = lab.database("sqlite", "create table t (id int primary key, v int, twice int); "
                                    "insert into t values (1, 5, 10), (7, 6, 12)")
    target = database_on(lab.servers, version, f"create table t (id {identity} primary key, v int, twice {twice}); "
                                               "insert into t (v) values (1), (2)")
    lab.configure(source, target, '{ name = "t"; level = "L3"; }')
    assert lab.run().counts == [1, 1, 1]
    target.sql(lab.call("repair", "t", "--date", DAY).out)
    assert lab.run().counts == [0, 0, 0]


@pytest.mark.parametrize("version", POSTGRESQL_VERSIONS)
@pytest.mark.parametrize("check", [test_server_features.test_repair_writes_arrays_and_rows,
                                   test_server_features.test_a_row_is_found_again_by_an_array_or_a_row])
def test_nested_values(lab, version, check):
    lab.servers = ServersWith(lab.servers, version)
    check(lab)


@pytest.mark.parametrize("version", POSTGRESQL_VERSIONS)
def test_geometric_values_are_streamed_as_a_new_server_prints_them(lab, version):
    source, target = (database_on(lab.servers, each, "create table t (id int primary key, p point); "
                                  f"insert into t values (1, '(0.1,1e-7)'), (2, '({x},0)')")
                      for each, x in ((version, "0.30000000000000004"), ("postgresql", "0.3")))
    assert lab.diff(source, target).changed == {2: ["p"]}


@pytest.mark.parametrize("version", POSTGRESQL_VERSIONS)
@pytest.mark.parametrize("check", [test_history.test_a_result_is_stored_plainly_and_read_back_whole,
                                   test_history.test_the_manual_names_every_column_and_its_queries_run,
                                   test_history.test_differs_since_and_escalation])
def test_the_history(lab, receivers, version, check):
    lab.servers = ServersWith(lab.servers, version)
    check(Shop(lab, receivers.http("webhook"), "postgresql"), lab)


@pytest.mark.parametrize("address", ["url", "odbc"])
def test_postgresql_9_5_is_refused_by_name_and_read_by_the_generic_dialect(lab, address):
    sides = getattr(numbered(lab, "postgresql-9.5"), address), numbered(lab, "postgresql"), "t"
    refused = lab.diff(*sides)
    assert refused.code == 2
    assert all(words in refused.out + refused.err for words in ("PostgreSQL 9.5.4", "9.6", "generic")), refused
    assert lab.diff(*sides, "--source-dialect", "generic").counts == [0, 0, 0]


def test_a_history_on_postgresql_9_5_is_refused_by_name_and_left_empty(lab):
    history = database_on(lab.servers, "postgresql-9.5", "select 1")
    lab.history = history.url
    lab.configure(numbered(lab, "postgresql"), numbered(lab, "postgresql"), '{ name = "t"; }')
    refused = lab.call("run", "--date", DAY)
    assert refused.code == 2 and "PostgreSQL 9.5.4" in refused.err and "9.6" in refused.err, refused
    assert history.sql("select 1 from pg_tables where schemaname = 'public'") == []
