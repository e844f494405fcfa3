"""`gate` with several ids and globs."""

import pytest

from lab import DAY
from shop import NIGHT, at, signal


def gate(lab, *arguments):
    return lab.call("gate", *arguments, "--date", DAY, **at(NIGHT))


@pytest.fixture
def night(shop, redis):
    """A table for each exit status, and a second that passes."""
    shop.create("dim_a", "dim_b", "differs", "waits")
    shop.target.sql("delete from differs")
    shop.configure(", ".join(f'{{ name = "{name}"; }}' for name in ("dim_a", "dim_b", "differs", "waits", "absent")),
                   redis=redis)
    for table in ("dim_a", "dim_b", "differs", "absent"):
        signal(redis, table)
    shop.tick()
    return shop


def test_the_worst_status_wins(night, lab):
    for tables, code in [("dim_a dim_b", 0), ("DIM_*", 0), ("dim_? waits", 75), ("waits differs dim_a", 1), ("d*", 1),
                         ("differs absent waits", 2), ("*", 2)]:
        assert gate(lab, *tables.split()).code == code, tables


def test_each_table_is_listed_once(night, lab):
    assert gate(lab, "waits", "dim_*", "DIM_A").out.splitlines() == [
        f"waits {DAY}: closed (waiting; no signal yet)", f"dim_a {DAY}: open (match; at L2)",
        f"dim_b {DAY}: open (match; at L2)", "", "2 open, 1 closed"]
    assert gate(lab, "dim_a").out == f"dim_a {DAY}: open (match; at L2)\n"


def test_an_id_in_another_letter_case_does_not_hide_a_globs_table(night, lab):
    night.configure('{ name = "di*"; }')
    assert lab.run(**at(NIGHT)).code == 1
    assert lab.call("accept", "DIFFERS", "--date", DAY, "--reason", "mistyped", **at(NIGHT)).code == 0
    assert gate(lab, "di*").code == 1


def test_a_broken_entry_has_the_members_of_any_gate(night, lab):
    lab.replace_in_config('"dim_b";', '"dim_b"; levl = 1;')
    answer = gate(lab, "dim_a", "dim_b", "--format", "json").json
    sound, broken = answer["tables"]
    assert (answer["open"], sound["open"], broken["open"], broken["status"]) == (False, True, False, "error")
    assert list(sound) == list(broken) and "levl" in broken["detail"]


@pytest.mark.parametrize("pattern, words", [("fact_*", "matches fact_*"), ("dim_c", "has no table dim_c")])
def test_what_matches_nothing_is_an_error_beside_open_gates(night, lab, pattern, words):
    outcome = gate(lab, "dim_a", pattern)
    assert outcome.code == 2 and words in outcome.err


def test_a_glob_takes_the_discovered_tables_that_are_known_or_signalled(shop, lab, redis):
    shop.create("dim_a", "dim_b")
    shop.configure('{ name = "dim_*"; }', redis=redis)
    assert [gate(lab, glob).code for glob in ("*", "dim_*", "fact_*")] == [75, 75, 2]
    signal(redis, "dim_a")
    shop.tick()
    assert gate(lab, "dim_*").out.splitlines()[1] == f"dim_b {DAY}: closed (waiting; no signal yet)"
    lab.add_to_config('ignore_tables = "dim_b";')
    assert gate(lab, "dim_*").code == 0
    signal(redis, "dim_c", "running")
    assert gate(lab, "dim_*").code == 75


def test_a_glob_waits_for_the_tables_that_a_run_found_and_left_out(any_shop, lab):
    any_shop.create("dim_a", "dim_b")
    any_shop.configure('{ name = "dim_*"; }')
    assert [lab.run("--tables", "dim_a").code, gate(lab, "dim_*").code] == [0, 75]
    assert [lab.run("--tables", "dim_b").code, gate(lab, "dim_*").code] == [0, 0]


def test_a_glob_waits_until_the_globs_of_the_config_have_been_listed(any_shop, lab):
    any_shop.create("dim_a", "dim_b")
    any_shop.configure('{ name = "dim_a"; }')
    assert [lab.run().code, gate(lab, "dim_*").code] == [0, 0]

    any_shop.configure('{ name = "dim_a"; }, { name = "dim_*"; }, { name = "dim_none*"; }')
    waiting = gate(lab, "dim_*")
    assert waiting.code == 75 and "no tick or run has listed its tables yet" in waiting.out
    assert [lab.run().code, gate(lab, "dim_*").code] == [0, 0]


@pytest.mark.parametrize("entry, code", [('{ name = "d*"; levl = 1; }', 2), ('\n@include "*.link"\n', 2),
                                         ('{ name = "fact_*"; levl = 1; }', 0)])
def test_a_glob_is_closed_by_a_mistake_that_may_hide_one_of_its_tables(shop, lab, entry, code):
    shop.create("dim_a", "dim_b")
    shop.configure('{ name = "dim_a"; }, ' + entry)
    (lab.config_path).with_name("dims.link").symlink_to("gone")
    assert lab.run("--tables", "dim_a").code == 0
    assert [gate(lab, "dim_a").code, gate(lab, "dim_*").code] == [0, code]


def test_one_wait_serves_all_tables(night, lab, redis):
    signal(redis, "dim_b")
    waiting = lab.start("gate", "dim_*", "waits", "--date", DAY, "--wait", "2m", **at(NIGHT))
    night.tick()
    assert waiting.poll() is None
    signal(redis, "waits")
    night.tick()
    outcome = lab.finish(waiting)
    assert outcome.code == 0 and outcome.out.endswith("3 open, 0 closed\n")


def test_a_wait_ends_at_its_deadline_or_at_the_first_bad_verdict(night, lab):
    assert gate(lab, "waits", "dim_a", "--wait", "100ms").code == 75
    assert gate(lab, "waits", "differs", "--wait", "1h").code == 1


def test_an_hour_passes_over_the_daily_tables_of_a_glob(shop, lab):
    shop.configure('{ name = "daily"; }, { name = "hourly"; partition = false; every = "hour"; }')
    hour = ("--date", f"{DAY}T13", "--format", "json")
    assert [t["table"] for t in lab.call("gate", "*ly", *hour).json["tables"]] == ["hourly"]
    assert [lab.call("gate", *tables, *hour).code for tables in (["d*"], ["daily", "hourly"])] == [2, 2]
