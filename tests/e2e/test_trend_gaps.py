"""The gap in a sum that `trend` follows is the one that was graded."""

import pytest

from planted import Planter, day
from receivers import channels
from shop import at

NOON = at("2026-12-25T12:00:00Z")
NIGHTS = range(5)
COLUMNS = "id int primary key, dt text, amount numeric, updated timestamp"

# By night: what the source's row 1 becomes, and the setting that excuses it.
EXCUSES = {
    "in flight": ("amount = amount + {more}, updated = '{morning} 00:45:00'", ""),
    "tolerated": ("amount = amount + {more}", 'columns = ( { name = "amount"; tolerance = "90"; } );'),
    "waived": ("amount = amount + {more}", ""),
}


def play(shop, excuse, lost):
    """The target lacks a column, so every night differs. Row 2 is off by `lost(night)`, for which nothing accounts."""
    change, setting = EXCUSES[excuse]
    shop.source.sql(f"create table t ({COLUMNS}, memo text)")
    shop.target.sql(f"create table t ({COLUMNS})")
    shop.configure(f'{{ name = "t"; level = "L2"; sums = ["amount"]; updated_column = "updated"; {setting} }}')
    for night in NIGHTS:
        date, morning = day(4 - night), day(3 - night)
        rows = ", ".join(f"({night * 10 + row}, '{date}', 100000, '{date} 12:00:00')" for row in (1, 2, 3))
        shop.both(f"insert into t (id, dt, amount, updated) values {rows}")
        shop.source.sql(f"update t set {change.format(more=5 * 2 ** night, morning=morning)} "
                        f"where id = {night * 10 + 1}")
        shop.target.sql(f"update t set amount = amount - {lost(night)} where id = {night * 10 + 2}")
        if excuse == "waived":
            assert shop.lab.call("waive", "t", "--key", f"id={night * 10 + 1}", "--reason", "known", "--for", "30d",
                                 **at(f"{morning}T00:50:00Z")).code == 0
        result = shop.lab.run("--as-of", f"{morning}T00:30:00Z", date=date, **at(f"{morning}T01:00:00Z"))
        source, target = map(float, result.metric("sum:amount"))
        assert (result.table["status"], source - target) == ("differ", 5 * 2 ** night + lost(night))
    return shop.lab.call("trend", "--format", "json", **NOON).json


def drift(review):
    return [(item["table"], item["growing"], item["first"], item["last"]) for item in review["persisting"]]


@pytest.mark.parametrize("excuse", EXCUSES)
def test_excused_rows_are_no_gap(shop, excuse):
    review = play(shop, excuse, lambda night: 0)
    assert drift(review) == [] and "sum:amount" not in review["differing"][0]["text"]


@pytest.mark.parametrize("excuse", EXCUSES)
def test_a_steady_gap_does_not_grow_with_excused_rows(shop, excuse):
    assert drift(play(shop, excuse, lambda night: 100)) == [("t", False, 100, 100)]


@pytest.mark.parametrize("excuse", EXCUSES)
def test_a_growing_gap_is_found_among_excused_rows(shop, excuse):
    assert drift(play(shop, excuse, lambda night: 100 + 50 * night)) == [("t", True, 100, 300)]


def test_a_check_that_excused_rows_and_kept_no_graded_gap_says_nothing_of_it(any_shop, lab):
    any_shop.configure('{ name = "*"; }, { name = "masked"; mask_columns = ["amount"]; }')
    history = Planter(any_shop)
    for night in range(7):
        for table in ("missing", "measured", "tolerated", "upgraded", "masked", "real"):
            in_flight = int(table in ("missing", "upgraded"))
            check = history.check(table, 6 - night, "minor", status="differ", missing=in_flight,
                                  in_flight_rows=in_flight)
            metrics = [("sum:amount", 1000 + 2 ** night, 1000)]
            metrics += [("measures_in_flight", 1, 1)] * (table == "measured")
            metrics += [("graded_gap:amount", 3, None)] * (table == "upgraded" and night >= 3)
            for ordinal, (name, source, target) in enumerate(metrics):
                history.insert("metrics", check_id=check, ordinal=ordinal, name=name, source_value=source,
                               target_value=target)
            if table == "tolerated":
                history.insert("remarks", check_id=check, kind="note", ordinal=0,
                               message="amount: 1 row differed within the tolerance of 90")
    history.plant()
    review = lab.call("trend", "--format", "json", **NOON).json
    assert drift(review) == [("real", True, 1, 64), ("upgraded", False, 3, 3)]


def test_the_weekly_digest_has_no_graded_gap_since_it_may_be_one_rows_value(shop, lab, receivers, redis):
    assert drift(play(shop, "waived", lambda night: 4217)) == [("t", False, 4217, 4217)]
    team = receivers.http("wecom")
    lab.configure(shop.source, shop.target, '{ name = "t"; }', top=f"""
        signals = {{ url = "{redis.url}"; }}; {channels(team.channel("team"))}
        weekly_digest = {{ channels = "team"; weekday = "friday"; }};""")
    for now in ("08:00", "09:01"):
        lab.call("tick", **at(f"2026-12-25T{now}:00Z"))
    (digest,) = [text for text in team.texts if "weekly review" in text]
    assert "• t" in digest and "4217" not in digest
