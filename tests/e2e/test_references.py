"""The `references` rule: which rows of the other table count, and waiting for its sync."""

import pytest

from lab import DAY
from servers import rows_read_from, wait_until
from shop import NIGHT, Blocker, at, signal

RULE = '{ check = "references"; column = "v"; table = "users"; to = "id"; }'
ORDERS = f'{{ name = "orders"; partition = "dt"; rules = ({RULE}); }}'
LATER = "2026-12-25T02:30:00Z"


def found(outcome):
    (orders,) = [table for table in outcome.json["tables"] if table["table"] == "orders"]
    assert orders["status"] != "error", orders["error"]
    (rule,) = orders["rules"]
    return rule["failing"], rule["origin"], [int(key["id"]) for key in rule["keys"]]


@pytest.mark.parametrize("columns, partition, rows", [
    ("dt date", '"dt"', ["'2025-12-31'", f"'{DAY}'", "'2026-12-25'"]),
    ("dt timestamp", '"dt"', ["'2025-12-31 10:00:00'", f"'{DAY} 23:59:59'", "'2026-12-25 00:00:00'"]),
    ("dt int", '"dt"', ["20251231", "20261224", "20261225"]),
    ("m text, d int", '{ source = "m"; target = ({ column = "m"; format = "%Y-%m"; }, '
                      '{ column = "d"; format = "%d"; }); }', ["'2026-11', 30", "'2026-12', 24", "'2026-12', 25"])])
@pytest.mark.parametrize("engine", ["postgresql", "sqlite"])
def test_it_reads_all_partitions_up_to_this_one(lab, engine, columns, partition, rows):
    tables = (f"create table users (id int, {columns}); insert into users values "
              + ", ".join(f"({i}, {row})" for i, row in enumerate(rows, 1))
              + "; create table orders (id int primary key, dt text, v int); insert into orders values "
              + ", ".join(f"({i}, '{DAY}', {i})" for i in (1, 2, 3)))
    lab.configure(lab.database(engine, tables), lab.database(engine, tables),
                  f'{ORDERS}, {{ name = "users"; partition = {partition}; }}')
    assert found(lab.run("--tables", "orders"))[::2] == (1, [3])
    assert "m text" in columns or found(lab.run("--tables", "orders"))[1] == "source"


def test_of_a_snapshot_it_reads_the_same_partition(shop, lab):
    shop.create("orders")
    shop.source.sql("create table users (uid int); insert into users values (1), (2)")
    shop.target.sql(f"create table ods_users (id text, dt text, gone boolean); insert into ods_users values "
                    f"('1.0', '{DAY}', 0), ('2', '2026-12-23', 0), ('3', '{DAY}', 1)")
    users = ('{ name = "us*"; target_table = "ods_{name}"; partition = { target = "dt"; }; deleted_column = "gone"; '
             'columns = ({ name = "uid"; target = "id"; }); }')
    shop.configure(f"{ORDERS}, {users}".replace('to = "id"', 'to = "uid"'), defaults="")
    assert found(lab.run("--tables", "orders")) == (2, "sync", [2, 3]), "the source lacks only one of them"
    shop.source.sql("delete from users where uid = 2")
    assert found(lab.run("--tables", "orders")) == (2, "source", [2, 3])


@pytest.mark.parametrize("settings, message", [
    ('partition = { source = "dt"; target = "dt"; format = "%d/%m/%Y"; };', "do not sort by time"),
    ("""source_where = "dt = '{date}'"; target_where = "dt = '{date}'";""", "picked by a date in its SQL")])
def test_earlier_partitions_that_cannot_be_selected_are_an_error(shop, lab, settings, message):
    shop.create("orders", "users")
    shop.configure(f'{ORDERS}, {{ name = "users"; {settings} }}', defaults="")
    assert message in lab.run("--tables", "orders").failure


def test_a_source_that_is_cut_at_the_partitions_end_makes_a_snapshot(shop, lab):
    shop.create("orders", "users")
    shop.target.sql("update users set dt = '2026-12-23' where id = 3")
    shop.configure(f"""{ORDERS}, {{ name = "users"; partition = {{ target = "dt"; }};
                   source_where = "dt < '{{end}}'"; }}""", defaults="")
    assert found(lab.run("--tables", "orders")) == (1, "sync", [3])


@pytest.mark.parametrize("settings", ['baseline = "signal";', 'max_age = "1d";'])
def test_a_source_that_is_spared_is_not_asked_for_an_origin(lab, redis, settings):
    source, target = (lab.database("mysql", "create table users (id int); insert into users values (7); create table "
                                            f"orders (id int primary key, dt date, v int); insert into orders values "
                                            f"(1, '{DAY}', 1)") for _ in range(2))
    lab.configure(source, target, f'{ORDERS}, {{ name = "users"; {settings} }}',
                  top=f'signals = {{ url = "{redis.url}"; }};')
    outcome, rows_read = rows_read_from(source, "users", lambda: lab.run("--tables", "orders", "--force"))
    assert (found(outcome), rows_read) == ((1, None, [1]), 0)


@pytest.mark.parametrize("picked", ['name = "userId";', 'type = "int*";'])
def test_the_other_tables_column_rules_apply(shop, lab, picked):
    shop.create("orders", rows=1)
    shop.source.sql("create table users (userId int); insert into users values (1)")
    shop.target.sql("create table users (user_id text); insert into users values ('u1')")
    users = f'{{ name = "users"; columns = ({{ {picked} target_sql = "substr({{column}}, 2) + 0"; }}); }}'
    shop.configure(f"{ORDERS}, {users}".replace('to = "id"', 'to = "userId"'), defaults="")
    assert found(lab.run("--tables", "orders")) == (0, None, [])


def test_a_revisited_row_may_refer_to_a_later_partition(shop, lab):
    shop.create("orders", "users", days=["2026-12-23"])
    shop.configure(f'{ORDERS}, {{ name = "users"; }}', defaults='partition = "dt"; revisit = "1d"; allow_empty = true;')
    assert lab.run(date="2026-12-23").code == 0
    shop.both(f"insert into users values (9, '{DAY}', 9); update orders set v = 9 where id = 1")
    later = lab.run("--tables", "orders")
    assert (later.code, [table["partition"] for table in later.json["tables"]]) == (0, ["2026-12-23", DAY])


def test_several_columns_and_a_table_that_refers_to_itself(shop, lab, redis):
    shop.both("create table orders (id int primary key, a int, b text, pa int, pb text); insert into orders values "
              "(1, 1, 'x', null, 'q'), (2, 2, 'y', 1, 'x'), (3, 3, 'z', 1, 'y'), (4, 4, 'w', 1, 'X')")
    shop.configure('{ name = "orders"; rules = ({ check = "references"; column = ["pa", "pb"]; table = "orders"; '
                   'to = ["a", "b"]; }); }', defaults="", redis=redis)
    signal(redis, "orders")
    assert found(lab.run()) == (2, "source", [3, 4])


@pytest.fixture
def waiting(shop, redis):
    """orders has been synced, and users has not."""
    shop.create("orders", "users")
    shop.target.sql("delete from users")
    shop.configure(f'{ORDERS}, {{ name = "users"; }}', redis=redis)
    shop.lab.call("signal", "orders", "--date", DAY, **at(NIGHT))
    return shop


def load_users(shop, redis):
    shop.target.sql(f"insert into users values (1, '{DAY}', 1), (2, '{DAY}', 2), (3, '{DAY}', 3)")
    signal(redis, "users")


def test_a_run_waits_for_the_other_tables_sync(waiting, lab, redis):
    for state in (None, "running", "failed"):
        if state:
            signal(redis, "users", state)
        held = lab.run("--tables", "orders", **at(LATER))
        assert (held.code, held.table["notes"]) == (75, [f"rule references:v waits for the sync of users {DAY}"])
    assert waiting.checks() == [] and waiting.gate("orders").code == 75
    load_users(waiting, redis)
    assert found(lab.run()) == (0, None, []) and waiting.gate("orders").code == 0


def test_force_does_not_wait(waiting, lab):
    assert found(lab.run("--tables", "orders", "--force")) == (3, "sync", [1, 2, 3])


def test_tick_checks_it_once_when_the_other_table_arrives(waiting, redis):
    assert waiting.tick() == {}
    load_users(waiting, redis)
    checked = {name: table["severity"] for (name, _), table in waiting.tick().items()}
    assert checked == {"orders": "none", "users": "none"}
    assert waiting.tick() == {} and waiting.alerts() == [] and waiting.gate("orders").code == 0


@pytest.mark.parametrize("damage, gate", [("", 75), ("delete from orders where id = 1", 1)])
def test_a_late_table_does_not_hold_back_the_comparison(waiting, redis, damage, gate):
    waiting.target.sql(damage)
    assert waiting.tick() == {}
    (rule,) = waiting.tick(LATER)["orders", DAY]["rules"]
    assert (rule["passed"], rule["failing"], waiting.gate("orders", now=LATER).code) == (None, None, gate)
    assert waiting.tick(LATER) == {} and len(waiting.alerts()) == bool(damage)
    load_users(waiting, redis)
    assert waiting.tick(LATER)["orders", DAY]["rules"][0]["passed"]
    assert waiting.gate("orders", now=LATER).code == bool(damage) and waiting.tick(LATER) == {}


def test_nor_can_that_comparison_open_the_gate_at_any_severity(waiting, lab):
    lab.replace_in_config(RULE, RULE + ', { check = "rows"; min = 5; }')
    waiting.tick(LATER)
    assert [waiting.gate("orders", "--fail-on", least, now=LATER).code for least in ("warning", "critical")] == [1, 75]


def test_that_comparison_is_retried_after_an_error(waiting):
    waiting.source.sql("alter table orders rename to away")
    assert waiting.tick(LATER)["orders", DAY]["status"] == "error"
    waiting.source.sql("alter table away rename to orders")
    assert waiting.tick("2026-12-25T04:00:00Z")["orders", DAY]["status"] == "match"
    assert waiting.tick("2026-12-25T05:00:00Z") == {}


@pytest.mark.parametrize("damage, level", [("", "L2"), ("update orders set v = null", "L3")])
def test_it_is_made_once_after_a_forced_check_too(shop, lab, damage, level):
    shop.create("orders", "users")
    shop.target.sql(damage)
    shop.configure(f'{ORDERS}, {{ name = "users"; signal = true; }}', defaults='partition = "dt"; signal = false;',
                   redis=lab.servers["redis"], top='timezone = "UTC";')
    lab.servers["redis"].cli("flushall")
    shop.tick("2026-12-24T12:00:00Z")
    lab.run("--tables", "orders", "--force", "--level", level, **at("2026-12-24T13:00:00Z"))
    assert ("orders", DAY) in shop.tick(LATER) and shop.tick("2026-12-25T02:31:00Z") == {}
    assert shop.gate("orders", now=LATER).code == (1 if damage else 75)


def test_a_mistyped_table_that_a_glob_could_give_is_an_error(waiting, lab):
    lab.replace_in_config('table = "users"', 'table = "usres"')
    lab.replace_in_config('name = "users"', 'name = "u*"')
    assert "did you mean 'users'" in waiting.tick(LATER)["orders", DAY]["error"]


@pytest.mark.parametrize("settings, loaded, running", [
    ('partition = { source = "dt"; target = "dt"; grain = "hour"; };', f"{DAY}T23", f"{DAY}T22"),
    ("partition = false;", DAY, "2026-12-25")])
def test_it_waits_for_any_sync_that_writes_what_it_reads(waiting, lab, redis, settings, loaded, running):
    lab.replace_in_config('name = "users";', f'name = "users"; {settings}')
    signal(redis, "users", date=loaded)
    signal(redis, "users", "running", date=running)
    held = lab.run("--tables", "orders", **at("2026-12-26T01:00:00Z"))
    assert (held.code, held.table["notes"]) == (75, [f"rule references:v waits for the sync of users {running}"])
    signal(redis, "users", date=running)
    assert found(lab.run("--tables", "orders", **at("2026-12-26T01:00:00Z")))[0] == 3


def test_without_signals_tick_waits_for_the_other_tables_time(shop):
    shop.create("orders", "users")
    shop.configure(f'{ORDERS}, {{ name = "users"; at = "04:00"; }}', defaults='partition = "dt"; at = "01:00";',
                   top='timezone = "UTC";')
    shop.tick("2026-12-25T00:30:00Z")
    assert shop.tick("2026-12-25T03:59:00Z") == {}
    assert set(shop.tick("2026-12-25T04:00:30Z")) == {("orders", DAY), ("users", DAY)}


def test_a_reload_during_the_check_is_no_broken_rule(pg_shop, lab, redis):
    shop = pg_shop
    shop.create("orders", "users")
    shop.configure(f'{ORDERS}, {{ name = "users"; }}', redis=redis)
    for name in ("orders", "users"):
        signal(redis, name)
    blocker = Blocker(shop.target, "orders")
    running = lab.start("run", "--date", DAY, "--tables", "orders", "--format", "json")
    wait_until(blocker.has_a_reader_waiting, "the check to begin")
    signal(redis, "users", "running")
    shop.target.sql("delete from users")
    blocker.release()
    assert (lab.finish(running).code, shop.alerts(), shop.gate("orders").code) == (75, [], 75)
