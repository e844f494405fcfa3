"""PostgreSQL behind PgBouncer in transaction mode: our settings reach every read, and no other client.

test_cases.py runs the shared cases through it too.
"""

from contextlib import closing

import pytest

from lab import DAY
from servers import Database, PgBouncer, wait_until
from test_odbc import GENERIC, SLEEPERS, SLOW

ROUTES = {"native": ("url", ""), "generic": ("url", GENERIC), "odbc": ("odbc", ""), "odbc-generic": ("odbc", GENERIC),
          "odbc-read-only": ("odbc", "")}
every_route = pytest.mark.parametrize("route", ROUTES)
NUMBERS = "create table t as select i id, i v from generate_series(1, {}) i; analyze t;"


@pytest.fixture
def pooler(servers):
    return servers["pgbouncer"]


@pytest.fixture
def own_pooler(servers):
    started = []

    def start(**options):
        started.append(PgBouncer(servers.folder, servers["postgresql"], **options))
        return started[-1]
    yield start
    for each in started:
        each.stop()


def configure(lab, pooler, source, route, target, table="", settings="", user="postgres"):
    address, dialect = ROUTES[route]
    url = getattr(pooler.before(source), address).replace("postgres@", f"{user}@").replace("=postgres", f"={user}")
    url += ";ReadOnly=1" if route == "odbc-read-only" else ""
    lab.configure(url, target, f'{{ name = "t"; level = "L3"; key = ["id"]; {table} }}',
                  source_settings=dialect + settings)


@every_route
def test_hidden_rows_are_an_error_however_they_are_read(lab, pooler, route):
    source, target = (lab.database("postgresql", NUMBERS.format(rows)) for rows in (100, 50))
    source.sql("do $$ begin create role pooled_reader login; exception when duplicate_object then end $$;"
               "grant select on t to pooled_reader; alter table t enable row level security;"
               "create policy few on t using (id <= 50)")
    pooler.on_every_session(source, "select 1", pooler.url(source.name).replace("postgres@", "pooled_reader@"))
    for table in "", 'method = "pushdown";', 'source_query = "select * from t";':
        configure(lab, pooler, source, route, target, table + 'hash_columns = ["v"];', user="pooled_reader")
        assert "row-level security" in lab.run().failure, table
    assert "row-level security" in lab.run("--level", "L1").failure


@every_route
def test_what_other_clients_left_on_the_sessions_changes_nothing(lab, pooler, route):
    source, target = lab.pair("id int, f float8, fs float8[], i interval",
                              "values (1, 0.30000000000000004, '{0.30000000000000004}', '1 day')",
                              "values (1, 0.3, '{0.3}', '1 day')")
    pooler.on_every_session(source, "set extra_float_digits = -3; set intervalstyle = iso_8601; "
                                    "set default_transaction_isolation = serializable; select 1")
    configure(lab, pooler, source, route, target,
              """source_where = "current_setting('transaction_isolation') = 'read committed'";""")
    assert lab.run().changed == {1: ["f", "fs"]}


@every_route
def test_a_filter_can_neither_write_nor_leave_a_setting(lab, pooler, route):
    source = lab.database("postgresql", NUMBERS.format(3) + "create sequence s")
    untouched, backends = pooler.session_states(source), pooler.on_every_session(source, "select pg_backend_pid()")
    configure(lab, pooler, source, route, source, """source_where = "nextval('s') > 0";""")
    assert "read-only" in lab.run().failure
    configure(lab, pooler, source, route, source, """source_where = "set_config('work_mem', '77kB', false) > ''";""")
    assert lab.run().code == 0
    assert pooler.session_states(source) == untouched
    assert sorted(pooler.on_every_session(source, "select pg_backend_pid()")) == sorted(backends), "none was dropped"


@every_route
@pytest.mark.parametrize("round_robin", [True, False], ids=["in turn", "last used first"])
def test_every_command_leaves_the_sessions_as_they_were(lab, own_pooler, route, round_robin):
    pooler = own_pooler(round_robin=round_robin)
    source, target = (lab.database("postgresql", NUMBERS.format(rows)) for rows in (3000, 2999))
    untouched = pooler.session_states(source)
    configure(lab, pooler, source, route, target,
              'slice_rows = 500; columns = ( { name = "v"; source_sql = "v + 0"; } );',
              "" if "generic" in route else "max_active_queries = 100;")
    assert lab.run().counts == [1, 0, 0]
    assert lab.call("validate").code == 0
    assert "INSERT" in lab.call("repair", "t", "--date", DAY).out
    assert pooler.session_states(source) == untouched


@pytest.mark.threaded
def test_a_snapshot_needs_only_one_server_session(lab, own_pooler):
    pooler = own_pooler(size=1)
    source, target = (lab.database("postgresql", NUMBERS.format(rows)) for rows in (3000, 2999))
    outcome = lab.diff(pooler.before(source), target, "--key", "id", "--slice-rows", 500, "--verbose")
    assert outcome.counts == [1, 0, 0] and "source.t, ctid" in outcome.err


@pytest.mark.parametrize("route", ["native", "odbc"])
def test_a_cancel_ends_our_query_and_no_other(lab, pooler, route):
    source = lab.database("postgresql", SLOW["postgresql"])
    untouched = pooler.session_states(source)
    configure(lab, pooler, source, route, lab.database("sqlite", "create table t (id int, v text)"))
    with closing(pooler.connect(source.name)) as bystander, bystander.cursor() as cursor:
        cursor.execute("begin")
        process = lab.start("run", "--date", DAY)
        wait_until(lambda: source.sql(SLEEPERS["postgresql"]), "the read to block")
        process.terminate()
        assert lab.finish(process).code == 2
        wait_until(lambda: not source.sql(SLEEPERS["postgresql"]), "the query to end")
        cursor.execute("select 1; commit")
    assert pooler.session_states(source) == untouched


@pytest.mark.parametrize("route", ["native", "odbc"])
def test_settings_that_change_how_a_query_is_parsed_come_before_it(lab, pooler, route):
    server = lab.servers["postgresql"]
    source = Database(server, f"unconverted_{route}")
    server.sql("postgres", f"create database {source.name} encoding 'SQL_ASCII' locale 'C' template template0")
    source.sql(r"create table t (id int, v text); insert into t values (1, 'a\b'), (2, 'other');"
               f"alter database {source.name} set standard_conforming_strings = off")
    target = lab.database("sqlite", r"create table t (id int, v text); insert into t values (1, 'a\b')")
    untouched = pooler.session_states(source)
    configure(lab, pooler, source, route, target, r'''source_where = "v = 'a\\b'";''')
    assert lab.run().metric("rows") == ["1", "1"]
    assert pooler.session_states(source) == untouched


@pytest.mark.parametrize("route", ["generic", "odbc-generic"])
def test_one_refused_setting_costs_the_generic_dialect_no_other(lab, pooler, route):
    source = lab.database("postgresql", NUMBERS.format(3))
    (lab.folder / "Nowhere").symlink_to("/usr/share/zoneinfo/UTC")
    lab.env["TZDIR"] = str(lab.folder)
    untouched = pooler.session_states(source)
    pinned = "current_setting('row_security') = 'off' and current_setting('transaction_read_only') = 'on'"
    configure(lab, pooler, source, route, source, f'source_where = "{pinned}";', 'timezone = "Nowhere";')
    assert lab.run().metric("rows") == ["3", "3"]
    assert pooler.session_states(source) == untouched
