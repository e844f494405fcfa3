"""Saved slices belong to one check. They outlive a kill or an interruption, and no other check reads them."""

import signal as signals

import pytest

from lab import DAY
from servers import wait_until
from shop import at, signal

pytestmark = pytest.mark.threaded
ROWS = 2000
PAUSED = "select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"
# An automatic ANALYZE after an update would find the rows out of order. They would then be read by pages, unsaved.
SOURCE = f"""create table t with (autovacuum_enabled = false) as
    select id, 100 v, timestamp '2026-01-01' updated from generate_series(1, {ROWS}) id;
    alter table t add primary key (id); analyze t"""
TARGET = SOURCE + """; create table control as select 'open' state;
    create function gate() returns bool language plpgsql as $$ begin
      while current_query() like '%COPY%' and (select state from control) <> 'open' loop
        if (select state from control) = 'failing' then raise 'disk hiccup'; end if;
        perform pg_sleep(0.02);
      end loop;
      return true;
    end $$"""


class HeldTable:
    """Equal tables. The source is read in four slices, while a test can hold up or fail the target's read."""

    def __init__(self, lab, settings="", top=""):
        self.lab = lab
        self.source, self.target = lab.database("postgresql", SOURCE), lab.database("postgresql", TARGET)
        lab.configure(self.source, self.target, f"""{{ name = "t"; level = "L3"; slice_rows = {ROWS // 4};
                      target_where = "(select gate())"; {settings} }}""", top=f"jobs = 8; {top}")

    def set_target(self, state):
        self.target.sql(f"update control set state = '{state}'")

    def saved(self):
        return list(self.lab.folder.glob("**/slices-*/*"))

    def start_until_held(self, *arguments, **options):
        """Returns the process, once it has read all of the source's slices."""
        self.set_target("held")
        process = self.lab.start(*arguments, "--format", "json", "-v", **options)
        finished = 0
        while finished < 4:
            line = process.stderr.readline()
            assert line
            finished += "src.t, " in line
        wait_until(lambda: self.target.sql(PAUSED), "the target's read")
        return process

    def start_and_hold(self, *arguments, **options):
        process = self.start_until_held(*arguments, **options)
        assert len(self.saved()) >= 4
        return process

    def stop_half_way(self, *arguments, how=signals.SIGKILL, **options):
        process = self.start_and_hold(*arguments, **options)
        process.send_signal(how)
        self.lab.finish(process)
        self.set_target("open")

    def fail_half_way(self, *arguments, **options):
        process = self.start_and_hold(*arguments, **options)
        self.set_target("failing")
        assert "disk hiccup" in self.lab.finish(process).table["error"]
        self.set_target("open")

    def change_source(self):
        """Changes 200 rows, some in every slice. A check that trusts saved slices misses them."""
        self.source.sql("update t set v = 0 where id % 10 = 0")

    def tick(self, now):
        outcome = self.lab.call("tick", "--format", "json", **at(now))
        return {table["partition"]: table for table in outcome.json["tables"]}


def read_afresh(table):
    return (table["resumed"], table["rows"]["changed"]) == (False, 200)


@pytest.mark.parametrize("how", [signals.SIGKILL, signals.SIGTERM], ids=["killed", "interrupted"])
def test_the_same_check_resumes_and_then_leaves_nothing(lab, how):
    held = HeldTable(lab)
    held.stop_half_way("run", "--date", DAY, "--as-of", "2026-12-25T01:00:00Z", how=how)
    outcome = lab.run("--as-of", "2026-12-25T01:00:00Z")
    assert (outcome.table["resumed"], outcome.table["status"], held.saved()) == (True, "match", [])
    assert outcome.metric("digest")[0] == outcome.metric("digest")[1] == lab.run().metric("digest")[0]


@pytest.mark.parametrize("settings, keeps", [
    ('mask_columns = ["id"];', False), ('mask_columns = ["id"]; key = ["v"];', False),
    ('mask_columns = ["v"]; group_by = ["v"];', False), ('mask_columns = ["v"]; sums = ["v"];', False),
    ('mask_columns = ["updated"]; updated_column = "updated";', False), ('mask_columns = ["v"];', True),
], ids=["key", "cut", "group", "sum", "latest", "only hashed"])
def test_no_slice_is_saved_that_would_hold_a_masked_value(lab, settings, keeps):
    held = HeldTable(lab, settings)
    process = held.start_until_held("run", "--date", DAY)
    assert bool(held.saved()) == keeps
    held.set_target("open")
    assert lab.finish(process).code == 0


def test_a_check_that_ends_in_an_error_leaves_nothing(lab):
    held = HeldTable(lab)
    held.fail_half_way("run", "--date", DAY)
    assert held.saved() == []


@pytest.mark.parametrize("ending", [HeldTable.fail_half_way, HeldTable.stop_half_way], ids=["error", "kill"])
def test_the_next_hour_reads_the_source_itself(lab, ending):
    held = HeldTable(lab, 'every = "hour";')
    ending(held, "tick", **at("2026-12-25T04:00:00Z"))
    held.change_source()
    assert read_afresh(lab.run(date="2026-12-25T04", **at("2026-12-25T05:00:00Z")).table)


def test_a_lag_table_starts_again_since_its_as_of_has_moved(lab):
    held = HeldTable(lab, 'signal = false; at = "02:00"; lag = "10m"; updated_column = "updated";')
    held.stop_half_way("tick", **at("2026-12-25T02:00:00Z"))
    held.change_source()
    assert read_afresh(held.tick("2026-12-25T03:00:00Z")[DAY]) and held.saved() == []


@pytest.mark.parametrize("first, second", [
    (["--as-of", "2026-12-25T01:00:00Z"], ["--as-of", "2026-12-25T02:00:00Z"]),
    ([], ["--as-of", "2026-12-25T02:00:00Z"]),
    (["--level", "L2"], []),
    (["--sample", "0.5"], []),
], ids=["another as_of", "an as_of", "level", "sample"])
def test_a_check_asked_otherwise_starts_again(lab, first, second):
    held = HeldTable(lab)
    held.stop_half_way("run", "--date", DAY, *first)
    held.change_source()
    assert read_afresh(lab.run(*second).table) and held.saved() == []


def test_another_sync_starts_again(lab, redis):
    held = HeldTable(lab, top=f'signals = {{ url = "{redis.url}"; }};')
    signal(redis, "t")
    held.stop_half_way("tick", **at("2026-12-25T02:00:00Z"))
    held.change_source()
    signal(redis, "t")
    assert read_afresh(held.tick("2026-12-25T02:05:00Z")[DAY]) and held.saved() == []


def test_any_later_check_of_the_partition_discards_them(lab):
    held = HeldTable(lab)
    held.stop_half_way("run", "--date", DAY)
    assert lab.run("--level", "L1").code == 0 and held.saved() == []


def test_a_fresh_run_discards_them_as_it_starts(lab):
    held = HeldTable(lab)
    held.stop_half_way("run", "--date", DAY)
    held.change_source()
    held.stop_half_way("run", "--date", DAY, "--fresh")
    assert read_afresh(lab.run().table)


def test_a_recheck_does_not_use_the_slices_that_the_first_attempt_resumed(lab):
    held = HeldTable(lab, 'key = []; sums = ["v"]; recheck = "1s";')
    held.stop_half_way("run", "--date", DAY, "--level", "L2")
    held.change_source()
    held.target.sql("update t set v = 0 where id % 10 = 0")
    table = lab.run("--level", "L2").table
    assert (table["status"], table["resumed"]) == ("match", False) and "checked again" in " ".join(table["notes"])


def test_saved_slices_keep_what_rules_found_and_their_null_counts(lab):
    held = HeldTable(lab, 'rules = ({ check = "not_null"; column = "updated"; }, { check = "unique"; column = "v"; });')
    for database in (held.source, held.target):
        database.sql("update t set updated = null where id % 100 = 0")
    held.stop_half_way("run", "--date", DAY)
    resumed = lab.run()
    assert resumed.table["resumed"] and resumed.metric("nulls:updated") == ["20", "20"]
    assert [(rule["failing"], rule["origin"]) for rule in resumed.table["rules"]] == [(20, "source"), (1999, "source")]


def test_slices_saved_under_a_waiver_excuse_nothing_once_it_has_ended(lab):
    table = HeldTable(lab)
    table.change_source()
    assert lab.call("waive", "t", "--column", "v", "--reason", "known", "--for", "1d").code == 0
    table.stop_half_way("run", "--date", DAY)
    assert lab.call("waive", "t", "--column", "v", "--for", "0").code == 0
    outcome = lab.run()
    assert (outcome.code, outcome.counts, outcome.table["rows"]["waived"]) == (1, [0, 0, 200], 0)
