"""What the history teaches with no config: column_emptied, frozen and unusual_size."""

from datetime import date, timedelta

import pytest

from relay import Relay
from shop import Shop, at, signal

MONDAY = date(2026, 11, 9)  # the next 19 days are clear of a month's end
SNAPSHOT = 'partition = { target = "dt"; };'
WEEK = [300] * 7


def day(number):
    return str(MONDAY + timedelta(number))


def night(number):
    return f"{day(number + 1)}T01:00:00Z"


def causes(result):
    return [cause["code"] for cause in result["causes"]]


class Nights:
    """One table, t, which is loaded and checked a day at a time."""

    def __init__(self, shop, settings='partition = "dt";', **options):
        self.shop, self.lab = shop, shop.lab
        shop.both("create table t (id int, dt text, amount int, fee int)")
        if SNAPSHOT in settings:
            shop.source.sql("alter table t drop column dt")
        shop.configure(f'{{ name = "t"; key = ["id"]; {settings} }}', defaults='level = "L3";', **options)

    def check(self, number, *arguments, now=None, hour=""):
        return self.lab.run(*arguments, date=day(number) + hour, **at(night(number if now is None else now))).table

    def load(self, number, rows=100, amount="i", fee="i", label=None):
        self.shop.both(f"with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows}) "
                       f"insert into t select i, '{label or day(number)}', {amount}, {fee} from n")

    def play(self, number, **rows):
        self.load(number, **rows)
        return self.check(number)

    def check_days(self, first, count):
        """In one run, oldest first."""
        last = first + count - 1
        outcome = self.lab.run("--jobs", "1", date=f"{day(first)}..{day(last)}", **at(night(last)))
        return sorted(outcome.json["tables"], key=lambda result: result["partition"])

    def play_days(self, loads, first=0):
        for place, rows in enumerate(loads):
            self.load(first + place, **rows)
        return self.check_days(first, len(loads))

    def sizes(self, sizes, first=0):
        """The places in `sizes` that were warned of."""
        return warned(self.play_days([{"rows": rows} for rows in sizes], first))

    def load_snapshot(self, number, version, rows=30):
        values = ", ".join(f"({row}, {version}, 1)" for row in range(rows))
        self.shop.source.sql(f"delete from t; insert into t values {values}")
        self.shop.target.sql(f"delete from t where dt = '{day(number)}';"
                             f"insert into t (id, amount, fee) values {values};"
                             f"update t set dt = '{day(number)}' where dt is null")

    def snapshots(self, versions):
        results = []
        for number, version in enumerate(versions):
            self.load_snapshot(number, version)
            results.append(self.check(number))
        return results


def warned(results):
    return [number for number, result in enumerate(results) if result["severity"] != "none"]


def learned_findings(result):
    return sorted(finding for finding in result["findings"] if not finding.startswith("rule "))


def assert_closes_the_gate(shop, result, number, code):
    assert (result["status"], result["severity"], causes(result)) == ("match", "warning", [code])
    assert ("t", day(number)) in shop.alerts()
    assert shop.gate("t", date=day(number), now=night(number)).code == 1


def test_a_column_emptied_on_both_sides(any_shop):
    nights = Nights(any_shop)
    assert nights.sizes(WEEK) == []
    result = nights.play(7, rows=300, amount="null")
    assert_closes_the_gate(any_shop, result, 7, "column_emptied")
    assert result["causes"][0]["evidence"] == (
        "amount is NULL in 100% of 300 rows, against none on earlier days, and it is empty at the source too")
    assert nights.check(7)["causes"] == result["causes"]

    any_shop.both("update t set amount = 1")
    assert nights.check(7)["severity"] == "none"
    assert any_shop.gate("t", date=day(7), now=night(7)).code == 0


def test_a_column_emptied_by_the_sync_and_one_by_the_source(shop):
    nights = Nights(shop)
    nights.sizes(WEEK)
    nights.load(7, rows=300, fee="null")
    shop.target.sql(f"update t set amount = null where dt = '{day(7)}'")
    result = nights.check(7)
    (cause,) = [cause for cause in result["causes"] if cause["code"] == "column_emptied"]
    amount, fee = cause["evidence"].split("; ")
    assert (result["status"], result["severity"]) == ("differ", "critical")
    assert amount.endswith("the source has its values") and fee.endswith("it is empty at the source too")


def test_an_emptied_column_is_normal_after_a_week(shop):
    nights = Nights(shop)
    results = nights.play_days([{"amount": "null" if number >= 7 else "i"} for number in range(16)])
    assert warned(results) == list(range(7, 14))


def test_columns_that_are_null_at_weekends_or_in_few_rows_are_ordinary(shop):
    nights = Nights(shop)
    results = nights.play_days([{"fee": "null" if number % 7 >= 5 else "i"} for number in range(14)])
    assert warned(results) == []
    assert "column_emptied" not in causes(nights.play(14, rows=10, amount="null"))


def test_a_column_that_is_filled_later_is_not_emptied_in_each_new_partition(shop):
    nights = Nights(shop, 'partition = "dt"; revisit = "1d"; updated_column = "changed";')
    shop.both("alter table t add changed timestamp")
    for number in range(8):
        shop.both("update t set amount = 1;"
                  "with recursive n(i) as (select 1 union all select i + 1 from n where i < 50)"
                  f" insert into t select i, '{day(number)}', null, 1, '2026-01-01 00:00:00' from n")
        assert nights.lab.run(date=day(number), **at(night(number))).code == 0
    assert shop.checks("kind").count(("revisit",)) == 7


def test_a_broken_rule_hides_no_learned_warning(shop):
    nights = Nights(shop, 'partition = "dt"; rules = ( { check = "not_null"; column = "amount"; } );')
    nights.sizes(WEEK)
    result = nights.play(7, rows=30, amount="null")
    assert (result["rules"][0]["passed"], causes(result)) == (False, ["column_emptied", "unusual_size"])


def test_a_count_neither_opens_the_gate_nor_hides_the_days_before(shop):
    nights = Nights(shop)
    nights.sizes([100] * 7)
    shop.lab.replace_in_config('"L3"', '"L1"')
    assert warned(nights.check_days(0, 7)) == []
    shop.lab.replace_in_config('"L1"', '"L3"')
    assert causes(nights.play(7, amount="null")) == ["column_emptied"]
    nights.check(7, "--level", "L1")
    assert shop.history.sql("select cause from open_incidents") == [("column_emptied",)]
    assert shop.gate("t", date=day(7), now=night(7)).code == 1


def test_a_count_against_the_signal_keeps_the_warning_until_another_sync(shop, redis):
    nights = Nights(shop, 'partition = "dt"; max_age = "2d";', redis=redis)
    for number in range(8):
        signal(redis, "t", {"status": "success", "rows": 100}, date=day(number))
        nights.play(number, amount="null" if number == 7 else "i")
    result = nights.check(7, now=12)
    assert (result["method"], causes(result)) == ("signal", ["column_emptied"])
    signal(redis, "t", {"status": "success", "rows": 100}, date=day(7))
    assert nights.check(7, now=12)["severity"] == "none"


def test_a_frozen_snapshot(any_shop):
    results = Nights(any_shop, SNAPSHOT).snapshots([0, 1, 2, 3, 4, 5, 6, 6, 6, 6, 6, 7])
    assert warned(results) == [8, 9, 10]
    assert_closes_the_gate(any_shop, results[8], 8, "frozen")
    assert results[8]["causes"][0]["evidence"] == (
        f"the compared columns are as they were on {day(6)}, and used to change every day; "
        "the source has stood still too")


@pytest.mark.parametrize("less", [("--level", "L1"), ("--sample", "50%")])
def test_a_check_with_no_digest_does_not_end_a_freeze(shop, less):
    nights = Nights(shop, SNAPSHOT)
    nights.snapshots([0, 1, 2, 3, 4, 5, 6, 6, 6])
    nights.check(8, *less)
    assert shop.history.sql("select cause from open_incidents") == [("frozen",)]
    assert shop.gate("t", date=day(8), now=night(8)).code == 1


def test_snapshots_that_were_backfilled_at_one_time_are_not_frozen(shop):
    nights = Nights(shop, SNAPSHOT)
    nights.snapshots(range(7))
    for number in (7, 8, 9):
        nights.load_snapshot(number, 9)
        assert nights.check(number, now=9)["severity"] == "none"
    assert nights.check(9, now=10)["severity"] == "none"


def test_a_sync_that_loads_an_old_export_is_blamed_for_the_freeze(shop):
    nights = Nights(shop, SNAPSHOT)
    nights.snapshots([0, 1, 2, 3, 4, 5, 6, 6])
    nights.load_snapshot(8, 6)
    shop.source.sql("update t set amount = 8")
    (cause,) = [cause for cause in nights.check(8)["causes"] if cause["code"] == "frozen"]
    assert cause["evidence"].endswith("the source now holds other rows")


@pytest.mark.parametrize("rules", ["", 'rules = ( { check = "not_null"; column = "amount"; severity = "minor"; } );'])
def test_a_superseded_snapshot_keeps_each_warning_once(shop, rules):
    nights = Nights(shop, SNAPSHOT + rules)
    nights.snapshots(range(7))
    for number in (7, 8, 9, 10):
        nights.load_snapshot(number, "null", rows=300)
    first = [nights.check(number) for number in (7, 8, 9, 10)][2]
    assert causes(first) == ["column_emptied", "frozen", "unusual_size"]
    for _ in range(2):
        again = nights.check(9, now=10)
        assert (again["method"], again["severity"], again["causes"]) == ("history", "warning", first["causes"])
        assert learned_findings(again) == learned_findings(first)
    assert shop.checks("usual_rows")[-1] == (30,)


def test_a_snapshot_that_is_restored_to_an_emptied_source_is_still_a_warning(shop):
    nights = Nights(shop, SNAPSHOT)
    nights.snapshots(range(7))
    nights.load_snapshot(7, "null")
    shop.target.sql(f"delete from t where id = 0 and dt = '{day(7)}'")
    assert nights.check(7)["status"] == "differ"
    nights.load_snapshot(7, "null")
    nights.load_snapshot(8, 8)
    nights.check(8)
    result = nights.check(7, now=8)
    assert (result["method"], result["status"], causes(result)) == ("history", "match", ["column_emptied"])


def test_learn_false_leaves_only_the_size(shop):
    nights = Nights(shop, SNAPSHOT + 'learn = false; sums = ["amount"];')
    assert warned(nights.snapshots([0, 1, 2, 3, 4, 5, 6, "null", "null", "null"])) == []
    nights.load_snapshot(10, 1)
    shop.both("delete from t where id > 0")
    assert causes(nights.check(10)) == ["unusual_size"]


def test_an_unusual_size_on_the_seventh_day(any_shop):
    nights = Nights(any_shop)
    assert nights.sizes([2500, 2400, 2600, 2550, 2500, 2450], first=3) == []
    result = nights.play(9, rows=221)
    assert_closes_the_gate(any_shop, result, 9, "unusual_size")
    assert result["findings"] == ["unusual size: 221 rows, where a working day usually has about 2,500"]
    assert result["causes"][0]["evidence"] == "the target has 221 rows, against the usual 2,500; the source has 221"


@pytest.mark.parametrize("first, sizes, expected", [
    (0, [300] * 4 + [20], []),  # too young
    (0, [300] * 6 + [5] + [300] * 6 + [5], []),  # it rests on Sundays
    (0, [9000] + [300] * 8, []),  # a first full load
    (0, WEEK + [20] * 9, [7, 8, 9]),  # a lasting change
    (0, WEEK + [20, 20] + WEEK, [7, 8]),  # the recovery is no news, nor are the same days a week later
    (0, ([300] * 5 + [20] * 2) + [300] * 4 + [20] * 4, [11, 14]),  # a quiet weekend does not teach Friday's fault
    (0, ([100] * 5 + [20] * 2) + ([1000] * 5 + [200] * 2) * 2, [7, 8, 9]),  # a new level with the old rhythm
    (14, WEEK + [1500] + WEEK, []),  # 30 November
    (14, WEEK + [20], [7]),
])
def test_which_sizes_are_unusual(shop, first, sizes, expected):
    assert Nights(shop).sizes(sizes, first) == expected


def test_rows_that_only_the_sync_lost_are_a_difference_and_no_unusual_size(shop):
    nights = Nights(shop)
    nights.sizes(WEEK)
    nights.load(7, rows=300)
    shop.target.sql(f"delete from t where id > 20 and dt = '{day(7)}'")
    assert causes(nights.check(7)) == ["missing_tail"]


def test_an_hour_is_held_against_the_same_hour(shop):
    nights = Nights(shop, 'partition = { source = "dt"; target = "dt"; format = "%Y-%m-%dT%H"; grain = "hour"; };')
    results = []
    for number in range(8):
        for hour, rows in (("T03", 25), ("T12", 25 if number == 7 else 400)):
            nights.load(number, rows=rows, label=day(number) + hour)
            results.append(nights.check(number, hour=hour))
    assert warned(results) == [15]
    assert results[15]["findings"] == ["unusual size: 25 rows, where a Monday at 12:00 usually has about 400"]


def test_a_weekly_check_learns_from_three_weeks(shop):
    nights = Nights(shop, 'partition = "dt"; every = "week"; weekday = "monday";')
    results = [nights.play(7 * week, amount="null" if week >= 3 else "i") for week in range(7)]
    assert warned(results) == [3, 4, 5]


def test_a_small_sample_varies_by_chance(shop):
    nights = Nights(shop, 'partition = "dt"; sample = "2%";')
    assert nights.sizes([500] * 7 + [100]) == []
    *usual, (last,) = shop.checks("target_rows")
    assert 0 < last * 3 < min(usual)[0]


def test_all_three_are_recorded_in_few_round_trips(lab, receivers):
    shop = Shop(lab, receivers.http("webhook"), "postgresql")
    with Relay(shop.history) as relay:
        lab.history = relay.url
        nights = Nights(shop, SNAPSHOT)
        nights.snapshots(range(7))
        for number in (7, 8, 9):
            nights.load_snapshot(number, "null", rows=300)
            relay.trips.clear()
            result = nights.check(number)
        assert causes(result) == ["column_emptied", "frozen", "unusual_size"]
        assert relay.trips_to_record() <= 25
