"""A snapshot that the source no longer shows is compared with the record of its own day."""

import pytest

from shop import at, signal

OLD, NEW = "2026-12-20", "2026-12-24"
LATER = "2026-12-25T02:00:00Z"
COLUMNS = "id int, amount decimal(9,2), memo text"
THEN = [(key, key, "a") for key in range(1, 21)]
TODAY = [(key, key, "a") for key in range(1, 20)] + [(21, 21, "a")]


class Snapshots:
    def __init__(self, shop, settings="", redis=None):
        self.shop, self.lab = shop, shop.lab
        shop.source.sql(f"create table t ({COLUMNS}, primary key (id))")
        shop.target.sql(f"create table t ({COLUMNS}, dt text)")
        self.configure(settings, redis)

    def configure(self, settings="", redis=None):
        self.shop.configure(f'{{ name = "t"; {settings} }}', redis=redis,
                            defaults='level = "L3"; sums = ["amount"]; partition = { target = "dt"; };')

    def set_source(self, rows):
        self.shop.source.sql(f"delete from t; insert into t values {', '.join(map(str, rows))}")

    def load(self, day, rows):
        values = ", ".join(str((*row, day)) for row in rows)
        self.shop.target.sql(f"delete from t where dt = '{day}';" + (f"insert into t values {values}" if rows else ""))

    def check(self, day=OLD, *flags, now=LATER):
        return self.lab.run(*flags, date=day, **at(now)).table

    def two_nights(self, loaded=THEN, *flags):
        """Checks the old snapshot on its day, and a newer one. Returns the first result."""
        self.set_source(THEN)
        self.load(OLD, loaded)
        first = self.check(OLD, *flags, now="2026-12-21T01:00:00Z")
        self.set_source(TODAY)
        self.load(NEW, TODAY)
        assert self.check(NEW, *flags, now="2026-12-25T01:00:00Z")["status"] == "match"
        return first

    def gate(self):
        return self.shop.gate("t", date=OLD, now=LATER).code


def outcome_of(table):
    return table["method"], table["status"], table["severity"], [cause["code"] for cause in table["causes"]]


def says(table, words):
    return any(words in note for note in table["notes"])


MATCH = ("history", "match", "none", [])
REWRITTEN = ("history", "differ", "critical", ["rewritten"])
OTHER_MEMO = [(1, 1, "b")] + THEN[1:]
OTHER_AMOUNT = [(1, 2, "a")] + THEN[1:]


@pytest.mark.threaded
@pytest.mark.parametrize("method", ["stream", "pushdown"])
def test_only_its_own_rows_pass_in_any_order_and_the_source_is_not_needed(pg_shop, method):
    snapshots = Snapshots(pg_shop, f'method = "{method}";')
    assert snapshots.two_nights()["method"] == method
    snapshots.lab.replace_in_config(pg_shop.source.url, "sqlite:no-such.db")
    for rows, expected in ((THEN, MATCH), (TODAY, REWRITTEN), (THEN[::-1], MATCH), (OTHER_MEMO, REWRITTEN),
                           (THEN + THEN[:1] * 2, REWRITTEN), ([], REWRITTEN), (THEN, MATCH)):
        snapshots.load(OLD, rows)
        table = snapshots.check()
        assert outcome_of(table) == expected and not says(table, "only by its count")
        assert (table["level"], table["rows"]["source"], table["rows"]["target"]) == ("L3", 20, len(rows))
        assert snapshots.gate() == (expected != MATCH)
    assert pg_shop.history.sql("select count(*) from incidents where closed_at is null") == [(0,)]


def test_a_bad_verdict_stands_until_the_rows_of_its_day_are_restored(any_shop):
    snapshots = Snapshots(any_shop)
    first = snapshots.two_nights(OTHER_MEMO[:-1])
    for _ in range(2):
        again = snapshots.check()
        assert again["method"] == "history" and snapshots.gate() == 1
        assert all(again[field] == first[field] for field in ("status", "severity", "rows", "differences", "causes"))
        snapshots.load(OLD, TODAY)
        assert outcome_of(snapshots.check()) == REWRITTEN
        snapshots.load(OLD, OTHER_MEMO[:-1])
    snapshots.load(OLD, THEN)
    assert outcome_of(snapshots.check()) == MATCH and snapshots.gate() == 0
    assert any_shop.history.sql("select count(*) from incidents where closed_at is null") == [(0,)]


def test_a_column_that_was_masked_since_is_not_shown_again(shop):
    snapshots = Snapshots(shop)
    assert "secret" in str(snapshots.two_nights([(1, 1, "secret")] + THEN[1:]))
    snapshots.configure('mask_columns = ["memo"];')
    table = snapshots.check()
    assert (table["method"], table["rows"]["changed"]) == ("history", 1) and "secret" not in str(table)


def test_new_columns_on_either_side_change_nothing(shop):
    snapshots = Snapshots(shop)
    snapshots.two_nights()
    shop.both("alter table t add column tier int default 1")
    assert outcome_of(snapshots.check()) == MATCH
    shop.target.sql("update t set memo = 'b' where id = 1")
    assert outcome_of(snapshots.check()) == REWRITTEN


@pytest.mark.parametrize("change, words", [
    (lambda s: s.configure('ignore_columns = ["memo"];'), "other settings"),
    (lambda s: s.configure("strict = true;"), "other settings"),
    (lambda s: s.shop.history.sql("delete from metrics where name like 'digest%'"), "no digest"),
], ids=["columns", "strict", "released record"])
def test_without_a_usable_digest_the_count_and_sums_are_compared_and_it_is_said(shop, change, words):
    snapshots = Snapshots(shop)
    snapshots.two_nights()
    change(snapshots)
    for rows, expected in ((THEN, MATCH), (OTHER_AMOUNT, REWRITTEN), (THEN[1:], REWRITTEN), (THEN, MATCH)):
        snapshots.load(OLD, rows)
        table = snapshots.check()
        assert outcome_of(table) == expected and table["level"] == "L1"
        assert says(table, "only by its count and sums") and says(table, words)
        assert snapshots.gate() == (expected != MATCH)


@pytest.mark.parametrize("memo, reread", [("text", False), ("inet", True)])
def test_a_record_of_an_earlier_release_is_not_rewritten_by_the_upgrade(pg_shop, memo, reread):
    snapshots = Snapshots(pg_shop)
    for side in (pg_shop.source, pg_shop.target):
        side.sql(f"alter table t add address {memo} default '192.0.2.1'")
    snapshots.two_nights()
    pg_shop.history.sql("update digest_layouts set layout = json_remove(layout, '$.revision')")
    table = snapshots.check()
    assert outcome_of(table) == MATCH and table["level"] == "L3"

    pg_shop.history.sql("update metrics set source_value = '0', target_value = '0' where name = 'digest'")
    table = snapshots.check()
    assert outcome_of(table) == (MATCH if reread else REWRITTEN) and says(table, "another release") == reread
    snapshots.load(OLD, OTHER_AMOUNT)
    assert outcome_of(snapshots.check()) == REWRITTEN


def test_equal_totals_do_not_clear_rows_that_differed(shop):
    snapshots = Snapshots(shop)
    snapshots.two_nights(OTHER_MEMO[:-1])
    shop.history.sql("delete from metrics where name like 'digest%'")
    snapshots.load(OLD, OTHER_MEMO)
    assert says(snapshots.check(), "saw less") and snapshots.gate() == 1


def test_a_column_that_the_target_has_dropped_is_said(shop):
    snapshots = Snapshots(shop)
    snapshots.two_nights()
    shop.target.sql("alter table t drop column memo")
    assert says(snapshots.check(), "no longer has every column")
    shop.target.sql("drop table t")
    assert outcome_of(snapshots.check()) == REWRITTEN


@pytest.mark.parametrize("settings", ['level = "L1";', "sample = 0.5;"])
def test_a_record_of_counts_or_of_a_sample(shop, settings):
    snapshots = Snapshots(shop, settings)
    assert "digest" not in [metric["name"] for metric in snapshots.two_nights()["metrics"]]
    assert outcome_of(snapshots.check()) == MATCH
    snapshots.load(OLD, THEN * 4)
    assert outcome_of(snapshots.check()) == REWRITTEN


def test_force_reads_the_source_and_replaces_the_record_only_if_it_passes(any_shop):
    snapshots = Snapshots(any_shop)
    snapshots.two_nights()
    forced = snapshots.check(OLD, "--force")
    assert (forced["method"], forced["status"]) == ("stream", "differ") and says(forced, "as it is today")
    assert outcome_of(snapshots.check()) == MATCH and snapshots.gate() == 0
    snapshots.load(OLD, TODAY)
    assert outcome_of(snapshots.check()) == REWRITTEN
    assert snapshots.check(OLD, "--force")["status"] == "match"
    assert outcome_of(snapshots.check()) == MATCH
    snapshots.load(OLD, THEN)
    assert outcome_of(snapshots.check()) == REWRITTEN


def test_an_acceptance_covers_one_rewrite(shop):
    snapshots = Snapshots(shop)
    snapshots.two_nights(THEN[1:])
    for rows in (OTHER_MEMO, OTHER_AMOUNT):
        assert shop.lab.call("accept", "t", "--date", OLD, "--reason", "known", **at(LATER)).code == 0
        snapshots.check()
        assert snapshots.gate() == 0
        snapshots.load(OLD, rows)
        snapshots.check()
        assert snapshots.gate() == 1


def test_a_signalled_backfill_is_checked_against_the_record_and_its_count(shop, redis):
    snapshots = Snapshots(shop, redis=redis)
    snapshots.two_nights(THEN, "--force")
    for count, status in ((20, "match"), (25, "differ")):
        signal(redis, "t", {"status": "success", "rows": count}, date=OLD)
        table = shop.tick(LATER)["t", OLD]
        assert (table["method"], table["status"]) == ("history", status)
    snapshots.configure('max_age = "1d";', redis)
    signal(redis, "t", {"status": "success", "rows": 20}, date=OLD)
    assert shop.tick(LATER)["t", OLD]["method"] == "signal"
    snapshots.configure("", redis)
    snapshots.load(OLD, OTHER_MEMO)
    assert outcome_of(snapshots.check()) == REWRITTEN


@pytest.mark.parametrize("flags", [["--level", "L1"], ["--sample", "0.05"]], ids=["level", "sample"])
def test_a_shallow_record_opens_no_gate(shop, redis, flags):
    snapshots = Snapshots(shop, redis=redis)
    signal(redis, "t", date=OLD)
    signal(redis, "t", date=NEW)
    assert snapshots.two_nights(OTHER_MEMO, *flags)["status"] == "match"
    assert says(snapshots.check(), "cannot open the gate") and snapshots.gate() == 75
    assert shop.tick(LATER)["t", OLD]["method"] == "stream" and snapshots.gate() == 1
    assert shop.tick(LATER) == {}


@pytest.mark.threaded
@pytest.mark.parametrize("rows, expected", [(THEN, MATCH), (TODAY, REWRITTEN)], ids=["untouched", "overwritten"])
@pytest.mark.parametrize("command", ["run", "tick"])
def test_a_later_partition_in_the_same_batch_supersedes_it(shop, redis, command, rows, expected):
    snapshots = Snapshots(shop, redis=redis)
    snapshots.set_source(THEN)
    snapshots.load("2026-12-23", THEN)
    signal(redis, "t", date="2026-12-23")
    shop.tick("2026-12-24T01:00:00Z")
    snapshots.set_source(TODAY)
    for day, loaded in (("2026-12-23", rows), (NEW, TODAY)):
        snapshots.load(day, loaded)
        signal(redis, "t", date=day)
    tables = shop.tick(LATER).values() if command == "tick" else shop.lab.run(
        date=f"2026-12-23..{NEW}", **at(LATER)).json["tables"]
    assert {table["partition"]: outcome_of(table) for table in tables} == {
        "2026-12-23": expected, NEW: ("stream", *MATCH[1:])}


def test_a_sum_under_a_new_rule_is_not_held_against_the_old_one(shop):
    snapshots = Snapshots(shop)
    snapshots.two_nights()
    snapshots.configure('columns = ( { name = "amount"; max = "10"; } );')
    assert outcome_of(snapshots.check()) == MATCH


@pytest.mark.parametrize("settings", ["", 'level = "L1";'])
def test_a_corrected_count_clears_a_verdict_that_only_the_wrong_one_caused(shop, redis, settings):
    snapshots = Snapshots(shop, settings, redis)
    signal(redis, "t", {"status": "success", "rows": 5}, date=OLD)
    signal(redis, "t", date=NEW)
    assert snapshots.two_nights()["status"] == snapshots.check()["status"] == "differ"
    signal(redis, "t", {"status": "success", "rows": 20}, date=OLD)
    assert outcome_of(snapshots.check()) == MATCH and snapshots.gate() == 0


def test_the_newest_snapshot_is_not_superseded_by_a_mistyped_date(shop):
    snapshots = Snapshots(shop)
    snapshots.two_nights()
    snapshots.check("2026-12-27")
    snapshots.check("2062-12-24")
    assert [snapshots.check(NEW, now=now)["method"] for now in (LATER, "2026-12-28T00:00:00Z")] == ["stream"] * 2


@pytest.mark.parametrize("settings", ['partition = "dt";', "partition = false;"])
def test_other_tables_go_on_reading_the_source(shop, settings):
    shop.create("t", days=(OLD, NEW))
    shop.configure(f'{{ name = "t"; {settings} }}')
    assert [shop.lab.run(date=day, **at(LATER)).table["method"] for day in (OLD, NEW, OLD)] == ["stream"] * 3


def test_repair_refuses_an_old_snapshot(shop):
    Snapshots(shop).two_nights()

    def repair(day, *flags):
        return shop.lab.call("repair", "t", "--date", day, *flags, **at(LATER))

    for refused in (repair(OLD), repair(OLD, "--force"), repair("2026-12-22")):
        assert (refused.code, refused.out) == (2, "") and "superseded" in refused.err
    assert repair(NEW).code == 0 and "INSERT" in repair("2026-12-22", "--force").out


def test_retention_keeps_the_record_of_a_partition_that_it_keeps(shop):
    snapshots = Snapshots(shop)
    snapshots.two_nights()
    snapshots.check()
    shop.lab.add_to_config('retention = { row_values = "2d"; metrics = "2d"; };')
    for day in (26, 27, 28):
        assert outcome_of(snapshots.check(now=f"2026-12-{day}T03:00:00Z")) == MATCH
    assert shop.history.sql(f"select method from checks where partition_id = '{OLD}' "
                            "and started_at < '2026-12-26'") == [("stream",)]


def test_a_digest_is_the_same_in_every_engine_and_release(lab):
    columns = "id int primary key, amount decimal(9,2), memo text, at timestamp null"
    rows = "values (1, 12.50, 'é', '2026-12-24 10:00:00'), (2, null, '', null)"
    for engine in ("sqlite", "postgresql", "mysql"):
        digests = lab.diff(*lab.pair(columns, rows, rows, engine=engine)).metric("digest")
        assert digests == ["082f81b0fd0e89fed2d4397ad4940a3d"] * 2, "if it must change, raise DIGEST_FORMAT"
