"""The `references` rule: which rows of the other table count, and waiting for its sync."""

import pytest

from lab import DAY
from servers import wait_until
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
