"""What a waiver excuses, and what it does not."""

import csv

import pytest

from lab import DAY, MIXES, mix_settings
from shop import NIGHT, at

COLUMNS = "id int primary key, shop text, amount int, note text"
KEYLESS = COLUMNS.replace(" primary key", "")
ROWS = "select n, 's' || n % 3, n * 10, 'n' || n from generate_series(1, 200) n"
LITE_ROWS = ("select n, 's' || (n % 3), n * 10, 'n' || n "
             "from (with recursive s(n) as (select 1 union all select n + 1 from s where n < 200) select n from s)")


def waive(lab, *subject, table="t", span="30d", now=NIGHT, code=0):
    outcome = lab.call("waive", table, *subject, "--reason", "known", "--by", "ann", "--for", span, **at(now))
    assert outcome.code == code, outcome
    return outcome


def check(lab, *arguments, **options):
    return lab.run(*arguments, **options, **at(NIGHT))


def verdict_of(outcome):
    return outcome.code, outcome.table["status"], outcome.table["rows"]["waived"]


def make(lab, settings, damage, columns=COLUMNS, **options):
    """Equal tables in SQLite, and then `damage` to the target."""
    source, target = lab.pair(columns, LITE_ROWS, LITE_ROWS, engine="sqlite")
    target.sql(damage)
    lab.configure(source, target, f'{{ name = "t"; {settings} }}', **options)
    return source, target


@pytest.mark.parametrize("mix", [None, *MIXES])
def test_waived_rows_are_counted_and_listed_by_every_method(lab, mix):
    source, target = lab.pair(COLUMNS, ROWS, ROWS)
    target.sql("update t set amount = 0 where id <= 50; delete from t where id = 60; "
               "insert into t values (999, 's0', 5, 'x')")
    lab.configure(source, target, '{ name = "t"; level = "L3"; sums = ["amount"]; group_by = ["shop"]; }',
                  **(mix_settings(mix) if mix else {}))
    waive(lab, "--column", "AMOUNT")
    waive(lab, "--key", "id=60", "--key", "id=999")
    passed = check(lab)
    assert verdict_of(passed) == (0, "match", 52) and passed.counts == [1, 1, 50]
    assert passed.table["method"] == {None: "stream", "pushdown": "pushdown"}.get(mix, "mixed")
    assert [row.get("waived") for row in passed.table["differences"]] == [True] * 52
    assert [(each["kind"], each["name"], each["by"]) for each in passed.table["waivers"]] == [
        ("column", "amount", "ann"), ("key", "id", "ann"), ("key", "id", "ann")]
    assert passed.metric("sum:amount")[0] != passed.metric("sum:amount")[1]

    target.sql("update t set note = 'other' where id = 7")
    graded = check(lab)
    assert verdict_of(graded) == (1, "differ", 51)
    assert graded.table["findings"] == ["1 changed against 200 rows at the source (0.5%), not counting 51 waived"]
    assert graded.table["column_rows"] == {"note": 1}
    first = graded.table["differences"][0]
    assert (first["key"], list(first["columns"]), "waived" in first) == ({"id": "7"}, ["amount", "note"], False)


def test_one_graded_row_is_found_among_more_waived_rows_than_are_examined(lab):
    rows = ROWS.replace("200", "15000")
    source, target = lab.pair(COLUMNS, rows, rows)
    target.sql("update t set amount = -1; update t set note = 'other' where id = 12345")
    lab.configure(source, target, '{ name = "t"; level = "L3"; max_differences = 1; }')
    waive(lab, "--column", "amount")
    outcome = check(lab)
    assert verdict_of(outcome) == (1, "differ", 14999)
    assert [row["key"] for row in outcome.table["differences"]] == [{"id": "12345"}]


def test_a_column_waiver_covers_its_absence_and_no_other_columns(lab):
    source, _ = make(lab, 'level = "L1";', "alter table t drop note")
    waive(lab, "--column", "note")
    passed = check(lab)
    assert verdict_of(passed) == (0, "match", 0) and passed.table["causes"] == []
    assert "the target lacks note: waived by ann (known)" in passed.table["notes"]
    source.sql("alter table t add coupon text")
    assert check(lab).table["findings"] == ["the target lacks coupon"]


def test_a_column_waiver_covers_no_missing_row_nor_its_share_of_the_sum(lab):
    _, target = make(lab, 'level = "L2"; sums = ["amount"]; quantiles = ["0.5"];',
                     "update t set amount = null where id <= 100")
    waive(lab, "--column", "amount")
    assert verdict_of(check(lab)) == (0, "match", 100)
    target.sql("delete from t where id = 200")
    outcome = check(lab)
    assert outcome.code == 1 and "the sum of amount is off by 0.995%" in outcome.table["findings"]


@pytest.mark.parametrize("settings", ['level = "L1";', 'level = "L2"; sums = ["amount"];', 'level = "L3";',
                                      'level = "L3"; stop_on_count = "1";'])
def test_a_key_waiver_covers_its_row_at_every_level_and_no_other(lab, settings):
    _, target = make(lab, settings, "delete from t where id = 200")
    waive(lab, "--key", "id=200")
    passed = check(lab)
    assert verdict_of(passed) == (0, "match", 1) and passed.table["level"] in settings
    target.sql("insert into t values (200, 's2', 2000, 'n200'); delete from t where id = 20")
    assert verdict_of(check(lab)) == (1, "differ", 0)


@pytest.mark.parametrize("signalled, code", [(200, 0), (199, 0), (202, 1)])
def test_the_signal_may_have_counted_a_waived_row_or_not(lab, redis, signalled, code):
    make(lab, 'level = "L3";', "delete from t where id = 200", top=f'signals = {{ url = "{redis.url}"; }};')
    waive(lab, "--key", "id=200")
    assert lab.call("signal", "t", "--date", DAY, "--rows", signalled, **at(NIGHT)).code == 0
    assert check(lab).code == code


@pytest.mark.parametrize("level", ["L1", "L3"])
@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
def test_a_composite_key_in_any_order_with_awkward_values(lab, engine, level):
    columns = "shop varchar(20), price decimal(6, 2), primary key (shop, price)"
    kept = "values ('a', 7), ('x''y,=z', 8)"
    source, target = lab.pair(columns, kept + ", ('x''y,=z', 7)", kept, engine=engine)
    lab.configure(source, target, f'{{ name = "t"; level = "{level}"; }}')
    waive(lab, "--key", r"PRICE=7,shop=x'y\,=z")
    assert verdict_of(check(lab)) == (0, "match", 1)
    assert r"key price=7,shop=x'y\,=z" in lab.call("waive", "--list", **at(NIGHT)).out
    waive(lab, "--key", r"shop=x'y\,=z,price=7", span="0")
    assert check(lab).code == 1


UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"


@pytest.mark.parametrize("engine, time, binary", [("postgresql", "timestamp", "bytea"),
                                                  ("mysql", "datetime", "varbinary(9)")])
def test_a_key_in_another_spelling_is_the_same_row_at_every_level(lab, engine, time, binary):
    row = f"'2026-12-24 10:00:00', '{UUID}', 'Jk', '07')"
    source, target = lab.pair(f"n int, t {time}, u uuid, b {binary}, s varchar(9), primary key (n, t, u, b, s)",
                              f"values (8, {row}, (7, {row}", f"values (8, {row}", engine=engine)
    lab.configure(source, target, '{ name = "t"; }')

    def codes(n="7", t="2026-12-24 10:00:00", u=UUID, b="0x4a6b", s="07"):
        key = f"n={n},t={t},u={u},b={b},s={s}"
        waive(lab, "--key", key)
        found = [check(lab, "--level", level).code for level in ("L1", "L3")]
        waive(lab, "--key", key, span="0")
        return found

    assert codes() == codes(n="007", t="2026-12-24T10:00:00.000", u=UUID.upper(), b="0x4A6B") == [0, 0]
    assert codes(n="7.4") == codes(n="99999999999") == codes(t="2026-12-24") == codes(s="7") == [1, 1]


@pytest.mark.parametrize("mix", MIXES)
def test_a_table_with_no_key_by_pushdown(lab, mix):
    source, target = lab.pair(KEYLESS, ROWS, ROWS)
    target.sql("update t set amount = 0 where id <= 5")
    lab.configure(source, target, '{ name = "t"; level = "L3"; }', **mix_settings(mix))
    waive(lab, "--column", "amount")
    assert verdict_of(check(lab)) == (0, "match", 5)
    target.sql("update t set note = 'other' where id = 100")
    assert verdict_of(check(lab)) == (1, "differ", 5)


def test_a_column_waiver_leaves_the_quantiles_of_other_columns_graded(lab):
    source, target = (lab.database("sqlite", f"create table t (id int, a int, b int); insert into t values {rows}")
                      for rows in ("(1, 1, 10), (2, 2, 20), (3, 3, 30)", "(1, 0, 15), (2, 0, 15), (3, 0, 30)"))
    lab.configure(source, target, '{ name = "t"; key = ["id"]; level = "L2"; sums = ["a", "b"]; quantiles = ["0.5"]; }')
    waive(lab, "--column", "a")
    assert check(lab).table["findings"] == ["the 0.5 quantile of b is off by 25%"]


def test_a_table_with_no_key(lab):
    _, target = make(lab, 'level = "L3";', "update t set amount = 0 where id <= 5", KEYLESS)
    assert "has no key" in waive(lab, "--key", "id=1", code=2).err
    waive(lab, "--column", "amount")
    passed = check(lab)
    assert verdict_of(passed) == (0, "match", 5) and passed.counts == [0, 0, 5]
    target.sql("update t set note = 'other' where id = 1")
    graded = check(lab)
    assert verdict_of(graded) == (1, "differ", 4) and graded.counts == [1, 1, 4]


@pytest.mark.parametrize("column, damage", [("amount", "amount = 0"), ("shop", "shop = 'moved'")])
def test_sums_of_rows_that_cannot_be_paired(lab, column, damage):
    _, target = make(lab, 'level = "L2"; sums = ["amount", "id"]; group_by = ["shop"];',
                     f"update t set {damage} where id <= 50", KEYLESS)
    assert check(lab).code == 1
    waive(lab, "--column", column)
    passed = check(lab)
    assert (passed.code, [each["name"] for each in passed.table["waivers"]]) == (0, [column])
    target.sql("update t set id = 0 where id = 200")
    assert [finding.split(" is off")[0] for finding in check(lab).table["findings"]] == ["the sum of id"]


def test_a_masked_key_is_recognised_and_never_kept(lab):
    rows = "values ('13800138000', 1), ('13900139000', 2)"
    source, target = lab.pair("phone text primary key, v int", rows, rows, engine="sqlite")
    target.sql("update t set v = 0")
    lab.configure(source, target, '{ name = "t"; level = "L3"; mask_columns = ["phone"]; }')
    assert "not its mask" in waive(lab, "--key", "phone=***", code=2).err
    shown = [waive(lab, "--key", "phone=13800138000").out, lab.call("waive", "--list", **at(NIGHT)).out]
    outcome = check(lab)
    assert verdict_of(outcome) == (1, "differ", 1) and "phone=***" in shown[1]
    assert "13800138000" not in "".join([*shown, outcome.out])
    assert not any(b"13800138000" in path.read_bytes() for path in lab.folder.glob("history.db*"))
    waive(lab, "--key", "phone=13800138000", span="0")
    assert verdict_of(check(lab)) == (1, "differ", 0)


def test_a_rule_waiver_covers_that_rule_alone(lab):
    source, _ = make(lab, 'level = "L3"; rules = ({ check = "not_null"; column = "note"; }, '
                          '{ check = "range"; column = "amount"; min = "0"; });',
                     "update t set note = null where id = 1")
    source.sql("update t set note = null where id = 1")
    waive(lab, "--column", "note")
    waive(lab, "--key", "id=1")
    waive(lab, "--rule", "range:amount")
    assert check(lab).code == 1
    waive(lab, "--rule", "not_null:note")
    passed = check(lab)
    rule = passed.table["rules"][0]
    assert passed.code == 0
    assert [rule[name] for name in ("passed", "waived", "failing", "keys")] == [False, True, 1, [{"id": "1"}]]
    assert [each["name"] for each in passed.table["waivers"]] == ["not_null:note"]
    reported = lab.call("report", "--date", DAY, "--format", "json", **at(NIGHT)).table
    assert (reported["rules"], reported["waivers"]) == (passed.table["rules"], passed.table["waivers"])


@pytest.mark.parametrize("arguments, message", [
    ("t --reason r --for 1d", "just one of"),
    ("t --column note --rule x --reason r --for 1d", "just one of"),
    ("t --column note --for 1d", "needs --reason"),
    ("t --column note --reason r", "for how long"),
    ("t --column note --reason r --for 2000d", "at most a year"),
    ("t --column amuont --reason r --for 1d", "Did you mean amount?"),
    ("t --column * --reason r --for 1d", "has no column '*'"),
    ("t --column id --reason r --for 1d", "is in the key"),
    ("t --column note --column NOTE --reason r --for 1d", "twice"),
    ("t --column note --column nosuch --reason r --for 1d", "no column 'nosuch'"),
    ("t --key shop=s1 --reason r --for 1d", "the key of t is id"),
    ("t --key id=1,id=2 --reason r --for 1d", "the key of t is id"),
    ("t --key id=1,2 --reason r --for 1d", "part 2 is not COLUMN=VALUE"),
    ("t --key 1 --reason r --for 1d", "part 1 is not COLUMN=VALUE"),
    ("t --rule unique:id --reason r --for 1d", "has no rule"),
    ("t --column note --for 0", "no such waiver"),
    ("t* --column note --reason r --for 1d", "is a glob"),
    ("--column note --reason r --for 1d", "needs a TABLE"),
    ("--list --for 0", "takes no --for"),
])
def test_what_is_unclear_is_refused_and_nothing_is_kept(lab, arguments, message):
    make(lab, 'level = "L3";', "select 1")
    outcome = lab.call("waive", *arguments.split())
    assert outcome.code == 2 and message in outcome.err, outcome
    assert lab.call("waive", "--list", "--format", "json").json == {"waivers": []}


def test_without_the_sources_secret_names_are_held_against_the_history(lab):
    source, _ = make(lab, 'level = "L3";', "alter table t drop note")
    lab.replace_in_config(source.url, "${SOURCE_URL}")
    assert "SOURCE_URL" in waive(lab, "--column", "note", code=2).err
    assert lab.run(env={"SOURCE_URL": source.url}).code == 1
    waive(lab, "--column", "nosuch", code=2)
    waive(lab, "--column", "note")


def test_a_second_waiver_takes_the_place_of_the_first_and_both_stay_in_the_history(any_shop, lab):
    any_shop.create("t", "u")
    any_shop.target.sql("update t set v = 0; update u set v = 0")
    any_shop.configure('{ name = "*"; level = "L3"; }')
    assert check(lab).code == 1
    waive(lab, "--column", "v")
    waive(lab, "--column", "V", table="T", span="2d")
    (listed,) = lab.call("waive", "--list", "--format", "json", **at(NIGHT)).json["waivers"]
    assert [listed[name] for name in ("table", "kind", "name", "by", "reason")] == ["t", "column", "v", "ann", "known"]
    assert listed["until"].startswith("2026-12-27T01:00")
    assert any_shop.history.sql("select count(*) from waivers") == [(2,)]
    assert {table["table"]: table["status"] for table in check(lab).json["tables"]} == {"t": "match", "u": "differ"}
    assert lab.run("--tables", "t", **at("2026-12-27T02:00:00Z")).code == 1


def test_repair_leaves_what_is_waived_alone(lab):
    _, target = make(lab, 'level = "L3";', "update t set amount = 0 where id <= 2; "
                                           "update t set note = 'x' where id = 2; delete from t where id in (8, 9)")
    waive(lab, "--column", "amount")
    waive(lab, "--key", "id=9")
    script = lab.call("repair", "t", "--date", DAY, "--format", "json", **at(NIGHT)).json
    assert [script[name] for name in ("missing", "changed", "waived")] == [1, 1, 2]
    target.sql(script["sql"])
    assert target.sql("select id, amount, note from t where id in (1, 2, 8, 9)") == [
        (1, 0, "n1"), (2, 0, "n2"), (8, 80, "n8")]
    assert lab.call("repair", "t", "--date", DAY, "--overwrite", "amount", "--format", "json",
                    **at(NIGHT)).json["changed"] == 2


def test_repair_does_not_unmask_a_waived_column_in_the_rows_it_inserts(lab):
    _, target = make(lab, 'level = "L3";', "update t set note = '****'; delete from t where id = 8")
    waive(lab, "--column", "note")
    script = lab.call("repair", "t", "--date", DAY, "--format", "json", **at(NIGHT)).json
    assert script["unsafe"] == 1 and "'n8'" not in script["sql"]


def test_explain_the_terminal_and_the_report_show_a_waiver(lab):
    make(lab, 'level = "L3";', "update t set amount = 0 where id = 1")
    assert "waivers" not in lab.call("explain", "t").out and not lab.history_path.exists()
    waive(lab, "--column", "amount")
    assert "column amount, until 2027-01-24 01:00 (ann: known)" in lab.call("explain", "t", **at(NIGHT)).out
    assert "waived" in lab.call("run", "--date", DAY, **at(NIGHT)).out
    assert lab.call("report", "--date", DAY, "--html", "report.html", **at(NIGHT)).code == 0
    assert "amount differs in 1 row: waived by ann (known)" in (lab.folder / "report.html").read_text()


@pytest.mark.parametrize("rules", ["", 'rules = ( { check = "range"; column = "id"; max = "199"; } );'])
def test_the_csv_marks_waived_rows_only_if_there_are_any(lab, rules):
    def lines():
        check(lab, "--force")
        lab.call("report", "--date", DAY, "--csv", "rows.csv", **at(NIGHT))
        with open(lab.folder / "rows.csv", encoding="utf-8-sig", newline="") as file:
            return [(line["key"], line.get("rule") or "", line.get("waived")) for line in csv.DictReader(file)]

    make(lab, f'level = "L3"; {rules}', "update t set amount = 0 where id <= 2")
    assert {waived for _, _, waived in lines()} == {None}
    waive(lab, "--key", "id=1")
    assert lines() == [("id=2", "", "no"), ("id=1", "", "yes")] + [("id=200", "range:id", "no")] * bool(rules)
