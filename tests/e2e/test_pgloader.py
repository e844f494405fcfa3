"""A real migration: pgloader copies every MariaDB type and every kind of object to PostgreSQL.

What it lost is worked out with plain SQL on both servers, and `diff --migration` must report that and nothing else.
"""

import subprocess
from contextlib import closing
from decimal import Decimal

import pymysql
import pytest

from lab import Lab
from mariadb_types import TYPES

LONG_NAME = "lines_" + "x" * 58
SHOP = f"""
create table Customers (id int auto_increment primary key, email varchar(50), `Signed-Up At` date,
    touched datetime default '2026-01-01' on update current_timestamp, unique key one_email (email));
create table bills (id bigint auto_increment primary key, customer int, amount decimal(10,2), note varchar(20),
    constraint billed foreign key (customer) references Customers (id) on delete cascade,
    constraint positive check (amount > 0));
create table {LONG_NAME} (bill bigint, line int, {LONG_NAME} int, primary key (bill, line));
insert into Customers (email, `Signed-Up At`) values ('a@example.com', '2026-01-05'), ('b@example.com', null);
insert into bills (customer, amount) values (1, 12.5), (2, 7);
insert into {LONG_NAME} values (1, 1, 5);
create view large_bills as select * from bills where amount > 10;
create trigger stamp before insert on bills for each row set new.note = 'stamped';
create procedure close_month() delete from bills;
create function doubled(n int) returns int deterministic return 2 * n;
"""

# pgloader stops at these types unless it is told what to make of them.
CASTS = ["type inet4 to inet", "type inet6 to inet",
         *(f"type {name} to bytea using byte-vector-to-bytea"
           for name in ("polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection"))]


def of_types(*prefixes):
    return [name for name, (declared, _) in TYPES.items() if declared.startswith(prefixes)]


TEXT_TYPES = of_types("char", "varchar", "tinytext", "text", "mediumtext", "longtext", "json", "enum", "uuid")
NUL_TEXTS = ["char", "varchar", "tinytext", "text", "mediumtext", "longtext"]

# For the types' tables: an expression on each server that gives the same text for the same value, and how to read it.
COMPARABLE = {name: forms for names, forms in [
    (of_types("tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "double", "year"),
     ("v + 0", "v", Decimal)),
    (["boolean", "bit_1"], ("v + 0", "v::int", Decimal)),
    (["bit_12", "bit_64"], ("bin(v)", "v", lambda digits: int(digits, 2))),
    (["float"], ("v + 0e0", "v::real::float8", Decimal)),
    (TEXT_TYPES, ("hex(convert(v using utf8mb4))", "encode(convert_to(v::text, 'UTF8'), 'hex')", bytes.fromhex)),
    (of_types("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "polygon", "multi", "geometryc"),
     ("hex(v)", "encode(v, 'hex')", bytes.fromhex)),
    (["set"], ("v", "array_to_string(v, ',')", str)),
    (["date"], ("v", "v", str)),
    (["time", "time_span"], ("time_to_sec(v)", "extract(epoch from v)", Decimal)),
    (["datetime", "timestamp"],
     ("timestampdiff(microsecond, '1970-01-01', v)", "extract(epoch from v) * 1000000", Decimal)),
    (["inet4", "inet6"], ("v", "host(v)", str)),
    (["point", "linestring", "geometry"],
     ("regexp_replace(st_astext(v), '[A-Z(),]+', ' ')", "translate(v::text, '[](),', '     ')",
      lambda numbers: [float(number) for number in numbers.split()])),
] for name in names}

# What pgloader 3.6 loses, by table and by the place of the value in TYPES.
ROWS_LOST = {
    ("boolean", 3): "changed",  # 2 becomes true
    ("float", 3): "changed",  # printed to six digits
    **{("bit_12", place): "missing" for place in (1, 2, 3)},  # padded to 16 bits, which the column refuses
    **{(name, 6): "changed" for name in NUL_TEXTS},  # the NUL is dropped
    ("latin1", 2): "changed",  # the euro sign becomes a control character
    ("date", 4): "missing",  # the zero date is refused
    **{("time_span", place): "missing" for place in (2, 3)},  # no time of day
    **{("timestamp", place): "changed" for place in (1, 2)},  # read in the server's zone, and written as UTC
    ("geometry", 2): "missing",  # the column becomes a point
}

# Each with a statement that shows the loss: the source and the target answer it differently.
OBJECTS_LOST = {
    ("check", "positive"): "update bills set amount = -1",
    ("check", "v"): "update t_json set v = 'no JSON'",
    ("view", "large_bills"): "select count(*) from large_bills",
    ("trigger", "stamp"): "insert into bills (id, amount) values (-1, 1) returning note",
    ("routine", "close_month"): "call close_month()",
    ("routine", "doubled"): "select doubled(2)",
}
# Each with a statement that both sides refuse, or that both answer alike.
OBJECTS_KEPT = {
    ("sequence", "Customers"): "insert into Customers (email) values ('c@example.com') returning id",
    ("sequence", "bills"): "insert into bills (amount) values (1) returning id",
    ("unique", "Customers"): "update Customers set email = 'a@example.com'",
    ("foreign_key", "bills"): "update bills set customer = 9",
    ("primary_key", "bills"): "update bills set id = 1",
}


@pytest.fixture(scope="module")
def migrated(servers, tmp_path_factory):
    """A lab, the source and the target."""
    lab = Lab(servers, tmp_path_factory.mktemp("pgloader"))
    source, target = lab.database("mysql", SHOP), lab.database("postgresql")
    for name, (declared, values) in TYPES.items():
        rows = ", ".join(f"({place}, {value})" for place, value in enumerate(["null", *values]))
        source.sql(f"create table t_{name} (id int primary key, v {declared}); insert into t_{name} values {rows}")
    script = lab.folder / "migration.load"  # pgloader takes the notice that a name is cut for a failure
    script.write_text(f"""load database from {source.url} into {target.url} with on error resume next
                          set timezone to 'UTC', client_min_messages to 'error' cast {", ".join(CASTS)};""")
    done = subprocess.run(["pgloader", "--root-dir", lab.folder / "pgloader", script], text=True, timeout=120,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert "Reset Sequences" in done.stdout, done.stdout[-3000:]
    return lab, source, target


def rows_lost_by_sql(source, target):
    lost = {}
    for name in TYPES:
        source_form, target_form, read = COMPARABLE[name]
        selects = [(source, f"select id, cast({source_form} as char) from t_{name}"),
                   (target, f"select id, ({target_form})::text from t_{name}")]
        before, after = ({place: text if text is None else read(text) for place, text in side.sql(select)}
                         for side, select in selects)
        assert after.keys() <= before.keys()
        lost |= {(name, place): "changed" if place in after else "missing"
                 for place in before if place not in after or after[place] != before[place]}
    return lost


def answer(database, statement):
    """The statement's rows, or "refused". It is rolled back."""
    with closing(database.connect()) as connection, connection.cursor() as cursor:
        cursor.execute("begin")
        try:
            cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []
        except (connection.DatabaseError, pymysql.Error):
            return "refused"
        finally:
            cursor.execute("rollback")


def test_the_schema_has_every_type_that_the_server_has(migrated):
    _, source, _ = migrated
    used = {name for (name,) in source.sql("select data_type from information_schema.columns "
                                           "where table_schema = database()")}
    plugins = {name for (name,) in source.sql("select plugin_name from information_schema.plugins "
                                              "where plugin_type = 'DATA TYPE'")}
    assert plugins and plugins <= used
    assert len(used) == 39


def test_sql_confirms_the_lost_rows(migrated):
    assert rows_lost_by_sql(*migrated[1:]) == ROWS_LOST


@pytest.mark.parametrize("way", ["stream", "pushdown", "odbc"])
def test_exactly_the_losses_are_reported(migrated, way):
    lab, source, target = migrated
    sides = (source.odbc, target.odbc) if way == "odbc" else (source, target)
    outcome = lab.diff(*sides, "--migration", "--method", "pushdown" if way == "pushdown" else "stream")
    tables, objects = outcome.json["tables"], outcome.json["objects"]
    assert outcome.code == 1, [table["error"] for table in tables if table["error"]]
    assert len(tables) == len(TYPES) + 3
    assert {(table["table"].removeprefix("t_"), int(row["key"]["id"])): row["kind"]
            for table in tables for row in table["differences"]} == ROWS_LOST
    assert {table["table"] for table in tables if table["severity"] != "none"} == {f"t_{name}" for name, _ in ROWS_LOST}
    assert {(found["kind"], found["name"]): found["status"] for found in objects
            if found["status"] != "match"} == dict.fromkeys(OBJECTS_LOST, "missing")
    causes = {table["table"]: [cause["code"] for cause in table["causes"]] for table in tables}
    assert [causes[name] for name in ("t_latin1", "t_text", "t_timestamp")] == [
        ["charset"], ["stripped_characters"], ["time_shift"]]
    assert OBJECTS_KEPT.keys() <= {(found["kind"], found["table"]) for found in objects if found["status"] == "match"}


def test_sql_confirms_the_lost_objects_and_the_kept_ones(migrated):
    _, source, target = migrated
    for statement in OBJECTS_LOST.values():
        assert answer(source, statement) != answer(target, statement), statement
    for (kind, _), statement in OBJECTS_KEPT.items():
        answers = [answer(source, statement), answer(target, statement)]
        assert answers == ([[(3,)]] if kind == "sequence" else ["refused"]) * 2, statement
