"""What retention and the review make of a partition whose latest attempt is not its verdict."""

from planted import Planter, day, morning_after
from shop import at

NOON = at("2026-12-25T12:00:00Z")


def set_state(shop, back, assignments):
    shop.history.sql(f"update partitions set {assignments} where partition_id = '{day(back)}'")


def test_retention_keeps_what_a_kept_partition_rests_on(any_shop, lab):
    any_shop.configure("", top='retention = { metrics = "10d"; };')
    history = Planter(any_shop)
    history.insert("runs", id="recent", command="run", host="h", version="1", started_at=morning_after(2))
    retried = history.check("t", 30, "critical", missing=5)
    error = history.check("t", 30, "warning", status="error", started_at=morning_after(2))
    forgotten = history.check("t", 31, "critical", missing=5)
    history.check("t", 31, "warning", status="error")
    accepted, rechecked = (history.check("t", 32, "critical", missing=5) for _ in range(2))
    newest = history.check("t", 29)
    for number, back, check, when in [(1, 32, accepted, 2), (2, 33, None, 30), (3, 34, None, 2)]:
        history.insert("acceptances", id=number, table_id="t", partition_id=day(back), day=day(back), check_id=check,
                       accepted_at=morning_after(when), accepted_by="ann", reason="known")
        if not check:
            history.insert("partitions", table_id="t", partition_id=day(back), day=day(back), acceptance_id=number)
    for back in (30, 2):
        history.insert("discarded_checks", run_id="planted", table_id="t", partition_id=day(back), day=day(back),
                       reason="resynced", status="match", severity="none", level="L2", started_at=morning_after(back))
    history.plant()
    set_state(any_shop, 30, f"verdict_id = {retried}")
    set_state(any_shop, 31, f"verdict_id = {forgotten}")
    set_state(any_shop, 32, f"verdict_id = {rechecked}, acceptance_id = 1")

    assert any_shop.tick("2026-12-25T12:00:00Z") == {}
    ask = any_shop.history.sql
    assert any_shop.checks("id") == [(retried,), (error,), (accepted,), (rechecked,), (newest,)]
    assert ask("select partition_id from partitions order by 1") == [(day(back),) for back in (34, 32, 30, 29)]
    assert ask("select id from acceptances order by 1") == [(1,), (3,)]
    assert ask("select partition_id from discarded_checks") == [(day(2),)]


def test_an_error_hides_no_difference_from_the_review(any_shop, lab):
    any_shop.configure('{ name = "*"; }')
    history = Planter(any_shop)
    verdicts = {back: history.check("t", back, "minor", missing=1) for back in reversed(range(8))}
    history.check("t", 0, level="L1")  # too shallow to be a verdict
    for back in (7, 0):
        history.check("t", back, "warning", status="error")
    history.plant()
    for back in (7, 0):
        set_state(any_shop, back, f"verdict_id = {verdicts[back]}")

    (differing,) = lab.call("trend", "--format", "json", **NOON).json["differing"]
    assert (differing["since"], differing["last_day"]) == (day(7), day(0))
