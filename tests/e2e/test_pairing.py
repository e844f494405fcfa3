"""Which tables are compared with which: none is skipped or mispaired in silence."""

import re

import pytest

from shop import signal


def tables(*names, value=1):
    schemas = sorted({name.split(".")[0] for name in names if "." in name})
    return "".join([*(f"create schema if not exists {schema};" for schema in schemas),
                    *(f"create table {name} (id int primary key); insert into {name} values ({value});"
                      for name in names)])


def statuses(outcome):
    return {table["table"]: table["status"] for table in outcome.json["tables"]}


def error_of(outcome, name):
    (error,) = [table["error"] for table in outcome.json["tables"] if table["table"] == name]
    return error


@pytest.fixture
def regions(pg_shop):
    """Of three tables named orders, only that of `us` differs."""
    pg_shop.both(tables("orders", "eu.orders", "eu.vat"))
    pg_shop.source.sql(tables("us.orders"))
    pg_shop.target.sql(tables("us.orders", value=2))
    return pg_shop


def test_two_globs_with_one_id_close_its_gate_until_each_has_its_own(regions, lab, redis):
    regions.configure('{ name = "eu.*"; }, { name = "us.*"; }', defaults="", redis=redis)
    for name in ("orders", "vat"):
        signal(redis, name)
    assert {table: result["status"] for (table, _), result in regions.tick(code=2).items()} == {
        "orders": "error", "vat": "match"}
    assert (regions.gate("orders").code, regions.gate("vat").code) == (2, 0)
    regions.tick("2026-12-25T02:00:00Z", code=2)
    assert regions.history.sql("select count(*), count(closed_at) from incidents where subject = '*'") == [(1, 0)]
    refused = lab.call("validate")
    assert refused.code == 2 and re.search(r'eu.orders and us.orders .* id = "us.\{name\}"', refused.out)

    lab.replace_in_config('"us.*";', '"us.*"; id = "us.{name}";')
    assert statuses(lab.run("--force")) == {"orders": "match", "vat": "match", "us.orders": "differ"}


@pytest.mark.parametrize("entries, top, expected", [
    ('{ name = "orders"; }, { name = "us.*"; }', "", {"orders": "match", "*": "error"}),
    ('{ name = "orders"; }, { name = "*"; source = "dst"; target = "src"; }', "", {"orders": "match", "*": "error"}),
    ('{ name = "orders"; }, { name = "public.*"; }', "", {"orders": "match"}),
    ('{ name = "*"; }, { name = "PUBLIC.*"; }', "", {"orders": "match"}),
    ('{ name = "orders"; source = "dst"; }, { name = "*"; }', "", {"orders": "match"}),
    ('{ name = "orders"; source_table = "eu.orders"; }, { name = "*"; }', "", {"orders": "match"}),
    ('{ name = "eu.*"; }, { name = "us.*"; }', 'ignore_tables = ["eu.orders"];', {"vat": "match", "orders": "differ"}),
    ('{ name = "us.ord*"; source_table = "{name}s"; }', "", {"order": "differ"}),
], ids=["other-schema", "other-source", "own-schema", "two-spellings", "replica", "stand-in", "ignored", "pattern"])
def test_a_glob_passes_over_a_taken_id_only_for_the_same_table(regions, lab, entries, top, expected):
    regions.configure(entries, defaults="", top=top)
    assert statuses(lab.run()) == expected


@pytest.mark.parametrize("way", ["url", "odbc"])
def test_a_schemas_glob_pairs_with_the_same_schema(regions, lab, way):
    def diff(*names):
        return statuses(lab.diff(getattr(regions.source, way), getattr(regions.target, way), *names))

    assert diff("us.*") == {"orders": "differ"}
    assert diff("us.*={name}") == {"orders": "match"}
    assert diff("eu.*", "us.*") == {"eu.orders": "match", "us.orders": "differ", "vat": "match"}
    regions.target.sql("drop schema us cascade")
    assert diff("us.*") == {"orders": "differ"}


def test_a_schemas_glob_is_never_compared_with_itself(lab):
    source, target = (lab.database("mysql", tables("t", value=value)) for value in (1, 2))
    assert lab.diff(source, target.url.replace("127.0.0.1", "localhost"), f"{source.name}.*").counts == [1, 1, 0]
    both = lab.database("postgresql", tables("app.t", "t") + tables("ods.t", value=2))
    assert lab.diff(both, both.url + "?options=-csearch_path%3Dods", "app.*").counts == [1, 1, 0]
    whole = lab.diff(both, both.url + "?options=-csearch_path%3Dods")
    assert statuses(whole) == {"t": "differ"}
    assert "the table app.t was not compared: both sides are one database" in whole.json["notes"]


def test_schemas_flattened_into_another_engine_pair_unless_they_collide(regions, lab):
    target = lab.database("sqlite", tables("orders", "vat"))
    assert statuses(lab.diff(regions.source, target, "eu.*")) == {"orders": "match", "vat": "match"}
    whole = lab.diff(regions.source, target)
    assert statuses(whole) == {"orders": "match", "eu.vat": "match", "eu.orders": "error", "us.orders": "error"}
    assert whole.json["notes"] == []
    patterned = lab.diff(regions.source, regions.target, "--target-table", "eu.{name}", "--ignore-tables", "us.*")
    assert statuses(patterned) == {"orders": "match", "eu.vat": "match", "eu.orders": "error"}


@pytest.mark.parametrize("flags", [[], ["--source-dialect", "generic", "--target-dialect", "generic"]], ids=len)
def test_a_whole_diff_covers_every_schema_and_names_the_rest(regions, lab, flags):
    source, reader = regions.source, f"reader_{regions.source.name}"
    regions.both('create schema "a.b"; create table "a.b"."t*" (id int); create table "a.b".tt (id int)')
    source.sql(tables("crm.lead", "hr.pay", "scratch.x") + "create view v as select 1 a;"
               "create materialized view eu.totals as select 1 a;"
               f"create user {reader}; grant usage on schema eu, us, crm, \"a.b\" to {reader};"
               f'grant select on all tables in schema public, eu, us, crm, "a.b" to {reader}')
    regions.target.sql(tables("eu.added", "dwd.a", "dwd.b"))
    outcome = lab.diff(source.url.replace("postgres@", f"{reader}@"), regions.target, "--ignore-tables", "scratch.*",
                       *flags)
    assert statuses(outcome) == {"orders": "match", "eu.orders": "match", "eu.vat": "match", "us.orders": "differ",
                                 "crm.lead": "differ", "a.b.t*": "match", "a.b.tt": "match"}
    assert outcome.json["notes"] == [
        "the view v was not compared: a view is compared only if it is named",
        "the materialized view eu.totals was not compared: a view is compared only if it is named",
        "the table hr.pay was not compared: this account may not use its schema",
        "only the target has the tables dwd.a, dwd.b", "only the target has the table eu.added"]


def test_a_whole_diff_reads_partitions_and_the_search_path_once(pg_shop, lab):
    pg_shop.both(tables("t", "b.t", "b.u") + "create table p (id int) partition by list (id);"
                 "create table b.p1 partition of p for values in (1)")
    path = "?options=-csearch_path%3Dpublic,b"
    outcome = lab.diff(pg_shop.source.url + path, pg_shop.target.url + path)
    assert (sorted(statuses(outcome)), outcome.json["notes"], outcome.code) == (["b.t", "p", "t", "u"], [], 0)


@pytest.mark.parametrize("engine", ["sqlite", "mysql"])
def test_a_whole_diff_names_views_and_what_a_pattern_misses(lab, engine):
    source = lab.database(engine, tables("app_t", "other") + "create view v as select 1 a")
    outcome = lab.diff(source, lab.database("sqlite", tables("t")), "--source-table", "app_{name}")
    assert (statuses(outcome), [note.split()[2] for note in outcome.json["notes"]]) == ({"t": "match"}, ["other", "v"])


@pytest.fixture
def twins(pg_shop):
    pg_shop.source.sql(tables('"Users"', "users", '"orderItems"', '"OrderItems"', '"Alone"'))
    pg_shop.target.sql(tables("users", "order_items", "alone"))
    return pg_shop


def test_two_tables_do_not_share_a_target_by_loose_matching(twins, lab):
    expected = {"Users": "error", "users": "match", "orderItems": "error", "OrderItems": "error", "Alone": "match"}
    outcome = lab.diff(twins.source, twins.target)
    assert statuses(outcome) == expected
    assert "'Users' and 'users' would both pair with the table 'users'" in error_of(outcome, "Users")
    twins.configure('{ name = "*"; }', defaults="")
    assert statuses(lab.run()) == expected
    assert lab.run("--tables", "orderItems").code == twins.gate("Users").code == lab.call("validate").code == 2


@pytest.mark.parametrize("entries, expected", [
    ('{ name = "Users"; }, { name = "users"; }', {"Users": "error", "users": "match"}),
    ('{ name = "Users"; id = "a"; }, { name = "u*"; }', {"a": "error", "users": "match"}),
    ('{ name = "users"; }, { name = "u*"; }', {"users": "match", "u*": "error"}),
    ('{ name = "Users"; target_table = "users"; }, { name = "users"; }', {"Users": "match", "users": "match"}),
    ('{ name = "Users"; target_where = "id > 0"; }, { name = "users"; target_where = "id < 9"; }',
     {"Users": "match", "users": "match"}),
    ('{ name = "Alone"; }, { name = "alone"; level = "L1"; }', {"Alone": "match", "alone": "match"}),
    ('{ name = "Alone"; }, { name = "Alone"; id = "b"; source = "dst"; }', {"Alone": "match", "b": "match"}),
], ids=["named", "named-and-found", "hidden-by-case", "spelled-out", "filters", "one-table-twice", "two-sources"])
def test_entries_share_a_target_only_on_purpose(twins, lab, entries, expected):
    twins.configure(entries, defaults="")
    assert statuses(lab.run()) == expected


def test_an_id_in_another_case_must_mean_one_table(twins, lab):
    twins.configure('{ name = "Users"; }, { name = "users"; }', defaults="")
    assert "could mean Users or users" in twins.gate("USERS").err


def test_init_covers_every_schema_and_gives_no_target_twice(twins, lab):
    twins.both(tables("b.t", "b.users"))
    twins.source.sql(tables("crm.lead", "crm.alone", "app.item") + "create view v as select 1 a")
    twins.target.sql(tables("ods.ods_item"))
    config = lab.call("init", twins.source.url, twins.target.url).out
    assert sorted(re.findall(r"(?m)^#   (\S+):", config)) == [
        "OrderItems", "Users", "crm.alone", "crm.lead", "orderItems", "v"]
    lab.config_path.write_text(config)
    assert statuses(lab.run()) == dict.fromkeys(["Alone", "users", "b.t", "b.users", "app.item"], "match")


def test_masks_add_up(shop, lab):
    for side, value in ((shop.source, "s3cret"), (shop.target, "x")):
        side.sql("".join(f"create table {name} (id int primary key, a text, b text, c text, d text);"
                         f"insert into {name} values (1, '{value}', '{value}', '{value}', '{value}');"
                         for name in ("dim_named", "dim_found", "plain")))

    def masked(outcome):
        return {table["table"]: "".join(name for name, sides in table["differences"][0]["columns"].items()
                                        if sides["source"] == "***") for table in outcome.json["tables"]}

    shop.configure('{ name = "dim_named"; mask_columns = ["b"]; }, { name = "*"; mask_columns = []; },'
                   '{ name = "dim_*"; mask_columns = ["c"]; }', defaults='level = "L3"; mask_columns = ["a"];')
    assert masked(lab.run()) == {"dim_named": "abc", "dim_found": "ac", "plain": "a"}
    assert masked(lab.diff(shop.source, shop.target, "plain", "--mask-columns", "a", "--mask-columns", "d")) == {
        "plain": "ad"}
