"""The command line, dates, and what a person sees."""

import os
import pty
import re
import subprocess
import unicodedata

import pytest

from lab import DAY, PROGRAM
from servers import wait_until
from shop import Blocker, at


def test_help_and_version(lab):
    overview = lab.call("--help")
    names = re.findall(r"(?m)^  ([a-z]+(?: [a-z]+)?)  ", overview.out.split("Options:")[0])
    assert overview.code == 0 and {"run", "tick", "diff", "gate", "alert test"} <= set(names)
    for name in names:
        assert f"odsrecon {name}" in lab.call(*name.split(), "--help").out.split("Examples:")[1]
    assert lab.call("help", "run").out == lab.call("run", "-h").out
    assert re.fullmatch(r"odsrecon \d+\.\d+\.\d+\n", lab.call("--version").out)
    assert lab.call().code == 2


@pytest.mark.parametrize("call, words", [
    ("runn", "Did you mean run?"),
    ("alert", "odsrecon alert test"),
    ("run --forse", "Did you mean --force?"),
    ("run --date", "--date"),
    ("run orders", "too many arguments"),
    ("run --date 2026-02-30", "2026-02-30"),
    ("run --date 01/02/2026", "01/02/2026"),
    ("run --date 2026-12-24..2026-12-20", "ends before it begins"),
    ("run --date 1990-01-01..2026-12-20", "limit of 3660 days"),
    ("run --date 2026-12-24T13", "names an hour"),
    ("run --level L4", "L1, L2, L3"),
    ("run --wait 30", "not a duration"),
    ("run --fail-on none", "minor, warning, critical"),
    ("run --as-of noon", "not a time"),
    ("run --jobs 0", "from 1 to"),
    ("run --format xml", "text, json"),
    ("run -c nowhere.conf", "nowhere.conf"),
    ("gate order --date yesterday", "Did you mean orders?"),
    ("gate orders", "needs --date"),
    ("accept orders --date yesterday", "needs --reason"),
    ("signal orders --date yesterday", "has no `signals`"),
    ("history order", "Did you mean orders?"),
    ("diff sqlite:a", "too few arguments"),
    ("diff oracle://x sqlite:a", "the source URL"),
    ("diff sqlite:a sqlite:b --method fast", "--method"),
    ("diff sqlite:a sqlite:b --columns ({nme=1;})", "Did you mean name?"),
    ("diff sqlite:a sqlite:b --partition dt", "needs --date"),
    ("diff sqlite:a sqlite:b =t", "neither TABLE"),
])
def test_a_wrong_call_gets_one_message(lab, call, words):
    lab.configure("sqlite:a", "sqlite:b", '{ name = "orders"; }')
    outcome = lab.call(*call.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1) and words in outcome.err, outcome


def test_date_spellings_and_ranges(shop, lab):
    shop.create("t", days=["2026-12-23", DAY])
    shop.configure('{ name = "t"; }', top='timezone = "Asia/Shanghai";')
    for date in ("20261224", "2026/12/24", "yesterday", "Yesterday"):
        assert lab.run(date=date, **at("2026-12-24T16:30:00Z")).table["partition"] == DAY
    assert lab.call("--format", "json", "run", **at("2026-12-24T15:59:00Z")).table["partition"] == "2026-12-23"
    assert [t["partition"] for t in lab.run(date="20261223..2026-12-24").json["tables"]] == ["2026-12-23", DAY]


def test_a_day_means_the_hours_of_an_hourly_table(shop, lab):
    shop.create("hourly", "daily")
    shop.configure('{ name = "hourly"; allow_empty = true; partition = { target = "dt"; grain = "hour"; }; },'
                   '{ name = "daily"; }', top='timezone = "America/New_York";')
    assert len(lab.run().json["tables"]) == 25
    assert len(lab.run("--tables", "hourly", date="2026-03-08").json["tables"]) == 23
    assert lab.run(date="2026-12-24T13").table["table"] == "hourly"


@pytest.mark.threaded
def test_exit_status_and_order(shop, lab):
    shop.create("fine", "slightly", "badly", "broken", rows=2000)
    shop.target.sql("delete from slightly where id = 1; delete from badly where id < 500")
    shop.configure('{ name = "fine"; }, { name = "slightly"; }, { name = "badly"; },'
                   '{ name = "broken"; key = ["no"]; }')
    everything = lab.run()
    assert everything.code == 2
    assert [t["table"] for t in everything.json["tables"]] == ["badly", "broken", "slightly", "fine"]
    assert lab.run("--tables", "fine,slightly").code == 0
    assert lab.run("--tables", "fine,slightly", "--fail-on", "minor").code == 1
    assert lab.run("--tables", "badly", "--fail-on", "CRITICAL").code == 1
    assert lab.run("--tables", "badly", "--schema-only").code == 0


def test_tables_are_checked_by_priority(shop, lab):
    shop.create("a", "b", "c")
    shop.configure('{ name = "a"; priority = 3; }, { name = "b"; }, { name = "c"; priority = 1; }')
    assert lab.run("--jobs", "1").code == 0
    assert shop.checks("table_id") == [("c",), ("b",), ("a",)]


@pytest.mark.threaded
def test_diff_pairs_every_table(shop, lab):
    shop.source.sql("create table OrderLine (id int); create table lost (id int); create table tmp_1 (id int);"
                    'create table "a.b*" (id int)')
    shop.target.sql('create table order_line (id int); create table added (id int); create table "a.b*" (id int)')
    outcome = lab.diff(shop.source, shop.target, "--ignore-tables", "tmp_*")
    assert {t["table"]: t["status"] for t in outcome.json["tables"]} == {
        "OrderLine": "match", "a.b*": "match", "lost": "differ"}
    assert (outcome.code, outcome.json["notes"]) == (1, ["only the target has the table added"])
    exact = lab.diff(shop.source, shop.target, "--ignore-tables", "tmp_*,lost", "--schema", "exact")
    assert (exact.code, exact.json["tables"][0]["table"], exact.json["notes"]) == (1, "added", [])
    assert not lab.history_path.exists() and not (lab.folder / "state").exists()


def test_diff_takes_table_settings_as_flags(shop, lab):
    shop.source.sql("create table t (k int, dt text, v real, w int);"
                    f"insert into t values (1, '{DAY}', 1.26, 1), (2, '2026-12-23', 2, 2)")
    shop.target.sql(f"create table ods_t (k int, dt text, v real, w int);"
                    f"insert into ods_t values (1, '{DAY}', 1.3, 7)")

    def diff(*flags):
        return lab.diff(shop.source, shop.target, *flags)

    assert diff("t=ods_t").counts == [2, 1, 0]
    assert diff("--target-table", "ods_{name}", "--key", "k").counts == [1, 0, 1]
    assert diff("t=ods_t", "--date", DAY, "--partition", "dt", "--ignore-columns", "w",
                "--columns", '({ name = "v"; scale = 1; })').code == 0
    lenient = ("t=ods_t", "--thresholds-rows-warning", "50", "--thresholds-rows-critical", "50")
    assert (diff(*lenient).code, diff(*lenient, "--fail-on", "warning").code) == (1, 0)


def width(text):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def test_the_summary_lines_up_and_keeps_values_harmless(shop, lab):
    shop.both("create table 订单明细 (id int primary key, memo text); insert into 订单明细 values (1, 'a'), (2, 'b');"
              "create table ok (id int); insert into ok values (1)")
    shop.target.sql("update 订单明细 set memo = char(27) || '[2J' || char(10) || '${setValue(x=1)}' where id = 2")
    outcome = lab.call("diff", shop.source.url, shop.target.url)
    heading, worst, best = outcome.out.splitlines()[:3]
    assert worst.split()[:2] == ["critical", "订单明细"] and best.split()[:2] == ["match", "ok"]
    assert width(heading.split("LEVEL")[0]) == width(worst.split("L3")[0]) == width(best.split("L3")[0])
    assert r"id=2  memo: b → \u001b[2J\n" in outcome.out and "1 critical, 1 match" in outcome.out
    assert "\x1b" not in outcome.out and "{setValue(" not in outcome.out and outcome.err == ""
    as_json = lab.diff(shop.source, shop.target)
    assert "{setValue(" not in as_json.out
    assert as_json.json["tables"][0]["differences"][0]["columns"]["memo"]["target"].endswith("${setValue(x=1)}")


def test_one_fault_of_many_tables_is_said_once(shop, lab):
    shop.create(*(f"t{i}" for i in range(40)))
    lab.configure(shop.source, "sqlite:absent.db", '{ name = "*"; }')
    outcome = lab.call("run")
    assert outcome.code == 2 and outcome.out.count("absent.db") == 1 and "and 37 more" in outcome.out


def test_a_note_of_many_tables_is_said_once(shop, lab):
    shop.create(*(f"t{i}" for i in range(40)))
    text = lab.call("diff", shop.source.url, shop.target.url, "--key", "").out
    assert text.count("no key") == 1 and "15 more with nothing wrong" in text and "40 match" in text


def on_a_terminal(lab, meanwhile=lambda seen: None, **variables):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([PROGRAM, "run", "--date", DAY], env={**lab.env, **variables},
                               stdout=theirs, stderr=theirs)
    os.close(theirs)
    seen = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):  # how a terminal ends
        while True:
            seen += terminal.read(4096)
            meanwhile(seen)
    assert process.wait() == 0, seen
    return seen


@pytest.mark.threaded
def test_colour_and_progress_on_a_terminal(pg_shop, lab):
    pg_shop.create("t")
    pg_shop.configure('{ name = "t"; }')
    blocker = Blocker(pg_shop.source, "t")
    assert b"\x1b[32mmatch" in on_a_terminal(lab, lambda seen: b"0 of 1 checked" in seen and blocker.release())
    assert not re.search(rb"\x1b\[[0-9;]*m", on_a_terminal(lab, NO_COLOR="1"))


def test_a_full_standard_output_is_an_error(lab):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "--help"], env=lab.env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "standard output" in done.stderr


def test_explain_shows_the_plan(shop, lab, redis):
    shop.create("t")
    shop.configure('{ name = "t"; deadline = "04:00"; }', redis=redis)
    text = lab.call("explain", "t", "--date", DAY).out
    assert all(part in text for part in ("stream", f"'{DAY}'", f"odsrecon:sync:t:{DAY}", "2026-12-25 04:00"))
    assert lab.call("explain", "T", "--format", "json").json["method"] == "stream"


def test_repair_fixes_all_but_rows_in_flight(shop, lab, redis):
    shop.both("create table t (id int primary key, v int, up timestamp)")
    shop.source.sql("insert into t values (1, 1, '2026-12-24 10:00:00'), (2, 2, '2026-12-25 00:45:00')")
    shop.configure('{ name = "t"; level = "L3"; updated_column = "up"; }', redis=redis, defaults="")
    lab.call("signal", "t", "--date", DAY, "--running")
    assert lab.call("repair", "t", "--date", DAY).code == 75
    lab.call("signal", "t", "--date", DAY, "--as-of", "2026-12-25 00:30:00")
    counts = lab.call("repair", "t", "--date", DAY, "--format", "json").json
    assert (counts["missing"], counts["in_flight"]) == (1, 1)
    assert shop.target.sql("select id from t") == []
    shop.target.sql(lab.call("repair", "t", "--date", DAY).out)
    assert shop.target.sql("select id from t") == [(1,)] and lab.run().code == 0


def stop_half_way(shop, lab, how):
    """Leaves a run that has checked `first` and was stopped inside `second`."""
    shop.create("first", "second")
    shop.configure('{ name = "first"; priority = 1; }, { name = "second"; }')
    blocker = Blocker(shop.source, "second")
    process = lab.start("run", "--date", DAY, "--format", "json", "--jobs", "1")
    wait_until(blocker.has_a_reader_waiting, "the second table's check")
    how(process)
    outcome = lab.finish(process)
    blocker.release()
    assert shop.checks() == [("first", DAY, "match")]
    return outcome


def resumed_tables(outcome):
    return [t["table"] for t in outcome.json["tables"] if any("resumed" in note for note in t["notes"])]


def test_sigterm_records_nothing_of_the_running_check(pg_shop, lab):
    outcome = stop_half_way(pg_shop, lab, subprocess.Popen.terminate)
    assert outcome.code == 2 and "interrupted" in outcome.err and pg_shop.alerts() == []
    assert resumed_tables(lab.run()) == ["first"]


def test_a_killed_run_goes_on_from_its_finished_tables(pg_shop, lab):
    stop_half_way(pg_shop, lab, subprocess.Popen.kill)
    outcome = lab.run()
    assert (outcome.code, outcome.json["resumed"], resumed_tables(outcome)) == (0, True, ["first"])
    assert pg_shop.checks("table_id, run_id") == [("first", outcome.json["run"]), ("second", outcome.json["run"])]
    assert resumed_tables(lab.run()) == [], "a finished run is not resumed"


@pytest.mark.parametrize("change", ["config", "schema", "waiver", "stale", "fresh"])
def test_a_killed_run_starts_afresh_after_a_change(pg_shop, lab, change):
    stop_half_way(pg_shop, lab, subprocess.Popen.kill)
    if change == "config":
        lab.add_to_config("jobs = 3;")
    if change == "schema":
        pg_shop.both("alter table first add column w int")
    if change == "waiver":
        assert lab.call("waive", "first", "--column", "v", "--reason", "known", "--for", "1d").code == 0
    outcome = lab.run(*["--fresh"] * (change == "fresh"), **(at("2099-01-01T00:00:00Z") if change == "stale" else {}))
    assert (outcome.code, resumed_tables(outcome), len(pg_shop.checks())) == (0, [], 3)
