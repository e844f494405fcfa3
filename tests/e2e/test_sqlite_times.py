"""SQLite's times, in every form that it stores them in. A partition has the rows that the comparison puts in it."""

import random
import time
from contextlib import closing
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from lab import DAY

UTC = timezone.utc
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NOON = 1798113600  # of DAY, in UTC
DECLARED = ["datetime", "timestamp", "date", "integer", "real", "text", ""]


def millis(instant):
    return (instant - EPOCH) // timedelta(milliseconds=1)


def spellings(rng, instant, zone):
    """Every way to store an instant of whole milliseconds, for a connection in `zone`."""
    offset = timezone(timedelta(minutes=15 * rng.randrange(-48, 57)))
    texts = [instant.astimezone(offset), *([] if instant.astimezone(zone).fold else
                                           [instant.astimezone(zone).replace(tzinfo=None)])]
    places = "minutes" if millis(instant) % 60000 == 0 else "auto"
    return [*(each.isoformat(rng.choice(" T"), places) for each in texts),
            instant.strftime("%Y-%m-%dT%H:%M:%S.%f000000000Z"), millis(instant) / 1000, millis(instant),
            millis(instant) * 1000, millis(instant) / 86400000 + 2440587.5]


def insert(database, table, rows):
    with closing(database.connect()) as connection:
        connection.executemany(f"insert into {table} values ({', '.join('?' * len(rows[0]))})", rows)


def pair(lab, declared, values, target_type, target_values, engines=("sqlite", "postgresql")):
    """Values are SQL, and their rows are numbered from 1."""
    return [lab.database(engine, f"create table t (id int primary key, v {kind}); insert into t values " +
                         ", ".join(f"({n}, {value})" for n, value in enumerate(each, 1)))
            for engine, kind, each in zip(engines, (declared, target_type), (values, target_values))]


def configure(lab, source, target, settings='partition = "v";', zone="UTC"):
    lab.configure(source, target, f'{{ name = "t"; level = "L3"; {settings} }}',
                  source_settings=f'timezone = "{zone}";', target_settings=f'timezone = "{zone}";')


@pytest.mark.parametrize("seed, day, business, connection, grain, route", [
    (1, "2026-12-24", "UTC", "UTC", "day", "url"),
    (2, "2026-11-01", "America/New_York", "Asia/Kathmandu", "day", "odbc"),
    (3, "2026-09-06", "America/Santiago", "America/Santiago", "day", "url"),  # has no midnight
    (4, "1960-04-24", "Asia/Tokyo", "America/New_York", "day", "url"),
    (5, "2026-10-25", "Europe/Berlin", "Europe/Berlin", "hour", "url")])
def test_each_partition_has_exactly_its_instants(lab, seed, day, business, connection, grain, route):
    rng = random.Random(seed)
    first = datetime.fromisoformat(day)
    step = timedelta(**{grain + "s": 1})
    labels = [first + step * n for n in ((-1, 0, 1) if grain == "day" else (1, 2, 3))]
    edges = [each.replace(tzinfo=ZoneInfo(business)).astimezone(UTC) for each in (*labels, labels[-1] + step)]
    instants = [rng.choice(edges) + rng.choice([
        timedelta(0), timedelta(milliseconds=rng.choice([-1, 1])), timedelta(minutes=rng.randrange(-900, 900)),
        timedelta(milliseconds=rng.randrange(-10 ** 7, 10 ** 7))]) for _ in range(300)]
    source, target = lab.database("sqlite"), lab.database("postgresql")
    for n, declared in enumerate(DECLARED):
        if declared == "date" and grain == "hour":
            continue
        source.sql(f"create table t{n} (id int primary key, v {declared})")
        insert(source, f"t{n}", [(i, rng.choice(spellings(rng, each, ZoneInfo(connection))))
                                 for i, each in enumerate(instants)])
        target.sql(f"create table t{n} (id int primary key, v timestamptz); insert into t{n} values " +
                   ", ".join(f"({i}, '{each}')" for i, each in enumerate(instants)))
    lab.configure(getattr(source, route), target,
                  f'{{ name = "t*"; level = "L3"; partition = {{ source = "v"; target = "v"; grain = "{grain}"; }}; }}',
                  top=f'timezone = "{business}";', source_settings=f'timezone = "{connection}";')
    for label, start, end in zip(labels, edges, edges[1:]):
        expected = sum(start <= each < end for each in instants)
        tables = lab.run(date=label.strftime("%Y-%m-%d" if grain == "day" else "%Y-%m-%dT%H")).json["tables"]
        assert expected > 0 and len(tables) == len(DECLARED) - (grain == "hour")
        assert [(each["table"], each["status"], each["rows"]["source"]) for each in tables] == [
            (each["table"], "match", expected) for each in tables]


@pytest.mark.parametrize("declared, values, instants, partition, label, business", [
    ("text", [NOON, NOON // 10], ["2026-12-24 12:00", "1975-09-13 03:36"], 'format = "epoch_s";', DAY, "UTC"),
    ("text", ["'2026-12-24'", "'2026-12-24 12:00'"], ["2026-12-24 05:00", "2026-12-24 17:00"], "", DAY,
     "America/Los_Angeles"),
    # The hour begins in the middle of the repeated one, as it may for a timestamp of any engine.
    ("timestamp", ["'2026-11-01 01:45'", "'2026-11-01 02:15'"], ["2026-11-01 05:45", "2026-11-01 07:15"],
     'grain = "hour";', "2026-11-01T12", "Asia/Kolkata")])
def test_both_sides_agree_on_a_partitions_edges(lab, declared, values, instants, partition, label, business):
    engines = ("postgresql" if declared == "timestamp" else "sqlite", "postgresql")
    source, target = pair(lab, declared, values, "timestamptz",
                          [f"'{each}Z'" for each in instants], engines)
    lab.configure(source, target,
                  f'{{ name = "t"; level = "L3"; partition = {{ source = "v"; target = "v"; {partition} }}; }}',
                  top=f'timezone = "{business}";', source_settings='timezone = "America/New_York";')
    table = lab.run(date=label).table
    assert (table["status"], table["rows"]["source"]) == ("match", 1)


def test_a_time_that_is_nearly_the_same_differs_and_is_shown_as_a_time(lab):
    values = [NOON * 10 ** 9, NOON * 10 ** 9 + 1, NOON + 1, NOON * 1000 - 1, NOON + 1e-6,
              "julianday('2026-12-24 12:00:00.001')", "'2026-12-24 12:00+00:01'", 2461399]
    source, target = pair(lab, "datetime", values, "timestamp", ["'2026-12-24 12:00'"] * 8)
    outcome = lab.diff(source, target)
    assert sorted(outcome.changed) == [2, 3, 4, 5, 6, 7]
    assert "2026-12-24 12:00:00.001+00:00" in outcome.out


def test_a_copy_may_keep_the_numbers(lab):
    source, target = pair(lab, "datetime", [NOON, NOON], "bigint", [NOON, NOON + 1])
    assert list(lab.diff(source, target).changed) == [2]
    target.sql(f"update t set v = {NOON}")
    configure(lab, source, target, """target_where = "'{date}' is not null";""")
    assert [lab.run(date=day).table["method"] for day in ("2026-12-01", DAY)] == ["stream", "stream"]
    superseded = lab.run(date="2026-12-01").table
    assert (superseded["method"], superseded["status"]) == ("history", "match")


@pytest.mark.parametrize("declared, values", [("integer", [2026122412, 2026122413, 0]),
                                              ("text", [f"'{DAY}-12'", f"'{DAY}-13'", f"'{DAY}'"])])
def test_the_labels_of_hours_are_not_taken_for_times(lab, declared, values):
    configure(lab, *pair(lab, declared, values, declared, values, ["sqlite"] * 2),
              'partition = { source = "v"; target = "v"; grain = "hour"; };')
    table = lab.run(date=f"{DAY}T12").table
    assert table["rows"]["source"] == 1
    assert "no check covers 1 row of src.t, whose v names no partition" in table["notes"]


@pytest.mark.parametrize("declared", ["date", "integer"])
def test_a_date_is_a_midnight_in_utc_or_in_the_connections_zone(lab, declared):
    midnight = NOON - 12 * 3600
    values = [f"'{DAY}'", 20261224, midnight, (midnight + 5 * 3600) * 1000, 2461398.5, 2461399, midnight + 86400]
    configure(lab, *pair(lab, declared, values, "date", [f"'{DAY}'"] * 6), zone="America/New_York")
    table = lab.run().table
    assert (table["status"], table["rows"]["source"]) == ("match", 6)


def test_a_skipped_wall_time_is_in_the_same_day_on_both_sides(lab):
    values = ["'2026-09-05 23:59'", "'2026-09-06 00:00'", "'2026-09-06 00:30'"]
    configure(lab, *pair(lab, "datetime", values, "timestamp", values), zone="America/Santiago")
    lab.add_to_config('timezone = "America/Santiago";')
    table = lab.run(date="2026-09-06").table
    assert (table["status"], table["rows"]["target"]) == ("match", 2)


@pytest.mark.parametrize("declared, good, partition", [
    ("datetime", NOON, '"v"'), ("text", f"'{DAY}'", '"v"'),
    ("integer", NOON, '{ source = "v"; target = "v"; format = "epoch_s"; }'),
    ("text", "'2026/12/24'", '{ source = "v"; target = "v"; format = "%Y/%m/%d"; }')])
def test_rows_in_no_partition_are_counted(lab, declared, good, partition):
    sides = pair(lab, declared, [good, "'24.12.2026'", "'2026-02-30'", "null"], declared, [good], ["sqlite"] * 2)
    for settings, count in (("", "2 rows"), ('source_where = "id <> 2";', "1 row")):
        configure(lab, *sides, f"partition = {partition}; {settings}")
        table = lab.run("--force").table
        assert table["rows"]["source"] == 1
        assert [note for note in table["notes"] if "no partition" in note] == [
            f"no check covers {count} of src.t, whose v names no partition"]


def test_an_epoch_column_is_selected_by_its_index_until_it_has_another_form(lab):
    source, target = pair(lab, "integer", [NOON, 0], "integer", [NOON, 0], ["sqlite"] * 2)
    configure(lab, source, target, 'partition = { source = "v"; target = "v"; format = "epoch_s"; };')
    assert "`v` >= 1798070400 AND `v` < 1798156800" in lab.call("explain", "t", "--date", DAY).out
    source.sql(f"insert into t values (3, {NOON * 1000}), (4, '{DAY} 01:00')")
    assert lab.run().counts == [2, 0, 0]
    assert lab.run("--level", "L1", "--force").metric("rows") == ["3", "1"]


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_a_day_in_epoch_microseconds(lab, engine):
    start, end = (NOON - 12 * 3600) * 10 ** 6, (NOON + 12 * 3600) * 10 ** 6
    sides = pair(lab, "bigint", [start, end - 1, start - 1, end], "varchar(20)", [f"'{start}'"], [engine] * 2)
    configure(lab, *sides, 'partition = { source = "v"; target = "v"; format = "epoch_us"; };')
    assert [(row["kind"], row["key"]["id"]) for row in lab.run().table["differences"]] == [("missing", "2")]


def test_update_times_of_any_form_excuse_only_later_rows(lab):
    forms = [lambda s: s, lambda s: s * 1000, lambda s: s / 86400 + 2440587.5,
             lambda s: f"'{datetime.fromtimestamp(s, timezone(timedelta(hours=-9)))}'"]
    values = [NOON - 7200, *(form(NOON + shift) for shift in (-1, 1) for form in forms)]
    source, target = pair(lab, "datetime", values, "timestamp", [f"'{DAY} 10:00'"])
    outcome = lab.diff(source, target, "--updated-column", "v", "--as-of", f"{DAY}T12:00:00Z")
    assert (outcome.counts, outcome.table["rows"]["in_flight"]) == ([8, 0, 0], 4)
    assert outcome.metric("latest:v") == [f"{DAY} 12:00:01", f"{DAY} 10:00:00"]


def test_a_time_key_is_sliced_and_found_outside_the_partition(lab):
    keys = [NOON, NOON + 1.5, (NOON + 2) * 1000, f"'{DAY}T20:00:03+08:00'", "julianday('2026-12-24 12:00:04')"]
    source = lab.database("sqlite", "create table t (at datetime primary key, v datetime); insert into t values " +
                          ", ".join(f"({key}, {NOON + 86400 * (n == 2)})" for n, key in enumerate(keys)))
    target = lab.database("postgresql", "create table t (at timestamp, v timestamp); insert into t values " +
                          ", ".join(f"('{DAY} 12:00:0{second}', '{DAY} 12:00')" for second in (0, 1.5, 2, 3, 4)))
    configure(lab, source, target, 'partition = "v"; updated_column = "v"; slice_rows = 1;')
    outcome = lab.run("--as-of", "2026-12-25T00:30:00Z")
    assert (outcome.counts, outcome.table["rows"]["in_flight"]) == ([0, 1, 0], 1)


@pytest.mark.parametrize("declared", ["datetime", "real", "text", ""])
def test_rules_read_every_form(lab, declared):
    now = int(time.time())
    values = [now / 86400 + 2440587.5, 946684800, "'2000-01-01 07:59+08:00'", 946684799999, "'never'"]
    configure(lab, *pair(lab, declared, values, declared, values, ["sqlite"] * 2), """rules = (
        { check = "fresh"; column = "v"; within = "2h"; }, { check = "range"; column = "v"; min = "2000-01-01"; } );""")
    assert [rule["failing"] for rule in lab.run().table["rules"]] == [0, 3]


def repair(lab, target):
    """Runs the script in a session that has none of our functions."""
    script = lab.call("repair", "t", "--date", DAY).out
    target.sql(script)
    return script


@pytest.mark.parametrize("declared, old, new", [
    ("datetime", NOON, NOON + 9), ("integer", NOON * 1000, (NOON + 9) * 1000), ("text", f"'{NOON}'", str(NOON + 9)),
    ("real", 2461399, 2440587.5 + (NOON + 9) / 86400), ("text", f"'{DAY}T12:00:00Z'", f"{DAY}T12:00:09Z"),
    ("datetime", f"'{DAY} 20:00'", f"{DAY} 20:00:09")])
def test_repair_writes_a_time_as_the_column_has_its_others(lab, declared, old, new):
    source, target = pair(lab, "timestamptz", [f"'{DAY} 12:00:09Z'"] * 2, declared, [old], ("postgresql", "sqlite"))
    target.sql(f"insert into t values (3, {old})")
    configure(lab, source, target, zone="Asia/Shanghai")
    repair(lab, target)
    assert target.sql("select * from t order by id") == [(1, new), (2, new)]


def test_repair_fills_an_empty_column_in_the_unit_of_its_format(lab):
    source, target = pair(lab, "timestamp", [f"'{DAY} 12:00'"], "integer", ["null"], ("postgresql", "sqlite"))
    target.sql("delete from t")
    configure(lab, source, target, 'partition = { source = "v"; target = "v"; format = "epoch_us"; };')
    repair(lab, target)
    assert target.sql("select v from t") == [(NOON * 10 ** 6,)]


def test_repair_replaces_a_marked_copy_in_its_partition(lab):
    source = lab.database("sqlite", f"create table t (id int unique, v datetime); insert into t values (1, {NOON})")
    target = lab.database("sqlite", "create table t (id int, v datetime, gone int)")
    insert(target, "t", [(1, NOON, 1), (1, NOON - 86400, 1)])
    configure(lab, source, target, 'partition = "v"; deleted_column = "gone";')
    repair(lab, target)
    assert target.sql("select v, gone from t order by v") == [(NOON - 86400, 1), (NOON, 0)]


def test_repair_skips_a_time_that_the_form_cannot_hold(lab):
    source, target = pair(lab, "timestamp", [f"'{DAY} 12:00:00.000001'"], "real", [2461399], ("postgresql", "sqlite"))
    configure(lab, source, target)
    assert "the target's real cannot hold the source's v" in repair(lab, target)
    assert target.sql("select v from t") == [(2461399,)]


@pytest.mark.parametrize("route", ["url", "odbc"])
def test_repair_stays_in_the_partition_of_a_column_that_only_the_target_has(lab, route):
    source = lab.database("sqlite", "create table t (id int primary key); insert into t values (1)")
    target = lab.database("sqlite", "create table t (id int, loaded datetime)")
    inside = [NOON, NOON + 1, "2026-12-25 01:00+08:00", f"{DAY} 00:00"]
    outside = [NOON + 86400, f"{DAY} 01:00+08:00", "never"]
    insert(target, "t", [(1, NOON), *((2, each) for each in inside + outside)])
    configure(lab, source, getattr(target, route), 'partition = { target = "loaded"; };')
    repair(lab, target)
    assert target.sql("select loaded from t order by rowid") == [(each,) for each in [NOON, *outside]]


@pytest.mark.parametrize("declared", ["datetime", "text", "real"])
def test_init_finds_a_day_of_mixed_forms(lab, declared):
    rng = random.Random(1)
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    instants = [today - timedelta(minutes=37 * n) for n in range(150, 0, -1)]
    source = lab.database("sqlite", f"create table t (id integer primary key, created_at {declared})")
    insert(source, "t", [(n, rng.choice(spellings(rng, each, UTC))) for n, each in enumerate(instants)])
    target = lab.database("postgresql", "create table t (id int, created_at timestamptz, dt date)")
    target.sql("insert into t values " + ", ".join(f"({n}, '{at}', '{at.date()}')" for n, at in enumerate(instants)))
    config = lab.call("init", source.url, target.url).out
    assert 'source = "created_at"' in config and "source_sql" not in config and "source_where" not in config, config
    lab.config_path.write_text(config)
    day = (today - timedelta(days=1)).date()
    table = lab.run(date=day).table
    assert (table["status"], table["rows"]["source"]) == ("match", sum(each.date() == day for each in instants))
