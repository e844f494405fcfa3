"""What `repair` fixes, and what it leaves. Random tables are repaired in test_properties.py."""

import pytest

from lab import DAY


def repair(lab, source, target, settings="", *flags):
    lab.configure(source, target, f'{{ name = "t"; level = "L3"; {settings} }}')
    script = lab.call("repair", "t", "--date", DAY, *flags).out
    target.sql(script)
    return script


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_only_the_partition_and_the_exact_key_are_touched(lab, engine):
    source = lab.database("sqlite", "create table t (id text primary key, v text); "
                                    "insert into t values ('a', 'x''); --\n\\'), ('b', '2'), ('c', '3')")
    target = lab.database(engine, """create table t (id varchar(9), v text, dt date); insert into t values
        ('a', '1', '2026-12-24'), ('b', '2', '2026-12-24'), ('B', '2', '2026-12-24'), ('a', '0', '2026-12-23')""")
    repair(lab, source, target, 'partition = { target = "dt"; };')
    assert sorted((key, value, str(day)) for key, value, day in target.sql("select * from t")) == [
        ("a", "0", "2026-12-23"), ("a", "x'); --\n\\", DAY), ("b", "2", DAY), ("c", "3", DAY)]


def test_what_the_target_cannot_hold_is_left_and_said(lab):
    source = lab.database("postgresql", """create table t (id text primary key, n numeric, s text, at timestamp,
        i text);
        insert into t values (E'1\\nDROP TABLE t;', 1.234, '', null, '1'), ('2', 1000, '', null, '1'),
        ('3', 1, 'long', null, '1'), ('4', 1, '', '2026-12-24 10:00:00.5', '1'), ('5', 1, '', null, '32768'),
        ('6', 1, '', null, 'x'), ('7', 1, '', null, null), ('8', 1.5, null, '0044-03-15 BC', '-32768')""")
    target = lab.database("postgresql",
                          "create table t (id text, n numeric(5,2), s varchar(3) not null, at timestamp(0), "
                          "i smallint not null)")
    script = repair(lab, source, target)
    assert script.count("-- Not fixed") == 7 and "numeric(5,2) cannot hold the source's n" in script
    assert target.sql("select id from t") == [("8",)] and lab.run().counts == [7, 0, 0]


def test_identity_generated_and_self_updating_columns(lab):
    source = lab.database("mysql", "create table t (id int primary key, v int, twice int, up timestamp); "
                                   "insert into t values (1, 5, 10, '2026-12-24'), (2, 6, 12, '2026-12-24')")
    for engine, identity, touch in (("postgresql", "generated always as identity", ""),
                                    ("mysql", "auto_increment", "on update now()")):
        target = lab.database(engine, f"""create table t (id int {identity} primary key, v int,
            up timestamp null {touch},
            twice int generated always as (v * 2) stored); insert into t (v, up) values (1, '2026-12-24')""")
        repair(lab, source, target)
        assert lab.run().code == 0


def test_rows_in_flight_and_masked_values_are_left(lab):
    columns = "create table t (id int primary key, card text, up timestamp); insert into t values"
    source = lab.database("sqlite",
                          f"{columns} (1, 'a', '2026-12-25 00:40:00'), (2, 'secret', null), (3, 'c', '2026-12-24')")
    target = lab.database("sqlite", f"{columns} (1, 'a', '2026-12-24'), (2, 'b', null), (3, 'c', '2026-12-23')")
    script = repair(lab, source, target, 'updated_column = "up"; mask_columns = ["card"];', "--as-of",
                    "2026-12-25T00:30:00Z")
    assert "1 row in flight" in script and "mask_columns" in script and "secret" not in script
    assert [line.split(" WHERE ")[1] for line in script.splitlines() if " WHERE " in line] == ["`id` = 3;"]


@pytest.mark.parametrize("settings", ['target_query = "select * from t";', """target_where = "since <= '{date}'";"""])
def test_change_logs_and_zipper_tables_are_refused(lab, settings):
    sides = [lab.database("sqlite", "create table t (id int, since date)") for _ in "ab"]
    lab.configure(*sides, f'{{ name = "t"; {settings} }}')
    outcome = lab.call("repair", "t", "--date", DAY)
    assert (outcome.code, outcome.out) == (2, "") and "zipper" in outcome.err
