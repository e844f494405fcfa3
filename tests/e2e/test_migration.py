"""diff --migration: each kind of object, between each pair of engines, and what the output says."""

import pytest

from migrated import BROKEN, account, findings, matched_kinds, only, schema
from relay import Relay

KINDS = set(BROKEN)


@pytest.fixture(scope="module")
def copies(servers):
    """copies(engine, without) is made once. No test changes one."""
    made = {}

    def get(engine, without=None):
        if (engine, without) not in made:
            made[engine, without] = servers[engine].database()
            made[engine, without].sql(schema(engine, without))
        return made[engine, without]

    return get


@pytest.mark.parametrize("source, target, way", [
    ("mysql", "postgresql", "url"), ("postgresql", "postgresql", "url"), ("mysql", "mysql", "url"),
    ("sqlite", "sqlite", "url"), ("postgresql", "mysql", "odbc"), ("sqlite", "postgresql", "odbc")])
def test_breaking_one_object_gives_exactly_that_finding(lab, copies, source, target, way):
    kinds = KINDS - {"routine"} if source == "sqlite" else KINDS
    original = getattr(copies(source), way)
    whole = lab.diff(original, getattr(copies(target, "nothing"), way), "--migration")
    assert (whole.code, findings(whole), matched_kinds(whole), whole.json["notes"]) == (0, [], kinds, [])
    quicker = ["--schema-only"] if way == "odbc" else []  # no driver has to prove itself again
    for kind in sorted(kinds):
        broken = lab.diff(original, getattr(copies(target, kind), way), "--migration", *quicker)
        assert [(each[0], each[1], each[3]) for each in findings(broken)] == [(kind, *BROKEN[kind])], broken
        assert (broken.code, {table["status"] for table in broken.json["tables"]}) == (1, {"match"})


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_odbc_catalog_functions_give_keys_views_and_routines(lab, copies, engine):
    def diff(without):
        return lab.diff(copies(engine).odbc, copies(engine, without).odbc, "--migration", "--schema-only",
                        "--source-dialect", "generic", "--target-dialect", "generic")
    kinds = {"primary_key", "unique", "foreign_key", "view"} | ({"routine"} if engine != "sqlite" else set())
    whole = diff("nothing")
    assert (whole.code, matched_kinds(whole)) == (0, kinds), whole
    assert findings(whole) == [(kind, None, None, "not_compared")
                               for kind in ("sequence", "check", "view", "trigger", "routine")]
    for kind in sorted(kinds):
        assert [each[:2] for each in findings(diff(kind), ["missing", "differ"])] == [(kind, BROKEN[kind][0])]


def test_a_dialect_with_no_catalog_of_objects_still_gives_views(lab, copies):
    outcome = lab.diff(copies("mysql"), copies("mysql", "view"), "--migration", "--target-dialect", "generic")
    assert findings(outcome, ["missing", "differ", "match"]) == [("view", None, "big", "missing")]
    assert {each[0] for each in findings(outcome, ["not_compared"])} == KINDS - {"view"}


def test_without_the_flag_the_output_says_so(lab, copies):
    sides = copies("sqlite").url, copies("sqlite", "check").url
    plain = lab.diff(*sides)
    assert (plain.code, plain.json["objects"]) == (0, None) and "not compared" in plain.json["objects_note"]
    assert "were not compared: add --migration" in lab.call("diff", *sides).out
    shown = lab.call("diff", *sides, "--migration")
    assert "the target has no such check on (amount)" in shown.out and "add --migration" not in shown.out
    assert shown.out.splitlines()[-1].startswith("Tables: 3 match; objects: 1 missing, 8 match in ")


def test_objects_are_a_warning_and_an_error_still_wins(lab, copies):
    sides = copies("sqlite"), copies("sqlite", "view")
    assert [lab.diff(*sides, "--migration", "--fail-on", least).code for least in ("warning", "critical")] == [1, 0]
    failed = lab.diff(*sides, "--migration", "--key", "mail")
    assert failed.code == 2 and only(failed, "big")["status"] == "missing"
    wrong = lab.diff(*sides, "bills", "--migration", "--columns", '({ name = "amount"; target = "nope"; })')
    assert wrong.code == 2 and {each["status"] for each in wrong.json["objects"]} == {"not_compared"}


def test_a_routine_that_an_ignored_glob_catches_is_not_passed_over_in_silence(lab, copies):
    outcome = lab.diff(copies("mysql"), copies("mysql", "routine"), "--migration", "--ignore-tables", "t*")
    assert findings(outcome) == [("routine", None, None, "not_compared")]


def test_a_missing_table_gives_one_line_for_each_kind_that_it_has(lab):
    source = lab.database("sqlite", "create table t (a int primary key, b int check (b > 0) check (b < 9)); "
                                    "create table u (a int)")
    outcome = lab.diff(source, lab.database("sqlite", "create table u (a int)"), "--migration")
    assert outcome.code == 1 and matched_kinds(outcome) == set()
    assert findings(outcome) == [("primary_key", "t", None, "not_compared"), ("check", "t", None, "not_compared")]


def test_objects_pair_as_rows_do(lab):
    source = lab.database("mysql", """
        create table Users (Id int primary key, Mail varchar(9) unique, legacy int unique);
        create table OrderLine (LineNo int auto_increment primary key, UserId int, Qty int check (Qty > 0),
                                doc json, raw json, foreign key (UserId) references Users (Id));
        create table tmp_x (a int primary key); create view tmp_v as select 1 a; create view BigLines as select 1 a;
        create trigger `Before Line` before insert on OrderLine for each row set new.Qty = 1""")
    target = lab.database("postgresql", """
        create schema shop; set search_path = shop;
        create table ods_users (id int primary key, email text); create unique index on ods_users (email);
        create table ods_order_line (line_no serial primary key, user_id int references ods_users,
                                     qty int check (qty >= 1), doc jsonb, raw text, unique (qty, user_id));
        create view biglines as select 1 a; create view public.ods_big_lines_too as select 1 a;
        create function f() returns trigger language plpgsql as 'begin return new; end';
        create trigger before_line before insert on ods_order_line for each row execute function f();
        create trigger on_update_current_timestamp before update on ods_users for each row execute function f()""")
    flags = ["--migration", "--target-table", "shop.ods_{name}", "--ignore-tables", "tmp_*", "--ignore-columns",
             "legacy", "--columns", '({ name = "Mail"; target = "email"; })']
    outcome = lab.diff(source, target, *flags)
    assert findings(outcome) == [("check", "OrderLine", "raw", "missing"),
                                 ("unique", "Users", "legacy", "not_compared")]
    assert "JSON type" in only(outcome, "doc")["message"] and "across engines" in only(outcome, "Qty")["message"]
    assert only(outcome, "BigLines")["status"] == only(outcome, "ods_order_line_line_no_seq")["status"] == "match"
    (note,) = outcome.json["notes"]
    assert "ods_order_line_qty_user_id_key on (qty, user_id)" in note
    named = lab.diff(source, target, "OrderLine", *flags)
    assert findings(named) == [("check", "OrderLine", "raw", "missing"), ("view", None, None, "not_compared")]
    assert "foreign_key" in matched_kinds(named)


def test_another_schema_of_the_same_database_does_not_stand_for_itself(lab):
    both = lab.database("postgresql", """
        create schema new; create table t (a int primary key); create table new.t (a int primary key);
        create view lost as select a from t; create view kept as select a from t; create view old as select a from t;
        create view new.kept as select a from new.t; create view new.old as select a from public.t""")
    outcome = lab.diff(both, both, "*=new.{name}", "--migration")
    assert findings(outcome) == [("view", None, "lost", "missing"), ("view", None, "old", "differ")]


def test_mysql_lists_count_only_if_the_grants_prove_them_whole(lab, copies):
    whole, lacking = copies("mysql"), lab.database("mysql", schema("mysql", "trigger") + "drop function twice")
    at_source = lab.diff(account(whole, "select on {db}.*"), lacking, "--migration")
    assert at_source.code == 0 and {each[:3] for each in findings(at_source)} == {
        ("trigger", None, None), ("routine", None, None), ("foreign_key", "bills", "paid_by"), ("view", None, "big")}
    said = " ".join(each["message"] for each in at_source.json["objects"])
    assert all(f"GRANT {grant} ON" in said for grant in ("TRIGGER", "REFERENCES", "SHOW VIEW")) and "mysql.proc" in said

    reader = account(lacking, "select on {db}.*")
    at_target = lab.diff(whole, reader, "--migration")
    assert at_target.code == 0 and [each[2] for each in findings(at_target)] == [
        "paid_by", "big", "stamped", "twice"]
    assert "objects: 4 not compared" in lab.call("diff", whole.url, reader, "--migration").out.splitlines()[-1]

    grants = "select, references, trigger, show view on {db}.*", "select on mysql.proc"
    granted = lab.diff(account(whole, *grants), account(lacking, *grants), "--migration")
    assert findings(granted) == [("trigger", "bills", "stamped", "missing"), ("routine", None, "twice", "missing")]

    by_table = account(whole, *(f"all on {{db}}.{table}" for table in ("bills", "users", "tags")))
    assert [each[0] for each in findings(lab.diff(by_table, lacking, "--migration")) if each[2] is None] == [
        "sequence", "check", "view", "routine"]


def test_a_postgresql_reader_sees_all_but_a_sequence_s_state(lab, copies):
    target = lab.database("postgresql", schema("postgresql"))
    outcome = lab.diff(copies("postgresql"), account(target, "select on all tables in schema public"), "--migration")
    assert (outcome.code, findings(outcome)) == (0, [("sequence", "bills", "bills_id_seq", "not_compared")])
    assert 'GRANT SELECT ON SEQUENCE "public"."bills_id_seq"' in only(outcome, "bills_id_seq")["message"]


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
def test_the_catalog_takes_as_many_queries_for_many_tables_as_for_one(lab, engine):
    def extra_trips(tables):
        sides = [lab.database(engine, "; ".join(f"create table t{n} (a int primary key, b int unique check (b > 0))"
                                                for n in range(tables))) for _ in "ab"]
        counts = []
        for flag in (["--migration"], []):
            with Relay(sides[1]) as target:
                assert lab.diff(sides[0], target, "--schema-only", "--target-max-connections", 1, *flag).code == 0
            counts.append(len(target.trips))
        return counts[0] - counts[1]
    assert 0 < extra_trips(1) == extra_trips(6)
