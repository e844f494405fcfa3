"""diff --migration reads the catalogs of other versions of PostgreSQL and MySQL."""

import pytest

from database_servers import MYSQL_VERSIONS, VERSIONS, database_on, engine_of
from migrated import BROKEN, account, findings, matched_kinds, schema

MORE = {"postgresql": """; create table more (a int, s varchar(9) check (s in ('a', 'b') and a between 1 and 5));
            create unique index on more (lower(s)) where a > 0;
            create view joined as select m.a, count(*) from more m join bills b on b.id = m.a
                where s in ('a', 'b') and s is not null group by 1 union all select a, 1 from more;
            create function split(a int, out b int, variadic c text[]) language sql as 'select a'""",
        "mysql": """create table more (a int, s varchar(9), check (s <> 'it''s'), unique (s(3)));
            create view joined as select m.a, count(*) n from more m join bills b on b.id = m.a
                where s in ('a', 'b') and s is not null group by 1;
            create procedure split(a int unsigned, out b varchar(5)) set b = a"""}


def kinds_of(version):
    return set(BROKEN) - ({"check"} if version == "mysql-5.7" else set())


@pytest.mark.parametrize("version", VERSIONS)
def test_each_broken_object_is_found(lab, version):
    engine = engine_of(version)
    source = database_on(lab.servers, version, schema(engine))
    for kind in kinds_of(version):
        outcome = lab.diff(source, database_on(lab.servers, version, schema(engine, kind)), "--migration")
        assert [(each[0], each[1], each[3]) for each in findings(outcome)] == [(kind, *BROKEN[kind])]
        assert outcome.code == 1


@pytest.mark.parametrize("old, new", [("postgresql-9.6", "postgresql-11"), ("postgresql-11", "postgresql-18"),
                                      ("mysql-5.7", "mysql-8.0"), ("mysql-8.0", "mysql")])
def test_an_upgrade_changes_no_definition(lab, old, new):
    sides = [database_on(lab.servers, each, schema(engine_of(old)) + MORE[engine_of(old)]) for each in (old, new)]
    outcome = lab.diff(*sides, "--migration")
    assert (outcome.code, findings(outcome), matched_kinds(outcome)) == (0, [], kinds_of(old))


@pytest.mark.parametrize("version", MYSQL_VERSIONS)
def test_a_restricted_account_neither_hides_a_loss_nor_makes_one_up(lab, version):
    whole = database_on(lab.servers, version, schema("mysql"))
    readers = [account(whole, "select on {db}.*"), account(whole, "select, execute on {db}.*", "show view on {db}.*"),
               account(whole, *(f"select on {{db}}.{table}" for table in ("bills", "users", "tags")))]
    for kind in kinds_of(version):
        lacking = database_on(lab.servers, version, schema("mysql", kind))
        for reader in readers:
            assert kind in {each[0] for each in findings(lab.diff(reader, lacking, "--migration"))}, reader
    for reader in readers:
        assert findings(lab.diff(whole, reader, "--migration"), ["missing", "differ"]) == []


@pytest.mark.parametrize("version", MYSQL_VERSIONS[1:])
def test_mysql_s_roles_unenforced_checks_and_keys_on_expressions(lab, version):
    table = "create table e (s varchar(9), constraint c check (s <> 'a') {}, unique key k (({}(s))));"
    source = database_on(lab.servers, version, schema("mysql") + table.format("", "lower"))
    target = database_on(lab.servers, version, schema("mysql") + table.format("not enforced", "upper"))
    role = f"auditor_{target.name}"
    target.sql(f"create role {role}; grant select, trigger, show view on {target.name}.* to {role}")
    reader = account(target, "show_routine on *.*", role)
    target.sql(f"set default role all to reader_{target.name}_2@'127.0.0.1'")
    assert findings(lab.diff(source, reader, "--migration")) == [("unique", "e", "k", "differ"),
                                                                 ("check", "e", "c", "differ")]


def test_postgresql_9_5_gives_what_it_can_to_the_generic_dialect(lab):
    source, target = (database_on(lab.servers, "postgresql-9.5", schema("postgresql", kind))
                      for kind in (None, "check"))
    outcome = lab.diff(source, target, "--migration", "--source-dialect", "generic", "--target-dialect", "generic")
    assert findings(outcome, ["missing", "differ"]) == [("check", "bills", "positive", "missing")]
    assert matched_kinds(outcome) == set(BROKEN) - {"check", "sequence"}


@pytest.mark.parametrize("version", MYSQL_VERSIONS)
def test_what_mysql_keeps_but_cannot_run_differs(lab, version):
    objects = """create table t (a int); create table gone (a int); create view broken as select a from gone;
        create definer = {} view v as select a from t;
        create sql security invoker view invoked as select user from mysql.db;"""
    source = database_on(lab.servers, version, objects.format("current_user"))
    target = database_on(lab.servers, version, objects.format("nobody@localhost") + "drop table gone")
    outcome = lab.diff(source, target, "--migration", "--ignore-tables", "gone")
    assert [each[2] for each in findings(outcome)] == ["broken", "v"]
    reader = account(target, "select, show view on {db}.*")
    blind = findings(lab.diff(source, reader, "--migration", "--ignore-tables", "gone"), ["differ"])
    assert "broken" in [each[2] for each in blind] and "invoked" not in [each[2] for each in blind]
