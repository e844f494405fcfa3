"""`trend` by owner and by table: its filters, the shares of clean and on-time nights, and what people decided."""

import re

import pytest

from lab import DAY
from planted import Planter, day, morning_after
from shop import at, signal
from test_trend import NOON, trend

FORTNIGHT = range(14)


def counts(shares):
    return {name: count for name, count in shares["nights"].items() if count}


def by(review, topic, field):
    return {item[field]: item for item in review[topic]}


def nights(table):
    return [each["night"] for each in table["days"]]


@pytest.fixture
def team(any_shop, redis):
    any_shop.configure("""
        { name = "ledger"; owner = "pay"; }, { name = "refunds"; owner = "pay"; },
        { name = "clicks"; owner = "Web, mobile"; }, { name = "never"; owner = "Web, mobile"; },
        { name = "young"; deadline = "none"; }""", redis=redis, defaults='partition = "dt"; deadline = "04:00";')
    history = Planter(any_shop)
    history.check("refunds", 5, "critical", missing=100)  # fixed since
    history.check("refunds", 4, "warning", kind="missed_deadline", status="waiting")
    history.check("refunds", 3, "warning", status="error")
    for table, backs in {"ledger": FORTNIGHT, "refunds": FORTNIGHT, "clicks": set(FORTNIGHT) - {2, 9, 10}}.items():
        history.clean(table, backs)
        for back in FORTNIGHT:
            history.sync(table, back, 300 if (table, back) == ("refunds", 4) else 60)
    history.clean("young", range(3))
    history.incident("refunds", 5, "05:00")
    history.incident("clicks", 2)
    history.plant()
    return any_shop


def test_shares_are_of_the_nights_that_were_due(team, lab):
    review = trend(lab)
    assert review["before"] == {"from": day(13), "until": day(7)}
    assert [owner["owner"] for owner in review["owners"]] == ["Web, mobile", "pay", None]
    web, pay, nobody = review["owners"]
    assert counts(pay) == {"due": 14, "clean": 13, "faulty": 1, "with_deadline": 14, "on_time": 13}
    assert (pay["clean_share"], pay["before"]["clean_share"]) == (pytest.approx(13 / 14), 1)
    assert counts(web) == {"due": 14, "clean": 6, "unchecked": 8, "with_deadline": 14, "on_time": 6}
    assert counts(web["before"]) == {"due": 7, "clean": 5, "unchecked": 2, "with_deadline": 7, "on_time": 5}
    assert counts(nobody) == {"due": 3, "clean": 3}
    assert (nobody["on_time_share"], nobody["before"]["clean_share"]) == (None, None)
    assert counts(review["totals"])["due"] == 31 and "clean on 22 of 31 nights" in review["totals"]["text"]

    refunds = by(review, "tables", "table")["refunds"]
    assert nights(refunds) == ["clean", "faulty", *["clean"] * 5]
    assert [each["on_time"] for each in refunds["days"]] == [True, True, False, True, True, True, True]

    text = lab.call("trend", "--html", "review.html", **NOON).out
    assert re.search(r"(?m)^pay +2 +14 +92.9% +100% +92.9% +100% +1$", text), text
    assert re.search(r"(?m)^clicks +\.\.\.\._\.\. +85.7% +71.4% +85.7% +71.4% ", text), text
    assert '<th scope="row">pay<td>2<td>14<td><b class="fell">92.9%</b>' in (lab.folder / "review.html").read_text()


@pytest.mark.parametrize("any_shop", ["sqlite"], indirect=True)
def test_a_mistake_in_an_entry_does_not_raise_its_owners_share(team, lab):
    for table in ("clicks", "never"):
        lab.replace_in_config(f'"{table}";', f'"{table}"; levl = 1;')
    review = trend(lab, "--owner", "web*")
    nights_of_web = review["owners"][0]["nights"]
    assert [nights_of_web[kind] for kind in ("due", "clean", "unchecked")] == [14, 6, 8]
    assert [table["configured"] for table in review["tables"]] == [True, True]
    assert lab.call("trend", "--html", "review.html", **NOON).out.count("(its entry has a mistake)") == 2


@pytest.mark.parametrize("arguments, tables", [
    (["--tables", "ledger, c*"], ["clicks", "ledger"]),
    (["--tables", "LEDGER", "--tables", "never"], ["ledger", "never"]),
    (["--owner", "PAY"], ["ledger", "refunds"]),
    (["--owner", "Web, mobile"], ["clicks", "never"]),
    (["--owner", "pay,web*"], ["clicks", "ledger", "never", "refunds"]),
    (["--owner", "pay", "--tables", "r*,clicks"], ["refunds"]),
])
@pytest.mark.parametrize("any_shop", ["sqlite"], indirect=True)
def test_a_filter_narrows_every_list_and_total(team, lab, arguments, tables):
    review = trend(lab, *arguments)
    assert [table["table"] for table in review["tables"]] == tables
    assert review["totals"]["tables"] == sum(owner["tables"] for owner in review["owners"]) == len(tables)
    assert {item["table"] for item in review["incidents"]} == {"refunds", "clicks"} & set(tables)
    listed = {item["table"] for topic in ("alerts", "late", "unchecked", "advice") for item in review[topic]}
    assert listed == set(tables) - {"ledger"}


@pytest.mark.parametrize("any_shop", ["sqlite"], indirect=True)
def test_a_filter_that_matches_nothing_is_an_error(team, lab):
    for arguments, complaint in [(["--tables", "ledger,refund"], r"--tables: .* matches refund\b.*refunds"),
                                 (["--tables", ""], "--tables: write"), (["--owner", ""], "--owner: write"),
                                 (["--owner", "pay,ops"], "--owner: no table has the owner ops"),
                                 (["--owner", "pay", "--tables", "clicks"], "none of the tables")]:
        outcome = lab.call("trend", *arguments, **NOON)
        assert (outcome.code, outcome.out) == (2, "") and re.search(complaint, outcome.err), outcome


def test_a_night_is_clean_only_if_all_that_was_due_was_checked(shop, lab, redis):
    shop.configure("""{ name = "hourly"; partition = { grain = "hour"; source = "ts"; target = "ts"; }; },
        { name = "weekly"; every = "week"; }, { name = "not_yet"; deadline = "13:00"; }, { name = "stopped"; }""",
                   redis=redis)
    history = Planter(shop)
    for back, hours in [(2, range(20, 24)), (1, range(23)), (0, range(24))]:
        for hour in hours:
            history.check("hourly", back, hour=f"T{hour:02}")
    history.check("weekly", 4)  # a Sunday
    history.clean("not_yet", [2, 1])
    history.clean("stopped", [60])
    history.plant()
    tables = by(trend(lab), "tables", "table")
    assert nights(tables["hourly"]) == [None] * 4 + ["clean", "unchecked", "clean"]
    assert nights(tables["weekly"]) == [None, None, "clean", None, None, None, None]
    assert nights(tables["not_yet"]) == [None] * 4 + ["clean", "clean", None]
    assert counts(tables["stopped"]) == counts(tables["stopped"]["before"]) == {"due": 7, "unchecked": 7}


def test_a_check_below_the_tables_level_makes_no_clean_night(shop, lab):
    shop.create("t")
    shop.configure('{ name = "t"; level = "L3"; }')
    for level, night in [("L1", "unchecked"), ("L3", "clean")]:
        assert lab.run("--level", level, **NOON).code == 0
        assert nights(trend(lab)["tables"][0])[-1] == night


def test_an_acceptance_is_listed_and_marks_its_night_while_it_holds(any_shop, lab, redis):
    any_shop.create("t")
    any_shop.target.sql("delete from t where id = 1")
    any_shop.configure('{ name = "t"; owner = "pay"; }', redis=redis)
    signal(redis, "t")
    any_shop.tick()
    reason = "<b>test order</b>, 100%s known"
    assert lab.call("accept", "t", "--date", DAY, "--by", "ann", "--reason", reason, **at(morning_after(0))).code == 0

    review = trend(lab)
    (acceptance,) = review["acceptances"]
    assert [acceptance[name] for name in ("table", "partition", "by", "reason", "in_force")] == [
        "t", DAY, "ann", reason, True]
    assert counts(review["owners"][0]) == {"due": 1, "accepted": 1}
    text = lab.call("trend", "--html", "review.html", **NOON).out
    assert f"by ann on 2026-12-25 02:00, until its next sync: {reason}" in text and "______A" in text
    page = (lab.folder / "review.html").read_text()
    assert "test order" in page and "<b>test order" not in page and 'class="critical accepted" title' in page

    signal(redis, "t")
    any_shop.tick("2026-12-25T03:00:00Z")
    review = trend(lab)
    assert not review["acceptances"][0]["in_force"] and counts(review["owners"][0]) == {"due": 1, "faulty": 1}
    assert trend(lab, "--until", day(1))["acceptances"] == []


def test_the_targets_tables_that_nothing_checks_are_named(shop, lab):
    shop.create("t", "by_glob")
    shop.target.sql('create table "<forgotten>" (id int); create table tmp_load (id int)')
    shop.configure('{ name = "t"; }, { name = "by_*"; }', top='ignore_tables = ["tmp_*"];')
    assert lab.run(**NOON).code == 0
    assert trend(lab)["uncovered"] == {"tables": [{"connection": "dst", "table": "<forgotten>"}], "errors": []}
    assert "<forgotten>  in dst" in lab.call("trend", "--html", "review.html", **NOON).out
    assert "&#60;forgotten&#62;" in (lab.folder / "review.html").read_text()
    assert trend(lab, "--tables", "t")["uncovered"] is None


@pytest.mark.parametrize("settings, reason", [
    ('url = "${LAKE_URL}";', "LAKE_URL"),
    ('url = "TARGET"; password = "${LAKE_PASSWORD}";', "LAKE_PASSWORD"),
    ('url = "TARGET_gone";', "_gone"),
])
def test_a_target_that_cannot_be_listed_is_said_so_and_hides_no_other(shop, lab, settings, reason):
    lake = lab.database("postgresql", "create table stray (id int)")
    shop.create("t", "forgotten")
    shop.configure('{ name = "in_lake"; target = "lake"; }, { name = "t"; }')
    lab.replace_in_config("  dst = {", f"  lake = {{ {settings.replace('TARGET', lake.url)} }};\n  dst = {{")
    uncovered = trend(lab)["uncovered"]
    assert uncovered["tables"] == [{"connection": "dst", "table": "forgotten"}]
    (error,) = uncovered["errors"]
    assert error["connection"] == "lake" and reason in error["error"]
    outcome = lab.call("trend", "--html", "review.html", **NOON)
    assert outcome.code == 0
    for shown in (outcome.out, (lab.folder / "review.html").read_text()):
        assert "the tables of lake could not be listed" in shown


def waive(lab, *arguments, now="02:00"):
    outcome = lab.call("waive", "t", *arguments, "--by", "bo", **at(morning_after(0, now)))
    assert outcome.code == 0, outcome


def test_waivers_are_listed_without_row_values_and_their_night_is_not_clean(any_shop, lab):
    any_shop.both(f"create table t (code text primary key, dt text, v int); insert into t values ('a', '{DAY}', null)")
    any_shop.source.sql(f"insert into t values ('SECRET-KEY', '{DAY}', 1)")
    any_shop.configure('{ name = "t"; rules = ( { check = "not_null"; column = "v"; } ); }')
    assert lab.run(**at(morning_after(0, "01:00"))).code == 1
    waive(lab, "--key", "code=SECRET-KEY", "--reason", "a test row", "--for", "30d")
    waive(lab, "--rule", "not_null:v", "--reason", "old rows", "--for", "30d")
    run = lab.call("run", "--date", DAY, **at(morning_after(0, "03:00")))
    assert run.code == 0 and "2 waivers" in run.out and "missing, waived" in run.out, run
    assert "2 waivers" in lab.call("history", **NOON).out
    waive(lab, "--rule", "not_null:v", "--reason", "mended", "--for", "0", now="04:00")

    review = trend(lab)
    waivers = by(review, "waivers", "kind")
    assert [waivers["key"][name] for name in ("name", "by", "reason", "in_force")] == ["code", "bo", "a test row", True]
    assert waivers["key"]["until"].startswith("2027-01-24T02:00")
    assert (waivers["rule"]["in_force"], waivers["rule"]["ended_by"]) == (False, "bo")
    assert counts(review["owners"][0]) == {"due": 1, "waived": 1}
    (rule_day,) = review["rules"][0]["days"]
    assert (rule_day["passed"], rule_day["fixed"], rule_day["waived"]) == (False, False, True)
    text = lab.call("trend", "--verbose", "--html", "review.html", **NOON).out
    assert "______~" in text
    for shown in (str(review), text, (lab.folder / "review.html").read_text()):
        assert "by bo, until 2027-01-24 02:00: a test row" in shown and "SECRET" not in shown
    assert trend(lab, "--until", day(2))["waivers"] == []
