"""An excuse needs evidence: which rows are in flight, and how many may be."""

import pytest

from lab import DAY
from shop import NIGHT, at, signal, verdict

AS_OF = ["--as-of", "2026-12-25T00:30:00Z"]
COLUMNS = "id integer, v int, created timestamp, paid timestamp, updated timestamp"
OLD, SYNCED, AFTER = "2026-01-01 00:00:00", "2026-12-24 10:00:00", "2026-12-25 00:45:00"


def rows(first, last, v=1, created=OLD, paid=SYNCED, updated=SYNCED):
    return (f"with recursive n(i) as (select {first} union all select i + 1 from n where i < {last}) "
            f"insert into t select i, {v}, nullif('{created}', ''), '{paid}', '{updated}' from n;")


def check(lab, source, target, settings="", *flags, columns=COLUMNS):
    sides = [lab.database("sqlite", f"create table t ({columns}); {each}") for each in (source, target)]
    lab.configure(*sides, f'{{ name = "t"; level = "L3"; key = "id"; updated_column = "updated"; {settings} }}')
    return lab.run(*AS_OF, *flags)


def causes(outcome):
    return {cause["code"] for cause in outcome.table["causes"]}


BY_PAID = 'partition = { source = "paid"; };'
CREATED = 'created_column = "created";'


@pytest.mark.parametrize("settings, created, excused", [
    ("", OLD, True),
    (CREATED, OLD, False),
    (CREATED, "2026-12-25 00:30:00", False),
    (CREATED, "2026-12-25 00:30:01", True),
    (CREATED, "", True),
    (BY_PAID, OLD, False),
    (BY_PAID + CREATED, AFTER, True),  # entered late, with a time in the past
    (BY_PAID + CREATED, "", False),
    (CREATED + 'source_where = "v = 1";', OLD, True),
    (BY_PAID + 'source_where = "v = 1";', OLD, True),
    (CREATED + 'source_query = "select * from t";', OLD, True),
    (CREATED + 'target_where = "v = 1";', OLD, False),
])
@pytest.mark.parametrize("level", ["L2", "L3"])
def test_a_missing_row_that_existed_at_as_of_is_lost(lab, settings, created, excused, level):
    outcome = check(lab, rows(1, 5) + rows(6, 6, created=created, updated=AFTER), rows(1, 5), settings,
                    "--level", level)
    assert outcome.counts == [1, 0, 0]
    assert (outcome.table["rows"]["in_flight"], outcome.code) == ((1, 0) if excused else (0, 1))


def test_a_partition_cut_by_the_update_time_proves_nothing(lab):
    source = rows(1, 5) + rows(6, 6, updated="2026-12-24 23:50:00")
    outcome = check(lab, source, rows(1, 5), 'partition = "updated";', "--as-of", "2026-12-24T23:00:00Z")
    assert (outcome.table["rows"]["in_flight"], outcome.code) == (1, 0)
    assert any("as_of is before the partition's end" in note for note in outcome.table["notes"])


@pytest.mark.parametrize("created, excused", [("2026-12-24", False), ("2026-12-25", True)])
def test_a_date_of_creation_means_any_time_that_day(lab, created, excused):
    outcome = check(lab, rows(1, 1, created=created, updated=AFTER) + rows(2, 2), rows(2, 2), CREATED,
                    columns=COLUMNS.replace("created timestamp", "created date"))
    assert outcome.table["rows"]["in_flight"] == excused


def test_the_target_need_not_have_the_created_column(lab):
    source = lab.database("mysql", f"""create table t (id int primary key, ms bigint, updated datetime);
        insert into t values (1, 1767225600000, '{AFTER}'), (2, 1798159500000, '{AFTER}'), (3, 0, '{SYNCED}')""")
    target = lab.database("postgresql",
                          f"create table t (id int, updated timestamp); insert into t values (3, '{SYNCED}')")
    flags = ["--updated-column", "updated", "--ignore-columns", "ms", *AS_OF]
    table = lab.diff(source, target, *flags, "--created-column", "ms").table
    assert [(row["key"]["id"], row.get("in_flight")) for row in table["differences"]] == [("1", None), ("2", True)]
    assert "created_column: " in lab.diff(source, target, *flags, "--created-column", "mss").failure


@pytest.mark.parametrize("total, unverified, setting, passes", [
    (1000, 1000, "", False), (1000, 250, "", False), (1000, 249, "", True),
    (100, 100, "", True), (101, 101, "", False),
    (1000, 1000, 'max_in_flight = "None";', True), (1000, 150, 'max_in_flight = "150";', False),
    (1000, 600, 'max_in_flight = "61%";', True), (3000, 3000, "sample = 0.01;", False),
])
def test_too_many_rows_in_flight_verify_too_little(lab, total, unverified, setting, passes):
    synced = rows(unverified + 1, total) if total > unverified else ""
    outcome = check(lab, rows(1, unverified, updated=AFTER) + synced, synced, setting)
    assert (outcome.table["status"], outcome.table["severity"], "too_many_in_flight" in causes(outcome)) == (
        ("match", "none", False) if passes else ("differ", "warning", True))


def test_extra_rows_count_towards_the_limit_and_changed_rows_do_not(lab):
    touched = check(lab, rows(1, 500, v=2, updated=AFTER), rows(1, 500))
    assert (touched.table["status"], touched.table["rows"]["in_flight"]) == ("match", 500)
    moved = check(lab, rows(1, 200, updated=AFTER) + rows(201, 500), rows(1, 500),
                  'partition = { source = "updated"; };')
    assert moved.counts == [0, 200, 0] and causes(moved) == {"too_many_in_flight"}


def test_an_early_as_of_does_not_excuse_an_update_that_the_target_has(lab):
    late = "2026-12-24 23:59:00"
    outcome = check(lab, rows(1, 3) + rows(4, 5, updated=late), rows(1, 3, v=0) + rows(4, 5, v=0, updated=late), "",
                    "--as-of", "2026-12-23T00:30:00Z")
    assert (outcome.counts, outcome.table["rows"]["in_flight"], outcome.code) == ([0, 0, 5], 2, 1)


@pytest.mark.parametrize("level", ["L2", "L3"])
def test_the_gate_says_what_share_was_in_flight(any_shop, redis, level):
    any_shop.both(f"create table t ({COLUMNS}); {rows(1, 8)}")
    any_shop.configure('{ name = "t"; key = "id"; updated_column = "updated"; }', redis=redis,
                       defaults=f'level = "{level}";')
    for changed, share, words in ((0, 0, f"(match; at {level})"), (2, 0.25, "; 25% of the rows were in flight)")):
        any_shop.source.sql(f"update t set updated = '{AFTER}' where id <= {changed}")
        signal(redis, "t", {"status": "success", "as_of": AS_OF[1]})
        any_shop.tick()
        assert words in any_shop.gate("t").out
        assert any_shop.gate("t", "--format", "json").table["in_flight_share"] == share
        assert verdict(redis, "t")["in_flight_share"] == share


def test_a_wrong_limit_is_refused_with_its_place(shop):
    shop.configure('{ name = "t"; max_in_flight = "most"; }')
    outcome = shop.lab.call("run", "--date", DAY, **at(NIGHT))
    assert outcome.code == 2 and "odsrecon.conf:7: max_in_flight" in outcome.err


def daytime(lab, source, target, settings='updated_column = "updated";', *flags, now="2026-12-25T14:00:00Z"):
    sides = [lab.database("sqlite", f"create table t ({COLUMNS}); {each}") for each in (source, target)]
    lab.configure(*sides, f'{{ name = "t"; level = "L3"; key = "id"; sums = ["v"]; {settings} }}')
    return lab.run(*flags, **at(now))


MOVED_ON = rows(1, 7) + rows(8, 9, v=2, updated=AFTER) + rows(10, 12, created=AFTER, updated=AFTER)


def test_with_no_as_of_late_changes_are_not_blamed_on_the_sync(lab):
    outcome = daytime(lab, MOVED_ON, rows(1, 9))
    assert (outcome.code, outcome.table["severity"], outcome.counts) == (1, "critical", [3, 0, 2])
    (cause,) = outcome.table["causes"]
    assert cause["code"] == "maybe_in_flight" and "in all 5 differing rows" in cause["evidence"]
    assert "--as-of" in cause["next"]
    assert lab.run(*AS_OF).code == 0


def test_at_l2_the_latest_update_tells_of_late_changes(lab):
    source = rows(1, 7) + rows(8, 9, v=2, updated=AFTER)
    assert causes(daytime(lab, source, rows(1, 9), 'updated_column = "updated";', "--level", "L2")) == {
        "maybe_in_flight"}


def test_an_update_that_the_sync_could_have_read_is_still_its_fault(lab):
    outcome = daytime(lab, MOVED_ON + rows(13, 13, v=2, updated="2026-12-24 18:00:00"), rows(1, 9) + rows(13, 13))
    evidence = {cause["code"]: cause["evidence"] for cause in outcome.table["causes"]}
    assert evidence["missed_updates"].startswith("in 1 of the 3 changed rows")
    assert evidence["maybe_in_flight"].startswith("in 5 of the 6 differing rows")


def test_an_old_row_that_is_missing_is_not_taken_for_a_late_change(lab):
    outcome = daytime(lab, rows(1, 5) + rows(6, 6, updated=AFTER), rows(1, 5), 'updated_column = "updated";' + CREATED)
    assert causes(outcome) == {"missing_tail"}


def test_late_changes_of_long_ago_were_missed_but_are_still_doubted(lab):
    outcome = daytime(lab, MOVED_ON, rows(1, 9), now="2027-01-10T14:00:00Z")
    assert causes(outcome) == {"missing_tail", "missed_updates"}
    assert all("in flight" in cause["next"] and "--as-of" in cause["next"] for cause in outcome.table["causes"])


def test_with_no_updated_column_a_note_tells_of_late_changes(lab):
    notes = daytime(lab, MOVED_ON, rows(1, 9), "").table["notes"]
    assert any("in flight" in note and "--as-of" in note for note in notes)


def test_a_cause_says_which_rows_its_count_leaves_out(lab):
    lost = rows(101, 379, updated="2026-12-24 18:00:00")
    outcome = check(lab, rows(1, 100) + lost + rows(380, 509, updated=AFTER), rows(1, 100), 'max_in_flight = "none";')
    assert outcome.counts == [409, 0, 0]
    assert "all 279 missing rows (not counting 130 in flight)" in outcome.table["causes"][0]["evidence"]
