"""What a gate may rest on: errors, acceptances, signals that Redis loses, and wrong clocks."""

import pytest

from lab import DAY
from servers import wait_until
from shop import NIGHT, Blocker, at, signal, verdict


def accept(lab):
    assert lab.call("accept", "t", "--date", DAY, "--reason", "known", **at(NIGHT)).code == 0


@pytest.mark.parametrize("weaker_check", [["--level", "L1"], ["--sample", "0.1"], []])
def test_an_error_does_not_erase_a_difference(any_shop, lab, redis, weaker_check):
    shop, later = any_shop, "2026-12-28T01:00:00Z"
    shop.create("t", rows=100)
    shop.target.sql("update t set v = 0 where id = 1")
    shop.configure('{ name = "t"; level = "L3"; max_age = "2d"; }', redis=redis)
    signal(redis, "t", {"status": "success", "rows": 100})
    shop.tick()
    shop.target.sql("alter table t rename dt to day")
    assert lab.run(**at(NIGHT)).code == 2
    closed = shop.gate("t")
    assert closed.code == 1 and "a later check could not run" in closed.out
    shop.target.sql("alter table t rename day to dt")
    assert lab.run(*weaker_check, **at(NIGHT if weaker_check else later)).code < 2
    assert (shop.gate("t", now=later).code, verdict(redis, "t")["status"]) == (1, "differ")
    assert shop.alerts("odsrecon.resolved") == []


@pytest.mark.parametrize("with_signals", [False, True])
def test_accepting_an_error_accepts_no_rows_and_no_other_error(shop, lab, redis, with_signals):
    shop.create("t")
    shop.configure('{ name = "t"; level = "L3"; }', redis=redis if with_signals else None)
    signal(redis, "t")
    shop.source.sql("alter table t rename to away")
    assert lab.run().code == 2
    accept(lab)
    assert (lab.run().code, shop.gate("t", "--format", "json").table["accepted_what"]) == (2, "error")
    shop.source.sql("alter table away rename to t; alter table t rename dt to day")
    assert (lab.run().code, shop.gate("t").code) == (2, 2)
    accept(lab)
    shop.source.sql("alter table t rename day to dt")
    shop.target.sql("delete from t where id > 1")
    assert (lab.run().code, shop.gate("t").code) == (1, 1)


RESTORE = "insert into t values (1, '2026-12-24', 1)"


@pytest.mark.parametrize("accepted_at, change, checked_at, code", [
    ("L3", "select 1", "L3", 0),
    ("L1", "select 1", "L3", 0),
    ("L3", "select 1", "L1", 0),
    ("L3", RESTORE, "L3", 0),
    ("L3", "delete from t where id = 50", "L3", 1),
    ("L3", f"{RESTORE}; delete from t where id = 50", "L3", 1),
    ("L1", f"{RESTORE}; update t set v = 0 where id = 50", "L3", 1),
    ("L3", "delete from t where id = 50", "L1", 1),
    ("L3", "alter table t drop column v", "L3", 1),
])
def test_accepting_differences_accepts_only_those(shop, lab, redis, accepted_at, change, checked_at, code):
    shop.create("t", rows=100)
    shop.target.sql("delete from t where id < 3")
    shop.configure('{ name = "t"; level = "L3"; }', redis=redis)
    signal(redis, "t")
    assert lab.run("--level", accepted_at).table["severity"] == "critical"
    accept(lab)
    shop.target.sql(change)
    assert lab.run("--level", checked_at).table["severity"] == "critical"
    assert (shop.gate("t").code, verdict(redis, "t")["accepted"]) == (code, code == 0)


@pytest.mark.parametrize("command, new_sync, told", [("accept", False, 2), ("accept", True, 2), ("ack", True, 1)])
def test_people_hear_when_an_acceptance_ends_on_bad_rows(any_shop, lab, redis, command, new_sync, told):
    shop = any_shop
    shop.create("t", rows=100)
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    assert lab.run().table["severity"] == "warning"
    assert lab.call(command, "t", "--date", DAY, *["--reason", "known"] * (command == "accept")).code == 0
    assert lab.run().code == 1 and len(shop.alerts()) == 1
    if new_sync:
        signal(redis, "t")
    shop.target.sql("delete from t where id = 2")
    assert [lab.run().table["severity"] for _ in range(2)] == ["warning"] * 2
    assert (shop.gate("t").code, len(shop.alerts())) == (1, told)


def test_a_pass_says_what_would_close_a_deeper_incident(shop, lab, redis):
    shop.create("t")
    shop.target.sql("update t set v = 0")
    shop.configure('{ name = "t"; level = "L1"; }', redis=redis)
    signal(redis, "t")
    assert (lab.run("--level", "L3").code, lab.run().code, shop.gate("t").code) == (1, 0, 1)
    signal(redis, "t")
    assert "stays open until a check with --level L3 passes" in lab.call("run", "--date", DAY).out
    assert shop.alerts("odsrecon.resolved") == []


def test_a_sample_is_held_to_its_share_of_the_accepted_rows(shop, lab):
    shop.create("t", rows=4000)
    shop.configure('{ name = "t"; max_differences = 10; }')
    shop.target.sql("delete from t where id <= 800")
    assert lab.run().code == 1
    accept(lab)
    assert (lab.run("--sample", "0.1").code, shop.gate("t").code) == (1, 0)
    shop.target.sql("delete from t where id <= 3600")
    assert (lab.run("--sample", "0.1").code, shop.gate("t").code) == (1, 1)


def test_a_count_stays_a_verdict_when_the_baseline_changes(shop, lab, redis):
    shop.create("t")
    shop.configure('{ name = "t"; baseline = "signal"; }', redis=redis)
    signal(redis, "t", {"status": "success", "rows": 3})
    shop.tick()
    lab.replace_in_config('baseline = "signal";', "")
    assert shop.gate("t").code == 0


def test_a_sum_that_drifts_further_is_not_the_accepted_one(shop, lab):
    shop.both(f"create table t (dt text, v int); insert into t values ('{DAY}', 100)")
    shop.configure('{ name = "t"; level = "L2"; sums = ["v"]; }')
    shop.target.sql("update t set v = 50")
    assert lab.run().code == 1
    accept(lab)
    for value, code in (50, 0), (40, 1):
        shop.target.sql(f"update t set v = {value}")
        assert (lab.run().code, shop.gate("t").code) == (1, code)


def interrupted_tick(shop, lab, interruption):
    blocker = Blocker(shop.source, "t")
    process = lab.start("tick", "--format", "json", **at(NIGHT))
    wait_until(blocker.has_a_reader_waiting, "the check")
    interruption()
    blocker.release()
    return lab.finish(process)


@pytest.fixture
def half_loaded(pg_shop, redis):
    pg_shop.create("t", rows=10)
    pg_shop.target.sql("delete from t where id > 5")
    pg_shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    return pg_shop


def test_a_check_whose_signal_is_lost_meanwhile_is_made_again(half_loaded, lab, redis):
    again, discarded = interrupted_tick(half_loaded, lab, lambda: redis.cli("flushall")).json["tables"]
    assert again["status"] == "differ" and "it had found: 5 missing" in discarded["notes"][1]
    assert (half_loaded.alerts(), half_loaded.gate("t").code) == ([("t", DAY)], 1)
    assert half_loaded.history.sql("select reason from discarded_checks") == [(discarded["notes"][0],)]


def test_an_overtaken_check_is_recorded_with_the_reason(half_loaded, lab, redis):
    outcome = interrupted_tick(half_loaded, lab, lambda: signal(redis, "t", "running"))
    assert outcome.table["notes"][0] == "another sync began during the check" and half_loaded.alerts() == []
    assert half_loaded.history.sql("select reason, status, source_rows, target_rows from discarded_checks") == [
        ("another sync began during the check", "differ", 10, 5)]


@pytest.mark.parametrize("seen_by", ["gate", "tick"])
def test_losing_a_running_signal_does_not_reopen_the_gate(any_shop, lab, redis, seen_by):
    shop = any_shop
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    shop.tick()
    lab.call("signal", "t", "--date", DAY, "--running")
    assert shop.gate("t").code == 75 if seen_by == "gate" else shop.tick() == {}
    assert redis.cli("ttl", f"odsrecon:sync:t:{DAY}") == "-1"
    redis.cli("flushall")
    assert "the sync is running" in shop.gate("t").out and lab.call("repair", "t", "--date", DAY).code == 75
    assert (lab.run("--force").code, shop.gate("t").code) == (0, 0)


def test_a_signal_that_was_seen_is_checked_though_redis_loses_it(shop, redis):
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t", {"status": "success", "rows": 4})
    assert shop.gate("t").code == 75
    redis.cli("flushall")
    assert shop.tick()["t", DAY]["status"] == "differ" and shop.tick() == {}


def test_a_gate_works_with_an_account_that_only_reads_the_history(lab, receivers, redis, shop):
    history = lab.database("postgresql")
    lab.history = history.url
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    shop.tick()
    history.sql(f"alter database {history.name} set default_transaction_read_only = on")
    assert shop.gate("t").code == 0
    signal(redis, "t", "running")
    assert shop.gate("t").code == 75


def test_a_pass_left_in_redis_is_corrected_by_the_next_tick(shop, lab, redis):
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    shop.tick()
    shop.target.sql("delete from t")
    sound = lab.config_path.read_text()
    lab.replace_in_config(redis.url, "unix:///absent.sock")
    assert (lab.run("--force").code, verdict(redis, "t")["status"]) == (1, "match")
    lab.config_path.write_text(sound)
    assert shop.tick() == {} and verdict(redis, "t")["status"] == "differ"


@pytest.mark.parametrize("wrong", ["2027-12-25T05:00:00Z", "2026-12-26T05:00:00Z", "2025-12-25T05:00:00Z"])
def test_one_wrong_clock_does_not_stop_the_schedule(any_shop, lab, redis, wrong):
    shop, next_day = any_shop, "2026-12-25"
    shop.create("timed", "signalled", days=[DAY, next_day])
    shop.configure('{ name = "timed"; signal = false; at = "02:00"; }, { name = "signalled"; deadline = "04:00"; }',
                   redis=redis)
    signal(redis, "signalled")
    assert len(shop.tick("2026-12-25T05:00:00Z")) == 2
    shop.tick(wrong)
    shop.tick("2026-12-25T05:01:00Z")
    assert shop.history.sql(f"select * from open_incidents where partition_id > '{DAY}'") == []
    assert shop.history.sql("select distinct partition_id from table_status") == [(DAY,)]
    assert [shop.gate(table, now="2026-12-25T05:02:00Z").code for table in ("timed", "signalled")] == [0, 0]
    assert shop.gate("timed", date=next_day, now="2026-12-26T01:00:00Z").code == 75

    shop.target.sql(f"delete from timed where dt = '{next_day}'")
    told = len(shop.alerts())
    found = shop.tick("2026-12-26T04:00:00Z")
    assert (found["timed", next_day]["status"], found["signalled", next_day]["status"]) == ("differ", "waiting")
    assert {("signalled", next_day), ("timed", next_day)} <= set(shop.alerts()[told:])


@pytest.mark.parametrize("checked_at", [NIGHT, "2026-12-26T01:00:00Z"])
def test_correcting_the_clock_withdraws_no_alert_on_wrong_rows(shop, lab, redis, checked_at):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; deadline = "04:00"; }', redis=redis)
    shop.tick()
    assert lab.run("--force", "--level", "L1", **at(checked_at)).code == 1
    assert shop.tick("2026-12-26T02:00:00Z")["t", DAY]["status"] == "waiting"
    shop.tick()
    assert shop.alerts("odsrecon.resolved") == [] and shop.history.sql("select count(*) from open_incidents") == [(1,)]


def test_a_run_by_hand_does_not_hide_what_a_wrong_clock_skipped(shop, lab):
    shop.create("t")
    shop.configure('{ name = "t"; at = "02:00"; allow_empty = true; }')
    shop.tick()
    shop.tick("2027-12-25T01:00:00Z")
    assert lab.run("--level", "L1", **at("2026-12-25T03:00:00Z")).code == 0
    assert shop.tick("2026-12-25T03:01:00Z")["t", DAY]["level"] == "L2"


def test_a_retry_that_a_wrong_clock_put_off_is_made(shop, redis):
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    shop.source.sql("alter table t rename to away")
    assert shop.tick("2027-12-25T01:00:00Z")["t", DAY]["status"] == "error"
    shop.source.sql("alter table away rename to t")
    assert shop.tick()["t", DAY]["status"] == "match"


def test_a_count_that_a_wrong_clock_allowed_is_no_verdict(shop, redis):
    shop.create("t")
    shop.target.sql("update t set v = 0")
    shop.configure('{ name = "t"; level = "L3"; max_age = "2d"; }', redis=redis)
    signal(redis, "t", {"status": "success", "rows": 3})
    assert shop.tick("2027-12-25T01:00:00Z")["t", DAY]["method"] == "signal"
    assert shop.gate("t").code == 75 and shop.tick()["t", DAY]["status"] == "differ"


@pytest.mark.parametrize("stored", [False, True], ids=["mistyped", "left by release 1.0.0"])
def test_a_future_partition_is_not_the_newest(any_shop, lab, redis, stored):
    shop, future = any_shop, "2027-12-24"
    shop.create("t", days=["2026-12-23", DAY])
    shop.configure('{ name = "t"; revisit = "1d"; allow_empty = true; deadline = "04:00"; }', redis=redis)
    assert lab.run("--force", date=future, **at(NIGHT)).code == 0
    if stored:
        shop.history.sql(f"update watched_tables set newest_partition = '{future}'")
    signal(redis, "t")
    assert set(shop.tick()) == {("t", DAY), ("t", "2026-12-23")}
    assert shop.history.sql("select partition_id from table_status") == [(DAY,)]
    assert shop.gate("t", date=future, now="2027-12-25T01:00:00Z").code == 75
    assert shop.tick("2027-12-25T04:00:00Z")["t", future]["status"] == "waiting"


@pytest.mark.parametrize("settings, next_day", [("", 75), ('partition = { target = "dt"; };', 0)],
                         ids=["filling", "snapshot"])
def test_a_pass_on_half_a_day_does_not_open_the_whole_days_gate(shop, settings, next_day):
    shop.create("t")
    shop.configure(f'{{ name = "t"; at = "02:00"; {settings} }}')
    assert shop.lab.run(**at("2026-12-24T12:00:00Z")).code == 0
    assert shop.gate("t", now="2026-12-24T12:05:00Z").code == 0
    assert shop.gate("t", now="2026-12-25T01:00:00Z").code == next_day
    shop.tick("2026-12-25T02:01:00Z")
    assert shop.gate("t", now="2026-12-25T02:02:00Z").code == 0
