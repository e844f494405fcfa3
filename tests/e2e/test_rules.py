"""Rules in a config: what is refused, what cannot run, and what each costs."""

import json

import pytest

from lab import DAY
from servers import rows_read_from, wait_until
from shop import at

NOT_NULL = '{ check = "not_null"; column = "v"; }'


def table(*rules, settings=""):
    return f'{{ name = "t"; {settings} rules = ({", ".join(rules)}); }}'


def summary(outcome):
    assert outcome.table["status"] != "error", outcome.table["error"]
    return {rule["name"]: (rule["passed"], rule["failing"], rule["origin"]) for rule in outcome.table["rules"]}


@pytest.mark.parametrize("rule, message", [
    ('{ check = "nonnull"; column = "v"; }', "not_null"),
    ('{ column = "v"; }', "check"),
    ('{ check = "not_null"; }', "needs `column`"),
    ('{ check = "not_null"; column = ["v", "id"]; }', "takes one column"),
    ('{ check = "not_null"; column = "v"; min = 1; }', "takes no `min`"),
    ('{ check = "not_null"; column = "v"; allow = "few"; }', "neither a share"),
    ('{ check = "not_null"; column = "v"; severity = "none"; }', "warning"),
    ('{ check = "unique"; column = []; }', "from 1 to 32 columns"),
    ('{ check = "values"; column = "v"; values = []; }', "from 1 to 10000 values"),
    ('{ check = "range"; column = "v"; }', "needs `min` or `max`"),
    ('{ check = "range"; column = "v"; min = "10"; max = "9.5"; }', "min is above max"),
    ('{ check = "range"; column = "v"; min = "2026-12-24"; max = "2026-01-01"; }', "min is above max"),
    ('{ check = "range"; column = "v"; min = "0"; max = "2026-01-01"; }', "must both be"),
    ('{ check = "range"; column = "v"; min = "low"; }', "neither a number nor a time"),
    ('{ check = "pattern"; column = "v"; pattern = "(a"; }', "not valid at byte 2"),
    (f'{{ check = "pattern"; column = "v"; pattern = "{"a" * 2001}"; }}', "at most 2000 bytes"),
    ('{ check = "references"; column = "v"; table = "u"; }', "has no table u"),
    ('{ check = "references"; column = "v"; table = "t"; to = ["id", "v"]; }', "as many columns"),
    ('{ check = "rows"; min = 1.5; }', "must be whole"),
    ('{ check = "fresh"; column = "v"; }', "needs `within`"),
    ('{ check = "sql"; query = "select 1"; }', "needs `name`"),
    ('{ check = "sql"; name = "x"; query = "select {dat}"; }', "{dat}"),
], ids=lambda text: text[:60])
def test_a_wrong_rule_is_refused_with_its_line(shop, lab, rule, message):
    shop.configure(table(NOT_NULL, "\n" + rule))
    line = lab.config_path.read_text().splitlines().index(rule + "); } );") + 1
    refused = lab.run()
    assert refused.code == 2 and f"odsrecon.conf:{line}: " in refused.err and message in refused.err, refused


CANNOT_RUN = {
    '{ check = "not_null"; column = "dok"; }': "has no column 'dok'; did you mean 'doc'?",
    '{ check = "not_null"; column = "lost"; }': "dst.t has no column 'lost'",
    '{ check = "range"; column = "v"; min = "2026-01-01"; }': "'v' is integer, and not a date",
    '{ check = "values"; column = "v"; values = ["paid"]; }': 'which cannot be "paid"',
    '{ check = "pattern"; column = "doc"; pattern = "a"; }': "has no text to match",
    '{ check = "fresh"; column = "doc"; within = "1h"; }': "and not a date",
    '{ check = "references"; column = "v"; table = "t"; to = "key"; }': "to: dst.t has no column 'key'",
    '{ check = "references"; column = "v"; table = "gone"; }': "has no table 'gone'",
    '{ check = "sql"; name = "typo"; query = "select * from nowhere"; }': "nowhere",
    '{ check = "sql"; name = "write"; query = "delete from t returning id"; }': "syntax error",
    '{ check = "sql"; name = "twice"; query = "select v + 1, v + 2 from t"; }': "two columns named",
}


def test_a_rule_that_cannot_run_is_an_error_and_validate_tries_each(lab):
    source, target = lab.pair("id int primary key, v int, doc jsonb, lost int", "values (1, 1)", "values (1, 1)",
                              "id int primary key, v int, doc jsonb")

    def configure(*rules):
        lab.configure(source, target, table(*rules, settings='ignore_columns = "lost";') + ', { name = "gone"; }')
    for rule, message in CANNOT_RUN.items():
        configure(NOT_NULL, rule)
        failure = lab.run("--tables", "t").failure
        assert message in failure and "odsrecon.conf:7: rule " in failure
        assert lab.call("gate", "t", "--date", DAY).code == 2
    configure(NOT_NULL, *CANNOT_RUN)
    validated = lab.call("validate")
    assert [message for message in CANNOT_RUN.values() if message not in " ".join(validated.out.split())] == []
    assert validated.code == 2 and target.sql("select count(*) from t") == [(1,)]


def test_a_rule_that_fails_to_run_does_not_hide_a_difference(shop, lab):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure(table('{ check = "sql"; name = "x"; query = "select * from nowhere"; }'))
    failed = lab.run()
    assert "nowhere" in failed.failure and "1 missing" in failed.failure and failed.table["severity"] == "critical"


def test_nor_does_it_hide_a_broken_rule(shop, lab):
    shop.create("t")
    shop.both("update t set v = null")
    shop.configure(table('{ check = "sql"; name = "x"; query = "select * from nowhere"; }',
                         '{ check = "not_null"; column = "v"; severity = "critical"; }'))
    failed = lab.run()
    assert "nowhere" in failed.failure and "3 rows with no v" in failed.failure
    assert [alert["severity"] for alert in shop.hook.tables()] == ["critical"]


@pytest.mark.parametrize("pattern, value, message", [
    ("^(a+)+$", "repeat('a', 50) || '!'", "too many steps"), ("a*a*a*a*[bc]", "repeat('a', 60000)", "too many steps"),
    ("a", "repeat('b', 70000)", "over the limit of 65535")])
@pytest.mark.parametrize("level", ["L1", "L3"])
def test_a_pattern_cannot_run_away(lab, pattern, value, message, level):
    databases = lab.pair("id int primary key, v text", *[f"select i, {value} from generate_series(1, 100) i"] * 2)
    lab.configure(*databases, table(f'{{ check = "pattern"; column = "v"; pattern = "{pattern}"; }}'))
    failure = lab.run("--level", level).failure
    assert message in failure and "rule pattern:v" in failure


def test_allowances_severities_and_names(shop, lab):
    shop.create("t", rows=200)
    shop.both("update t set v = null where id <= 2")

    def not_null(settings):
        return f'{{ check = "not_null"; column = "V"; {settings} }}'
    shop.configure(table(not_null('allow = "1%";'), not_null('allow = "0.99%"; severity = "minor"; name = "few";'),
                         not_null('allow = 1; severity = "minor";'), '{ check = "rows"; min = 200; max = 200; }'),
                   defaults=f'rules = ({not_null("allow = 2;")});')
    minor = lab.run()
    assert summary(minor) == {"not_null:V": (True, 2, None), "not_null:V#2": (True, 2, None), "rows": (True, 0, None),
                              "few": (False, 2, "source"), "not_null:V#3": (False, 2, "source")}
    assert (minor.code, minor.table["status"], minor.table["severity"]) == (0, "match", "minor")
    assert minor.table["rules"][2]["share"] == 0.01
    shop.configure(table(not_null('severity = "critical";'), '{ check = "rows"; max = 150; }'))
    critical = lab.run()
    assert (critical.code, critical.table["severity"], shop.gate("t").code) == (1, "critical", 1)
    assert summary(critical)["rows"] == (False, 50, "source")


@pytest.mark.parametrize("baseline", ["source", "none"])
@pytest.mark.parametrize("level", ["L1", "L3"])
def test_columns_go_by_the_sources_names(lab, level, baseline):
    databases = lab.pair('id int primary key, amt int, "shopId" int, cents int', "values (1, null, 1, 5)",
                         "values (1, null, 1, 0.05, null)",
                         "id int, amount int, shop_id int, cents numeric, etl_at int")
    columns = 'columns = ({ name = "amt"; target = "amount"; }, { name = "cents"; target_sql = "{column} * 100"; });'
    rules = [f'{{ check = "not_null"; column = "{name}"; }}' for name in ("etl_at", "amt", "shopId")]
    settings = f'level = "{level}"; baseline = "{baseline}"; {columns}'
    lab.configure(*databases, table(*rules, '{ check = "range"; column = "cents"; min = 5; }', settings=settings))
    assert summary(lab.run()) == {"not_null:etl_at": (False, 1, None), "not_null:shopId": (True, 0, None),
                                  "not_null:amt": (False, 1, "source" if baseline == "source" else None),
                                  "range:cents": (True, 0, None)}
    lab.configure(*databases, table('{ check = "not_null"; column = "amount"; }', settings=settings))
    assert "'amount' is the target's name" in lab.run().failure


def test_the_empty_string_is_a_value_only_if_strict(lab):
    databases = lab.pair("id int primary key, v text", *["values (1, ''), (2, null)"] * 2)
    for level in ("L1", "L3"):
        for strict, counts in (("false", [2, 0]), ("true", [1, 1])):
            lab.configure(*databases, table(NOT_NULL, '{ check = "pattern"; column = "v"; pattern = "."; }',
                                            settings=f'level = "{level}"; strict = {strict};'))
            assert [rule["failing"] for rule in lab.run().table["rules"]] == counts


@pytest.mark.parametrize("kind, recent, old", [
    ("timestamptz", "'2026-12-24 14:00:00Z'", "'2026-12-24 13:59:59Z'"),
    ("timestamp", "'2026-12-24 22:00:00'", "'2026-12-24 21:59:59'"),
    ("text", "'2026-12-24T22:00:00'", "'2026-12-24 21:59:59'"),
    ("date", "'2026-12-24'", "'2026-12-23'"), ("text", "'2026-12-24'", "'2026-12-23'"), ("int", "20261224", "20261223"),
    ("bigint", "1798120800", "1798120799"), ("bigint", "1798120800000", "1798120799999"),
    ("timestamp", "'2026-12-25 08:00:00'", "'9999-12-31'")])
def test_fresh_is_measured_from_the_partitions_end_or_from_the_check(lab, kind, recent, old):
    databases = lab.pair(f"id int primary key, dt date, v {kind}", *[f"values (1, '{DAY}', {recent})"] * 2)

    def passed(settings, now="2026-12-27T00:00:00Z"):
        lab.configure(*databases, table('{ check = "fresh"; column = "v"; within = "2h"; }', settings=settings),
                      top='timezone = "Asia/Shanghai";')
        return [summary(lab.run("--level", level, **at(now)))["fresh:v"] for level in ("L1", "L3")]
    assert passed('partition = "dt";') == passed("", "2026-12-24T15:59:00Z") == [(True, 0, None)] * 2
    assert passed("") == [(False, 1, "source")] * 2
    databases[1].sql(f"update t set v = {old}")
    assert passed('partition = "dt";') == [(False, 1, "sync")] * 2


@pytest.mark.parametrize("masks, key, query_row", [
    ("", {"id": "1"}, {"id": "1", "m": "13800138000"}), ('"mobile"', {"id": "1"}, {"id": "1", "m": "***"}),
    ('"id", "mobile"', {"id": "***"}, {"id": "***", "m": "***"})])
@pytest.mark.parametrize("engine", ["postgresql", "sqlite"])
def test_keys_are_masked_and_so_is_a_query_that_renames_a_column(lab, engine, masks, key, query_row):
    rows = "values " + ", ".join(f"({i}, null, '13800138000')" for i in range(1, 31))
    databases = lab.pair("id int primary key, v int, mobile text", rows, rows, engine=engine)
    query = '{ check = "sql"; name = "q"; query = "select id, mobile as m from t order by id; "; }'
    lab.configure(*databases, table(NOT_NULL, query, settings=f"mask_columns = [{masks}];"))
    assert [(rule["failing"], len(rule["keys"]), rule["keys"][0]) for rule in lab.run().table["rules"]] == [
        (30, 10, key), (30, 10, query_row)]


@pytest.mark.parametrize("query", ["select u.* from users u", "select lower(MOBILE) m from users",
                                   "select mobile as id from users"])
def test_another_entrys_masks_hold_in_a_query_and_for_rules_alone(shop, lab, query):
    shop.create("t")
    shop.both("create table users (mobile text primary key, v int); insert into users values ('13800138000', null)")
    shop.configure(table(f'{{ check = "sql"; name = "q"; query = "{query}"; }}',
                         '{ check = "sql"; name = "own"; query = "select v from t where v = 2"; }')
                   + f""", {{ name = "u*"; mask_columns = "mobile"; }},
                   {{ name = "users"; id = "alone"; baseline = "none"; rules = ({NOT_NULL}); }}""", defaults="")
    outcome = lab.run()
    keys = {rule["name"]: rule["keys"] for each in outcome.json["tables"] for rule in each["rules"]}
    assert "13800138000" not in outcome.out and len(keys["q"]) == 1
    assert (keys["own"], keys["not_null:v"]) == ([{"v": "2"}], [{"mobile": "***"}])


ROW_RULES = [NOT_NULL, '{ check = "unique"; column = "v"; }', '{ check = "range"; column = "v"; min = 0; }',
             '{ check = "values"; column = "s"; values = ["a"]; }',
             '{ check = "pattern"; column = "s"; pattern = "^a"; }']


@pytest.mark.parametrize("level", ["L2", "L3"])
def test_row_rules_read_no_row_twice_even_when_broken(lab, level):
    rows = "select seq, if(seq = 7, null, seq div 2), 'a' from seq_1_to_1000"
    databases = lab.pair("id int primary key, v int, s char(1)", rows, rows, engine="mysql")
    lab.configure(*databases, table(*ROW_RULES, '{ check = "rows"; min = 1; }', settings=f'level = "{level}";'))
    for database in databases:
        outcome, rows_read = rows_read_from(database, "t", lab.run)
        assert (rows_read, summary(outcome)["unique:v"]) == (1000, (False, 498, "source"))


def test_the_source_is_not_asked_about_rules_that_pass(lab):
    rows = "select seq, seq, 'a' from seq_1_to_1000"
    source, target = lab.pair("id int primary key, v int, s char(1)", rows, rows, engine="mysql")
    lab.configure(source, target, table(*ROW_RULES, settings='level = "L1";'))
    outcome, rows_read = rows_read_from(source, "t", lab.run)
    assert (outcome.code, rows_read) == (0, 1000), "its count"


def test_shards_are_one_source(lab):
    source = lab.database("postgresql", "".join(f"create table t_{i} as select {i} id, 5 v;" for i in (1, 2)))
    target = lab.database("postgresql", "create table t as select i id, 5 v from generate_series(1, 2) i")
    for level in ("L1", "L3"):
        lab.configure(source, target, table('{ check = "unique"; column = "v"; }', '{ check = "range"; column = "v"; '
                                            'max = 4; }', settings=f'source_table = "t_*"; level = "{level}";'))
        assert summary(lab.run()) == {"unique:v": (False, 1, "source"), "range:v": (False, 2, "source")}


def test_a_row_in_flight_leaves_the_origin_open(shop, lab):
    shop.both("create table t (id int primary key, v int, changed timestamp);"
              "insert into t values (1, null, '2026-12-24 10:00:00')")
    shop.source.sql("update t set v = 1, changed = '2026-12-25 10:00:00'")
    shop.configure(table(NOT_NULL), defaults='level = "L3"; updated_column = "changed";')
    outcome = lab.run("--as-of", "2026-12-25T00:00:00Z")
    assert (outcome.table["rows"]["in_flight"], summary(outcome)) == (1, {"not_null:v": (False, 1, None)})


def test_rows_that_caught_up_are_judged_as_they_are_then(lab):
    source, target = lab.pair("id int primary key, v int", "values (1, 1), (2, null)", "values (1, 1)")
    lab.configure(source, target, table(NOT_NULL, settings='level = "L3"; recheck = "3s";'))
    running = lab.start("run", "--date", DAY, "--format", "json", "--verbose")
    wait_until(lambda: "target dst.t, all rows" in running.stderr.readline(), "the first pass")
    target.sql("insert into t values (2, null)")
    outcome = lab.finish(running)
    assert (outcome.table["status"], summary(outcome)) == ("match", {"not_null:v": (False, 1, "source")})


def test_an_old_snapshot_is_judged_again(shop, lab):
    shop.source.sql("create table t (id int primary key, v int); insert into t values (1, null)")
    shop.target.sql(f"create table t (id int, v int, dt text);"
                    f"insert into t values (1, null, '2026-12-23'), (1, 1, '{DAY}')")
    shop.configure(table(NOT_NULL), defaults='partition = { target = "dt"; };')
    assert [lab.run(date=date).code for date in ("2026-12-23", DAY)] == [1, 0]
    again = lab.run(date="2026-12-23")
    assert (again.table["method"], len(again.table["findings"])) == ("history", 1)
    assert summary(again) == {"not_null:v": (False, 1, None)} and again.table["rules"][0]["keys"] == [{"id": "1"}]
    shop.target.sql("update t set v = 2")  # which is in no digest at L2
    fixed = lab.run(date="2026-12-23")
    assert (fixed.code, fixed.table["method"], fixed.table["findings"]) == (0, "history", [])


def test_rules_hold_against_a_signal_too(shop, lab, redis):
    shop.create("t")
    shop.target.sql("update t set v = null")
    shop.configure(table(NOT_NULL, settings='baseline = "signal";'), redis=redis)
    lab.call("signal", "t", "--date", DAY, "--rows", 3)
    assert summary(lab.run()) == {"not_null:v": (False, 3, None)}


def test_a_table_of_rules_alone_needs_no_source(lab):
    target = lab.database("sqlite", "".join(
        f"create table mart_{name} (id int primary key, dt text, v int);"
        f"insert into mart_{name} values (1, '{DAY}', {v});"
        for name, v in (("a", 1), ("b", "null"))))
    lab.config_path.write_text(f"""history = "{lab.history}"; connections = {{ dst = {{ url = "{target.url}"; }}; }};
        tables = ({{ name = "*"; target = "dst"; target_table = "mart_{{name}}"; baseline = "none"; partition = "dt";
                     rules = ({NOT_NULL}); }});""")
    validated = lab.call("validate", "--format", "json")
    assert validated.code == 0 and not any(check["warnings"] for check in validated.json["checks"]), validated
    assert {each["table"]: (each["status"], each["severity"], each["rows"]["source"], each["rows"]["target"])
            for each in lab.run().json["tables"]} == {"a": ("match", "none", None, 1),
                                                      "b": ("match", "warning", None, 1)}
    assert [lab.call("gate", name, "--date", DAY).code for name in "ab"] == [0, 1]
    assert "the partition is empty;" in json.dumps(lab.run("--tables", "a", date="2026-12-23").table["findings"])
    assert 'baseline = "none"' in lab.call("repair", "b", "--date", DAY).err
    assert "not_null:v" in lab.call("explain", "b", "--date", DAY).out
    lab.replace_in_config(f"rules = ({NOT_NULL});", "")
    assert "needs `rules`" in lab.run().err
