"""The weekly review of a history with planted patterns, and its digest."""

import pytest

from planted import Planter, day
from receivers import channels
from shop import at

NOON = at("2026-12-25T12:00:00Z")
WEEK = range(7)


def trend(lab, *arguments):
    outcome = lab.call("trend", "--format", "json", *arguments, **NOON)
    assert outcome.code == 0, outcome
    return outcome.json


def listed(review, topic, *fields):
    return [(item["table"], *(item[field] for field in fields)) for item in review[topic]]


def test_alerts_are_ranked_with_their_causes_and_incidents_are_timed(any_shop, lab):
    any_shop.configure('{ name = "*"; }')
    history = Planter(any_shop)
    for back, cause in [(9, "charset"), (6, "duplicate_load"), (4, "missing_tail"), (2, "missing_tail"),
                        (1, "missing_tail")]:
        history.check("noisy", back, "critical", missing=100, cause=cause)
    history.clean("noisy", WEEK)  # all fixed since
    for _ in range(9):  # retries are one alert
        history.check("retried", 0, "warning", status="error")
    history.check("twice", 1, "warning", kind="missed_deadline", status="waiting")
    history.check("twice", 0, "warning", missing=5)
    history.check("tolerated", 0, "minor", missing=1)
    history.check("tolerated", 1, "warning", kind="schema", status="differ")
    for back, closed in [(9, "23:00"), (6, "03:00"), (4, "04:00"), (2, "08:00")]:
        history.incident("noisy", back, closed)
    history.incident("twice", 20)
    history.plant()

    review = trend(lab)
    assert (review["from"], review["until"]) == (day(6), day(0))
    assert listed(review, "alerts", "alerts") == [("noisy", 4), ("twice", 2), ("retried", 1)]
    assert [[(cause["code"], cause["alerts"]) for cause in item["causes"]] for item in review["alerts"]] == [
        [("missing_tail", 3), ("duplicate_load", 1)], [("missed_deadline", 1), ("unexplained", 1)], [("error", 1)]]
    assert listed(review, "advice", "code") == [("noisy", "fix_sync"), ("retried", "check_schedule")]
    assert "missing_tail (3)" in review["advice"][0]["evidence"]
    incidents = review["totals"]["incidents"]
    assert [incidents[key] for key in ("closed", "open", "median_seconds", "longest_seconds")] == [3, 1, 7200, 21600]
    assert listed(review, "incidents", "open")[:2] == [("twice", True), ("noisy", False)]
    noisy = review["tables"][0]["days"][0]
    assert (noisy["worst"], noisy["now"], noisy["differing_rows"]) == ("critical", "match", 100)
    assert listed(trend(lab, "--days", 3, "--until", day(8)), "alerts", "alerts") == [("noisy", 1)]

    text = lab.call("trend", **NOON).out
    assert "4 alerts: missing_tail (3), duplicate_load (1)" in text and "c.c.cc." in text


def test_the_first_differing_day_and_small_differences(any_shop, lab):
    any_shop.configure('{ name = "*"; }')
    history = Planter(any_shop)
    for back in reversed(range(60)):
        history.check("ancient", back, "minor", missing=2, differs_since=day(59))
    for back in reversed(range(13)):  # the stored differs_since is out of date, since day 10 was fixed
        history.check("steady", back, "minor", missing=3 + back % 2, differs_since=day(12))
    history.check("steady", 10)
    history.check("steady", 3, "warning", status="error")
    for back, missing in zip(reversed(WEEK), [1, 0, 1, 2, 4, 7, 12]):
        history.check("growing", back, "minor" if missing else "none", missing=missing)
    for back, missing in zip(reversed(WEEK), [0, 400, 0, 0, 0, 0, 0]):
        history.check("once", back, "critical" if missing else "none", missing=missing)
    for back in (2, 1, 0):
        history.check("large", back, "critical", missing=300)
        check = history.check("cents", back, "minor", status="differ")
        history.insert("metrics", check_id=check, ordinal=0, name="sum:amount", source_value="100.5",
                       target_value="100.25")
    for hour, missing in [("T20", 1), ("T21", 0), ("T22", 1), ("T23", 1)]:
        history.check("hourly", 0, "minor" if missing else "none", missing=missing, hour=hour)
    history.plant()

    review = trend(lab)
    assert listed(review, "differing", "since") == [
        ("ancient", day(59)), ("steady", day(9)), ("growing", day(4)), ("cents", day(2)), ("large", day(2)),
        ("hourly", day(0) + "T22"), ("once", None)]
    assert review["differing"][-1]["first_day"] == day(5)
    assert listed(review, "persisting", "growing", "measure", "first", "last") == [
        ("growing", True, "rows", 1, 12), ("ancient", False, "rows", 2, 2), ("steady", False, "rows", 3, 3),
        ("cents", False, "sum:amount", 0.25, 0.25)]
    assert listed(review, "advice", "code")[:2] == [("large", "fix_sync"), ("growing", "mend_drift")]


def test_late_syncs_and_unusual_volumes(any_shop, lab):
    any_shop.configure('{ name = "*"; }')
    history = Planter(any_shop)
    for table, delays in {"slipping": [60, 70, 95, 90, 130, 160, 200], "late": [60, 300, 60, 60, 270, 60, 60],
                          "jittery": [60, 90, 50, 85, 55, 95, 200]}.items():
        history.clean(table, WEEK)
        for back, minutes in zip(reversed(WEEK), delays):
            history.sync(table, back, minutes)
    history.sync("jittery", 3, 900, sync_id="reloaded")
    for back in reversed(range(14)):
        history.check("weekends", back, rows=100 if back % 7 == 4 else 1000)
        history.check("dip", back, rows=100 if back == 4 else 1000)
        history.check("tiny", back, rows=1 if back == 4 else 6)
    history.check("flagged", 0, "warning", rows=9000, usual_rows=2000)
    history.plant()

    review = trend(lab)
    assert listed(review, "late", "late_days", "worst_late_seconds", "getting_later") == [
        ("late", 2, 3600, False), ("slipping", 0, 0, True)]
    assert "40 min left before the deadline" in review["late"][1]["text"]
    assert listed(review, "volumes", "days") == [("dip", [{"day": day(4), "rows": 100, "usual_rows": 1000}]),
                                                 ("flagged", [{"day": day(0), "rows": 9000, "usual_rows": 2000}])]
    assert listed(review, "advice", "code") == [("late", "speed_up_sync"), ("slipping", "speed_up_sync")]


def test_unchecked_tables_levels_and_advice_on_them(any_shop, lab):
    any_shop.configure('{ name = "calm"; level = "L3"; reason = "ledger"; owner = "pay"; }, { name = "never"; },'
                       '{ name = "weekly"; every = "week"; }, { name = "t_*"; ignore_columns = ["etl_*"]; }')
    history = Planter(any_shop)
    history.clean("calm", range(40))
    history.clean("t_young", range(4))
    history.clean("t_dropped", range(10, 40))
    history.clean("t_holes", set(range(10)) - {6, 2})
    history.check("weekly", 4)  # a Sunday
    history.check("removed", 3, owner="ops")
    history.clean("t_scarred", range(40))
    history.check("t_scarred", 20, "minor", missing=1)
    history.clean("t_wider", range(3, 40))
    history.clean("t_wider", range(3), covered_columns=["id", "summed"], uncovered_columns=["v", "新列", "etl_time"])
    history.plant()

    review = trend(lab)
    assert listed(review, "unchecked", "at_all", "days") == [("never", True, 7), ("t_dropped", True, 7),
                                                             ("t_holes", False, 2)]
    assert listed(review, "advice", "code") == [("never", "check_schedule"), ("t_dropped", "check_schedule"),
                                                ("t_wider", "cover_columns"), ("calm", "relax")]
    assert review["advice"][2]["columns"] == ["新列"] and f"after {day(3)}" in review["advice"][2]["evidence"]
    assert "at L2" in review["advice"][3]["advice"] and "28 days" in review["advice"][3]["evidence"]
    assert listed(review, "tables", "level", "reason", "owner", "configured")[:3] == [
        ("calm", "L3", "ledger", "pay", True), ("never", "L2", None, None, True), ("removed", "L2", None, "ops", False)]


def test_an_empty_history_and_wrong_options(shop, lab):
    shop.configure("")
    empty = lab.call("trend", "--html", "empty.html")
    assert empty.code == 0 and "no check of these days" in empty.out and (lab.folder / "empty.html").exists()
    for option, value in [("--days", "0"), ("--days", "367"), ("--until", "2026-12-24T01"), ("--html", "no/where")]:
        outcome = lab.call("trend", option, value)
        assert (outcome.code, outcome.out) == (2, "") and option in outcome.err and value in outcome.err


@pytest.mark.threaded
def test_the_digest_is_sent_once_a_week_by_overlapping_ticks(any_shop, lab, receivers, redis):
    team = receivers.http("wecom")
    lab.configure(any_shop.source, any_shop.target, '{ name = "noisy"; owner = "pay"; }', top=f"""
        timezone = "Asia/Shanghai"; signals = {{ url = "{redis.url}"; }}; {channels(team.channel("team"))}
        weekly_digest = {{ channels = "team"; weekday = "friday"; at = "09:30"; }};""")
    history = Planter(any_shop)
    for back in (4, 2, 1):
        history.check("noisy", back, "critical", missing=100, cause="missing_tail")
    history.plant()

    def sent_after(now, ticks=1):
        started = [lab.start("tick", **at(now + "+08:00")) for _ in range(ticks)]
        assert [(outcome.code, outcome.err) for outcome in map(lab.finish, started)] == [(0, "")] * ticks
        return len(team.texts)

    assert sent_after("2026-12-25T09:20:00") == 0
    assert sent_after("2026-12-25T09:31:00", ticks=6) == 1
    assert f"{day(6)} to {day(0)}" in team.texts[0] and "Fix its sync" in team.texts[0]
    assert sent_after("2026-12-31T23:00:00") == 1
    assert sent_after("2027-01-10T12:00:00") == 2  # after downtime, only the latest is made up
    assert "2027-01-01 to 2027-01-07" in team.texts[1]


@pytest.mark.parametrize("setting, complaint", [
    ('weekly_digest = { channels = "nobody"; };', "nobody"),
    ('weekly_digest = { channels = "hook"; };', "only chat and mail"),
    ('weekly_digest = { at = "9 o\'clock"; };', "not a time of day"),
    ('retention = { metrics = "6m"; };', "less than a day"),
])
def test_wrong_settings_are_refused(shop, lab, setting, complaint):
    shop.configure("", top=setting)
    outcome = lab.call("tick")
    assert outcome.code == 2 and complaint in outcome.err and "odsrecon.conf:" in outcome.err
