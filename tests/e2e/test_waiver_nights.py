"""Waivers and changed settings over several nights: incidents, gates and notices."""

import pytest

from lab import DAY
from receivers import Reply
from shop import NIGHT, at, signal, verdict

DAYS = [f"2026-12-{day}" for day in range(10, 25)]
TABLE = '{ name = "t"; level = "L3"; }'


def night_after(day, time="01:00"):
    return f"2026-12-{int(day[-2:]) + 1}T{time}:00Z"


def waive(lab, *subject, span, now):
    outcome = lab.call("waive", "t", *subject, "--reason", "next sprint", "--by", "ann", "--for", span, **at(now))
    assert outcome.code == 0, outcome
    return outcome


def news(shop):
    """The events that the webhook has had since the last call."""
    events = [request.json["data"]["event"] for request in shop.hook.requests]
    shop.hook.requests.clear()
    return events


def statuses(checked):
    return {partition: result["status"] for (_, partition), result in checked.items()}


def test_living_through_an_added_column(any_shop, lab, redis):
    shop = any_shop
    shop.create("t", days=DAYS)
    shop.configure(TABLE, redis=redis)

    def night(day):
        signal(redis, "t", date=day)
        return statuses(shop.tick(night_after(day)))

    def gates(days, now):
        return [shop.gate("t", date=day, now=now).code for day in days]

    assert (night(DAYS[0]), news(shop)) == ({DAYS[0]: "match"}, [])
    shop.source.sql("alter table t add coupon text")
    for day in DAYS[1:4]:
        assert night(day) == {day: "differ"}
    assert news(shop).count("opened") == 1
    morning = night_after(DAYS[3], "09:00")
    assert gates(DAYS[:4], morning) == [0, 1, 1, 1]

    waive(lab, "--column", "coupon", span="7d", now=morning)
    assert statuses(shop.tick(morning)) == dict.fromkeys(DAYS[1:4], "match")
    assert set(news(shop)) == {"resolved"} and shop.history.sql("select * from open_incidents") == []
    assert gates(DAYS[:4], morning) == [0, 0, 0, 0] and verdict(redis, "t", DAYS[3])["status"] == "match"
    assert shop.tick(morning) == {}

    heard = []
    for day in DAYS[4:11]:
        assert night(day) == {day: "match"} and gates([day], night_after(day)) == [0]
        heard.append(news(shop))
    assert heard == [[], [], [], [], ["text"], [], []]

    assert night(DAYS[11]) == {DAYS[11]: "differ"}
    assert news(shop) == ["opened"]
    assert gates(DAYS[9:12], night_after(DAYS[11])) == [0, 0, 1]


@pytest.fixture
def waived(shop, lab, redis):
    """Three nights that passed by a waiver, which ends on the morning after the last."""
    shop.create("t", days=DAYS)
    shop.source.sql("alter table t add coupon text")
    shop.configure(TABLE, redis=redis)
    waive(lab, "--column", "coupon", span="3d", now=f"{DAYS[0]}T09:00:00Z")
    for day in DAYS[:3]:
        signal(redis, "t", date=day)
        assert statuses(shop.tick(night_after(day))) == {day: "match"}
    assert news(shop) == ["text"]
    return shop


def test_when_a_waiver_runs_out_the_newest_partition_is_checked_again(waived):
    noon = night_after(DAYS[2], "12:00")
    assert statuses(waived.tick(noon)) == {DAYS[2]: "differ"} and news(waived) == ["opened"]
    assert [waived.gate("t", date=day, now=noon).code for day in DAYS[:3]] == [0, 0, 1]
    assert waived.tick(noon) == {}
    assert "column coupon was waived until 2026-12-13 09:00 by ann" in waived.gate("t", date=DAYS[0], now=noon).out


def test_a_renewed_waiver_keeps_its_verdicts_and_is_announced_anew(waived, lab):
    waive(lab, "--column", "coupon", span="10d", now=night_after(DAYS[2], "08:00"))
    assert (waived.tick(night_after(DAYS[2], "12:00")), news(waived)) == ({}, [])
    assert (waived.tick(night_after(DAYS[11])), news(waived)) == ({}, ["text"])
    assert statuses(waived.tick(night_after(DAYS[13]))) == {DAYS[2]: "differ"}


def test_withdrawing_a_waiver_closes_at_once_the_gates_that_it_opened(waived, lab, redis):
    now = night_after(DAYS[2], "02:00")
    assert "3 partitions were graded under it" in waive(lab, "--column", "coupon", span="0", now=now).out
    assert [waived.gate("t", date=day, now=now).code for day in DAYS[:3]] == [75, 75, 75]
    assert verdict(redis, "t", DAYS[0])["waiting_for"] == "no verdict since its waiver ended"
    assert statuses(waived.tick(now)) == dict.fromkeys(DAYS[:3], "differ")
    assert [waived.gate("t", date=day, now=now).code for day in DAYS[:3]] == [1, 1, 1]
    assert waived.tick(now) == {} and waived.history.sql("select withdrawn_by from waivers") == [("ann",)]


@pytest.mark.parametrize("accepted", [False, True])
def test_each_withdrawal_regrades_a_partition_that_had_a_lesser_fault_too(shop, lab, redis, accepted):
    shop.create("t")
    shop.target.sql("update t set v = 0")
    shop.source.sql("alter table t add coupon text")
    shop.configure(TABLE, redis=redis)
    signal(redis, "t")
    shop.tick()
    for _ in range(2):
        waive(lab, "--column", "v", span="7d", now=NIGHT)
        assert shop.tick()["t", DAY]["severity"] == "warning" and shop.gate("t", "--fail-on", "critical").code == 0
        if accepted:
            assert lab.call("accept", "t", "--date", DAY, "--reason", "unused", **at(NIGHT)).code == 0
        waive(lab, "--column", "v", span="0", now=NIGHT)
        assert shop.gate("t", "--fail-on", "critical").code == (0 if accepted else 75)
        assert shop.tick()["t", DAY]["severity"] == verdict(redis, "t")["severity"] == "critical"
        assert shop.gate("t", "--fail-on", "critical").code == 1 and shop.tick() == {}


@pytest.mark.parametrize("language, words", [("en", "The waiver of one row by id ends at 2026-12-27 01:00"),
                                             ("zh", "豁免将于 2026-12-27 01:00 到期")])
def test_the_notice_has_no_key_waits_for_its_channel_and_skips_other_teams(shop, lab, receivers, language, words):
    other = receivers.http("webhook")
    shop.create("t")
    shop.configure('{ name = "t"; owner = "shop"; at = "23:59"; }', hook=f'language = "{language}";')
    lab.replace_in_config("channels = (", f"""channels = ({other.channel("other", 'owners = ["crm"];')},""")
    waive(lab, "--key", "id=424242", span="2d", now=NIGHT)
    shop.both("insert into t values (8, '2026-12-25', 1)")
    shop.hook.always = Reply(503)
    shop.tick("2026-12-26T02:00:00Z")
    assert shop.history.sql("select channel from outbox where finished_at is null") == [("hook",)]
    shop.hook.always = None
    news(shop)
    shop.tick("2026-12-26T04:00:00Z")
    shop.tick("2026-12-26T05:00:00Z")
    (notice,) = [request.json["data"] for request in shop.hook.requests]
    assert words in notice["text"] and "424242" not in str(notice) and other.requests == []


@pytest.mark.parametrize("name", ["t", "*"])
@pytest.mark.parametrize("with_signals", [False, True])
def test_changed_settings_have_open_incidents_checked_again_once(any_shop, lab, redis, name, with_signals):
    shop = any_shop
    shop.create("t")
    shop.target.sql("update t set v = v + 1")
    shop.configure(f'{{ name = "{name}"; level = "L3"; at = "00:30"; }}', redis=redis if with_signals else None)
    signal(redis, "t")
    assert statuses(shop.tick()) == {DAY: "differ"} and shop.tick() == {}

    lab.replace_in_config('level = "L3";', 'level = "L3"; owner = "shop"; # reviewed\n')
    assert shop.tick() == {}
    lab.replace_in_config('level = "L3";', 'level = "L3"; columns = ({ name = "v"; tolerance = "0.5"; });')
    assert statuses(shop.tick()) == {DAY: "differ"} and shop.tick() == {}
    assert news(shop) == ["opened"]
    lab.replace_in_config('"0.5"', '"1"')
    assert statuses(shop.tick()) == {DAY: "match"} and shop.tick() == {}
    assert (news(shop), shop.gate("t").code) == (["resolved"], 0)


def test_two_configs_that_disagree_do_not_take_turns_for_ever(shop, lab, redis):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    signal(redis, "t")
    for strict in ["true", "false"] * 4:
        shop.configure(f'{{ name = "t"; level = "L3"; strict = {strict}; }}', redis=redis)
        shop.tick()
    assert len(shop.checks()) == 3


def test_a_tick_checks_a_hundred_incidents_again_newest_first(shop, lab):
    tables = [f"t{number}" for number in range(7)]
    shop.create(*tables, days=DAYS)
    shop.source.sql("".join(f"alter table {table} add coupon text;" for table in tables))
    shop.configure('{ name = "t*"; }')
    assert lab.run(date=f"{DAYS[0]}..{DAY}", **at(NIGHT)).code == 1
    lab.replace_in_config('"t*";', '"t*"; ignore_columns = ["coupon"];')
    first, second, third = (shop.tick() for _ in range(3))
    assert (len(first), [day for _, day in second], third) == (100, [DAYS[0]] * 5, {})
    assert shop.history.sql("select * from open_incidents") == []


def test_retention_drops_an_ended_waivers_key_and_then_the_waiver(any_shop, lab):
    shop = any_shop
    shop.create("t", days=DAYS)
    shop.target.sql("delete from t where id = 1")
    shop.configure(TABLE, top='retention = { row_values = "2d"; metrics = "5d"; };')
    waive(lab, "--key", "id=1", span="2d", now=night_after(DAYS[0], "00:00"))
    waive(lab, "--key", "id=2", span="30d", now=night_after(DAYS[0], "00:00"))
    kept = []
    for day in DAYS[:9]:
        assert statuses(shop.tick(night_after(day))) == {day: "match"}
        kept.append(shop.history.sql("select count(*), count(row_key), count(key_digest) from waivers")[0])
    assert kept == [(2, 2, 2)] * 4 + [(2, 1, 1)] * 3 + [(1, 1, 1)] * 2
    assert "id=2" in lab.call("waive", "--list", **at(night_after(DAYS[8]))).out


def test_a_recheck_waits_for_a_running_sync_and_leaves_a_partition_past_max_age(shop, lab, redis):
    shop.create("t", days=[DAYS[0], DAY])
    shop.target.sql("update t set v = 0")
    shop.configure('{ name = "t"; level = "L3"; max_age = "3d"; }', redis=redis)
    for day in (DAYS[0], DAY):
        signal(redis, "t", date=day)
        shop.tick(night_after(day))
    signal(redis, "t", "running")
    waive(lab, "--column", "v", span="30d", now=NIGHT)
    assert shop.tick() == {}
    signal(redis, "t", {"status": "success", "sync_id": "second"})
    assert statuses(shop.tick()) == {DAY: "match"}


@pytest.fixture
def snapshots(shop):
    """Three nights of a snapshot table, the first two of them superseded, with `damage` done before each check."""
    def make(redis, damage):
        shop.source.sql("create table t (id int primary key, v int, w int); insert into t values (1, 1, 1), (2, 2, 2)")
        shop.target.sql("create table t (dt text, id int, v int, w int)")
        shop.configure('{ name = "t"; level = "L3"; sums = ["v"]; partition = { target = "dt"; }; }', redis=redis,
                       defaults="")
        for index, day in enumerate(DAYS[:3]):
            shop.source.sql(f"update t set w = {index}")
            shop.target.sql(f"insert into t values ('{day}', 1, 1, {index}), ('{day}', 2, 2, {index})")
            damage(index)
            signal(redis, "t", date=day)
            assert statuses(shop.tick(night_after(day))) == {day: "differ"}
        return night_after(DAYS[2], "09:00")
    return make


@pytest.mark.parametrize("subject, source_sql, target_sql", [
    (["--column", "coupon"], "alter table t add coupon text", "select 1"),
    (["--column", "v"], "select 1", "update t set v = 0"),
    (["--key", "id=2"], "select 1", "delete from t where id = 2"),
])
def test_a_superseded_snapshot_follows_todays_waivers(shop, lab, redis, snapshots, subject, source_sql, target_sql):
    def damage(index):
        shop.source.sql(source_sql if index == 0 else "select 1")
        shop.target.sql(target_sql)
    now = snapshots(redis, damage)
    waive(lab, *subject, span="30d", now=now)
    checked = shop.tick(now)
    assert statuses(checked) == dict.fromkeys(DAYS[:3], "match") and checked["t", DAYS[0]]["method"] == "history"
    assert shop.history.sql("select * from open_incidents") == []

    shop.source.sql("update t set w = 3")
    shop.target.sql(f"insert into t values ('{DAYS[3]}', 1, 1, 3), ('{DAYS[3]}', 2, 2, 3); {target_sql}")
    signal(redis, "t", date=DAYS[3])
    now = night_after(DAYS[3])
    assert statuses(shop.tick(now)) == {DAYS[3]: "match"}
    waive(lab, *subject, span="0", now=now)
    assert statuses(shop.tick(now)) == dict.fromkeys(DAYS[:4], "differ")
    assert [shop.gate("t", date=day, now=now).code for day in DAYS[:4]] == [1] * 4


def test_a_waiver_does_not_clear_a_superseded_snapshot_that_also_differs_elsewhere(shop, lab, redis, snapshots):
    now = snapshots(redis, lambda index: shop.target.sql("update t set v = 0; update t set w = -1 where id = 2"))
    waive(lab, "--column", "v", span="30d", now=now)
    assert statuses(shop.tick(now)) == dict.fromkeys(DAYS[:3], "differ")


def test_ignoring_an_added_column_closes_the_incidents_of_superseded_snapshots(shop, lab, redis, snapshots):
    now = snapshots(redis, lambda index: index == 0 and shop.source.sql("alter table t add coupon text"))
    lab.replace_in_config('level = "L3";', 'level = "L3"; ignore_columns = ["coupon"];')
    assert statuses(shop.tick(now)) == dict.fromkeys(DAYS[:3], "match")
    assert shop.history.sql("select * from open_incidents") == []


def test_a_waived_column_is_not_warned_of_as_emptied(shop, lab):
    shop.create("t", rows=200, days=DAYS)
    shop.target.sql(f"update t set v = null where dt = '{DAY}'")
    shop.configure(TABLE)
    assert "column_emptied" in lab.run(date=f"{DAYS[0]}..{DAY}", **at(NIGHT)).out + lab.run(**at(NIGHT)).out
    waive(lab, "--column", "v", span="30d", now=NIGHT)
    outcome = lab.run(**at(NIGHT))
    assert outcome.code == 0 and "v is mostly NULL: waived by ann (next sprint)" in outcome.table["notes"]


@pytest.fixture
def moved_on(shop, redis, snapshots):
    """The snapshots lack a column, and the source has changed since the newest was checked."""
    now = snapshots(redis, lambda index: index == 0 and shop.source.sql("alter table t add coupon text"))
    shop.source.sql("update t set v = 7; insert into t values (3, 3, 3, 'new')")
    news(shop)
    return now


def test_a_waiver_clears_the_newest_snapshot_though_its_source_has_moved_on(shop, lab, moved_on):
    waive(lab, "--column", "coupon", span="30d", now=moved_on)
    assert statuses(shop.tick(moved_on)) == dict.fromkeys(DAYS[:3], "match")
    assert shop.gate("t", date=DAYS[2], now=moved_on).code == 0


def test_ignoring_a_column_clears_the_newest_snapshot_though_its_source_has_moved_on(shop, lab, moved_on):
    lab.replace_in_config('level = "L3";', 'level = "L3"; ignore_columns = ["coupon"];')
    assert statuses(shop.tick(moved_on)) == dict.fromkeys(DAYS[:3], "match")
    assert set(news(shop)) == {"resolved"}


@pytest.mark.parametrize("setting", ['columns = ({ name = "w"; tolerance = "1"; });', 'ignore_columns = ["w"];'])
def test_a_recheck_does_not_worsen_a_snapshot_by_later_changes(shop, lab, moved_on, setting):
    lab.replace_in_config('level = "L3";', f'level = "L3"; {setting}')
    assert shop.tick(moved_on)["t", DAYS[2]]["findings"] == ["the target lacks coupon"]
    assert news(shop) == []


def test_a_waivers_end_brings_back_only_what_it_covered_in_a_snapshot(shop, lab, moved_on):
    waive(lab, "--column", "coupon", span="2h", now=moved_on)
    shop.tick(moved_on)
    (result,) = shop.tick(night_after(DAYS[2], "12:00")).values()
    assert (result["severity"], result["findings"]) == ("warning", ["the target lacks coupon"])


def test_a_recheck_of_a_snapshot_whose_source_is_unchanged_shows_what_is_left(shop, lab, redis, snapshots):
    now = snapshots(redis, lambda index: shop.target.sql("update t set v = 0; delete from t where id = 2"))
    waive(lab, "--column", "v", span="30d", now=now)
    checked = shop.tick(now)
    assert statuses(checked) == dict.fromkeys(DAYS[:3], "differ") and checked["t", DAYS[2]]["rows"]["waived"] == 1


def test_a_snapshot_that_is_reloaded_after_a_recheck_has_the_reload_as_its_record(shop, lab, redis, moved_on):
    waive(lab, "--column", "w", span="30d", now=moved_on)
    shop.tick(moved_on)
    for day in DAYS[2:4]:
        shop.target.sql(f"delete from t where dt = '{day}'; "
                        f"insert into t values ('{day}', 1, 7, 2), ('{day}', 2, 7, 2), ('{day}', 3, 3, 3)")
        signal(redis, "t", {"status": "success", "sync_id": "reload"}, date=day)
        now = night_after(day, "10:00")
        assert shop.tick(now)["t", day]["findings"] == ["the target lacks coupon"]
    waive(lab, "--column", "coupon", span="30d", now=now)
    assert statuses(shop.tick(now)) == dict.fromkeys(DAYS[:4], "match")


def test_a_recheck_with_no_as_of_takes_changes_since_the_verdict_as_in_flight(shop, lab):
    shop.both(f"create table t (id int primary key, dt text, v int, updated timestamp); "
              f"insert into t values (1, '{DAY}', 1, '{DAY} 08:00:00'), (2, '{DAY}', 2, '{DAY} 08:00:00')")
    shop.source.sql("alter table t add coupon text")
    shop.configure('{ name = "t"; level = "L3"; at = "00:30"; updated_column = "updated"; }', top='timezone = "UTC";')
    assert statuses(shop.tick()) == {DAY: "differ"}
    shop.source.sql("update t set v = 0, updated = '2026-12-25 08:00:00' where id = 1")
    waive(lab, "--column", "coupon", span="30d", now=night_after(DAY, "09:00"))
    (result,) = shop.tick(night_after(DAY, "09:00")).values()
    assert (result["status"], result["rows"]["in_flight"]) == ("match", 1)
