"""Retention, the weekly digest and the review, after a clock that was ahead or a mistyped future date."""

import pytest

from planted import Planter, day
from receivers import channels
from shop import at

NOON = at("2026-12-25T12:00:00Z")


def count(shop, rows):
    return shop.history.sql(f"select count(*) from {rows}")[0][0]


def record_a_difference(shop, lab, retention):
    """On 2026-12-25. Later runs are of an empty partition, and add no differences."""
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; allow_empty = true; }', top=f"retention = {{ {retention} }};")
    lab.run(**NOON)
    assert count(shop, "differences") == 1


def differences_after_a_run(shop, lab, now):
    assert lab.run(date="2026-12-01", **at(now)).code == 0
    return count(shop, "differences")


def test_a_clock_that_jumps_ahead_deletes_nothing_and_retention_goes_on(any_shop, lab):
    record_a_difference(any_shop, lab, 'row_values = "5d"; metrics = "10d";')
    assert differences_after_a_run(any_shop, lab, "2026-12-26T12:00:00Z") == 1
    for now in ("2027-12-26T23:58:00Z", "2027-12-26T23:59:00Z", "2027-12-27T00:01:00Z"):
        assert differences_after_a_run(any_shop, lab, now) == 1
    assert count(any_shop, "checks") == count(any_shop, "runs") == 5
    assert differences_after_a_run(any_shop, lab, "2026-12-29T12:00:00Z") == 1
    assert differences_after_a_run(any_shop, lab, "2026-12-31T12:00:00Z") == 0


def test_retention_catches_up_the_day_after_a_long_downtime(any_shop, lab):
    record_a_difference(any_shop, lab, "")
    assert differences_after_a_run(any_shop, lab, "2027-12-25T12:00:00Z") == 1
    assert differences_after_a_run(any_shop, lab, "2027-12-26T12:00:00Z") == 0


def test_ticks_that_check_nothing_still_prune(shop, lab):
    record_a_difference(shop, lab, 'row_values = "40d";')
    shop.configure("", top='retention = { row_values = "40d"; };')
    for now, kept in [("2027-01-10", 1), ("2027-01-26", 1), ("2027-02-11", 0)]:
        assert shop.tick(f"{now}T12:00:00Z") == {}
        assert count(shop, "differences") == kept


@pytest.fixture
def digests(any_shop, lab, receivers):
    """Ticks at a time, and gives how many digests that sent. They are due on Fridays, such as 2026-12-25, at 09:00."""
    team = receivers.http("wecom")
    lab.configure(any_shop.source, any_shop.target, "", top=f"""
        {channels(team.channel("team"))} weekly_digest = {{ channels = "team"; weekday = "friday"; }};""")

    def sent_at(now):
        before = len(team.texts)
        assert any_shop.tick(now + ":00Z") == {}
        return len(team.texts) - before

    assert sent_at("2026-12-25T09:01") == 1
    return sent_at


def test_the_digest_is_neither_lost_nor_repeated_after_a_clock_was_ahead(digests):
    digests("2027-12-25T10:00")
    assert digests("2026-12-25T10:00") == 0
    assert digests("2027-01-01T09:01") == 1
    assert digests("2027-01-01T09:02") == 0
    assert digests("2027-01-12T09:00") == 1  # made up after downtime


def test_hosts_whose_clocks_disagree_do_not_repeat_the_digest(digests):
    assert digests("2027-01-04T12:01") == 1
    assert digests("2027-01-04T11:59") == 0
    assert [digests("2028-01-07T09:01"), digests("2027-01-08T09:01")] == [1, 1]
    assert [digests("2028-01-07T09:02"), digests("2027-01-08T09:02")] == [0, 0]
    assert [digests("2028-01-14T09:01"), digests("2027-01-15T09:01")] == [1, 1]
    assert [digests("2028-01-14T09:02"), digests("2027-01-15T09:02")] == [0, 0]


def test_the_review_ignores_what_lies_in_the_future(any_shop, lab):
    any_shop.configure('{ name = "*"; }')
    history = Planter(any_shop)
    history.clean("wider", range(3, 10))
    history.check("wider", -363)
    history.clean("wider", range(3), uncovered_columns=["v", "new"])
    for back in reversed(range(7)):
        history.check("dip", back, rows=0 if back == 4 else 1000)
    history.check("dip", -3, rows=0)
    history.check("dip", -365, "critical", missing=5)
    history.incident("dip", 2, closed="03:00")
    history.insert("incidents", id="jumped", kind="table", subject="wider", partition_id=day(1), problem="data",
                   severity="warning", worst_severity="warning", opened_at="2026-12-24T02:00:00.000000Z",
                   updated_at="2027-12-25T02:00:00.000000Z", closed_at="2027-12-25T02:00:00.000000Z")
    history.plant()

    review = lab.call("trend", "--format", "json", **NOON).json
    assert (review["until"], review["alerts"], review["differing"]) == (day(0), [], [])
    assert [item["evidence"] for item in review["advice"]] == [f"new appeared after {day(3)}, and no check compares it"]
    assert [(item["table"], item["days"][0]["day"]) for item in review["volumes"]] == [("dip", day(4))]
    assert review["totals"]["incidents"]["longest_seconds"] == 3600


def test_report_and_history_show_what_was_recorded_last(any_shop, lab):
    any_shop.create("t")
    any_shop.configure('{ name = "t"; allow_empty = true; }')
    lab.run(date="2027-12-24", **at("2027-12-25T12:00:00Z"))
    run = lab.run(**NOON).json["run"]
    assert lab.call("report", "--format", "json", **NOON).json["run"] == run
    checks = lab.call("history", "t", "--format", "json", **NOON).json["checks"]
    assert [check["partition"] for check in checks] == [day(0), "2027-12-24"]
