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


def masked_pair(lab, key="primary key"):
    """The sync masks `mobile`. It has lost row 9, kept row 10 too long, and has a wrong v in row 1."""
    def table(numbers, mobile):
        rows = ", ".join(f"({number}, {number}, '{mobile}{number}')" for number in numbers)
        return lab.database("sqlite", f"create table t (id int {key}, v int, mobile text); insert into t values {rows}")
    source, target = table(range(1, 10), "1301234000"), table([*range(1, 9), 10], "130****000")
    target.sql("update t set v = 0 where id = 1")
    return source, target


@pytest.mark.parametrize("settings", ['level = "L1";', 'level = "L2";', 'level = "L3"; ignore_columns = ["mob*"];',
                                      'level = "L3"; hash_columns = ["id", "v"];'])
def test_a_column_that_the_sync_changes_is_left_with_the_rows_that_need_it(lab, settings):
    source, target = masked_pair(lab)
    lab.configure(source, target, f'{{ name = "t"; {settings} }}')
    fix = lab.call("repair", "t", "--date", DAY, "--format", "json").json
    assert [fix[count] for count in ("missing", "extra", "changed", "unsafe")] == [0, 1, 1, 1]
    assert fix["transformed_columns"] == ["mobile"] and "1301234" not in fix["sql"]
    assert "Leaves alone mobile" in fix["sql"] and "id = 9: it needs a value for mobile" in fix["sql"]
    target.sql(fix["sql"])
    assert target.sql("select id, v, mobile from t order by id") == [(n, n, f"130****000{n}") for n in range(1, 9)]


def test_without_a_key_the_masked_rows_are_not_replaced(lab):
    source, target = masked_pair(lab, key="")
    lab.configure(source, target, '{ name = "t"; }')
    script = lab.call("repair", "t", "--date", DAY).out
    target.sql(script)
    assert "1301234" not in script and target.sql("select id from t order by id") == [(n,) for n in range(2, 9)]


@pytest.mark.parametrize("settings, flags", [('level = "L2";', ["--overwrite", "MOBILE"]), ('level = "L3";', [])],
                         ids=["named", "compared"])
def test_such_a_column_is_written_if_it_is_named_or_compared(lab, settings, flags):
    source, target = masked_pair(lab)
    lab.configure(source, target, f'{{ name = "t"; {settings} }}')
    assert "no column 'phone'" in lab.call("repair", "t", "--date", DAY, "--overwrite", "phone").err
    target.sql(lab.call("repair", "t", "--date", DAY, *flags).out)
    assert lab.run("--level", "L3").code == 0


def test_an_empty_target_cannot_show_what_the_sync_changes_and_the_script_says_so(lab):
    source, target = masked_pair(lab)
    target.sql("delete from t")
    lab.configure(source, target, '{ name = "t"; }')
    assert "-- Writes mobile as the source has it" in lab.call("repair", "t", "--date", DAY).out


@pytest.mark.parametrize("key", ["primary key", ""], ids=["key", "no key"])
@pytest.mark.parametrize("masked", [True, False])
def test_a_column_that_is_mostly_null_goes_by_the_values_that_it_has(lab, key, masked):
    source, target = masked_pair(lab, key)
    for side in (source, target):
        side.sql("update t set mobile = null where id > 4" if masked else "update t set mobile = 'x' where id > 3")
    lab.configure(source, target, '{ name = "t"; }')
    fix = lab.call("repair", "t", "--date", DAY, "--format", "json").json
    assert (fix["transformed_columns"], "1301234" in fix["sql"]) == ((["mobile"], False) if masked else ([], True))
