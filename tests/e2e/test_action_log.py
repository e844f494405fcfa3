"""The history's log of actions: its upgrade, its grants, its retention, and what a page finds in it."""

import re

import pytest

from lab import DAY, ROOT
from shop import NIGHT, Shop, at

EARLIER = """
insert into silences (pattern, partition_id, reason, created_by, created_at, ends_at)
    values ('T*', '', 'reloading', 'ann', '{0}01:00:00Z', '{0}09:00:00Z');
insert into acceptances (table_id, partition_id, day, accepted, accepted_at, accepted_by, reason)
    values ('T', '{day}', '{day}', 'verdict', '{0}02:00:01Z', 'bo', 'test orders');
insert into waivers (table_id, kind, name, row_key, reason, created_by, created_at, ends_at, withdrawn_by)
    values ('T', 'key', 'id', '{{"id":"1007"}}', 'erased', 'cy', '{0}03:00:00Z', '{0}04:00:00Z', 'di');
insert into incidents (id, kind, subject, partition_id, problem, severity, worst_severity, opened_at, updated_at,
                       acknowledged_at, acknowledged_by, closed_at, closed_by) values
    ('a', 'table', 'T', '{day}', 'data', 'warning', 'warning', {opened}, '{0}02:00:00Z', 'bo', '{0}08:00:00Z', null),
    ('b', 'table', 'u', '{day}', 'data', 'warning', 'warning', {opened}, '{0}05:00:00Z', 'ed', '{0}08:00:00Z', null),
    ('c', 'table', 'v', '{day}', 'data', 'warning', 'warning', {opened}, '{0}06:00:00Z', 'fi', '{0}06:00:00Z', 'fi');
""".format(f"{DAY}T", day=DAY, opened=f"'{DAY}T00:00:00Z', '{DAY}T00:00:00Z'")


def with_version_10(lab, receivers, engine):
    shop = Shop(lab, receivers.http("webhook"), engine)
    schema = "".join(path.read_text() for path in sorted(ROOT.glob("schema/*.sql"))[:10])
    if engine == "sqlite":
        schema = re.sub(r"CREATE OR REPLACE VIEW (\w+)", r"DROP VIEW \1; CREATE VIEW \1", schema)
        schema = schema.replace("BIGSERIAL", "INTEGER")
    shop.history.sql("create table schema_versions (version integer primary key, applied_at timestamptz);"
                     + schema + "insert into schema_versions (version) values (10);" + EARLIER)
    shop.create("t")
    shop.configure('{ name = "t"; }', top='retention = { metrics = "2d"; };')
    return shop


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_an_upgrade_copies_earlier_actions_and_retention_deletes_them(lab, receivers, engine):
    shop = with_version_10(lab, receivers, engine)
    shop.tick()
    assert shop.history.sql("select kind, subject, subject_key, partition_id, detail, acted_by, reason, via "
                            "from actions order by id") == [
        ("silence", "T*", "*", "", None, "ann", "reloading", None),
        ("accept", "T", "t", DAY, "verdict", "bo", "test orders", None),
        ("waive", "T", "t", "", "key id", "cy", "erased", None),
        ("end_waiver", "T", "t", "", "key id", "di", None, None),
        ("ack", "u", "u", DAY, None, "ed", None, None),
        ("close", "v", "v", DAY, None, "fi", None, None)]
    shop.tick("2026-12-26T07:00:00Z")
    assert shop.history.sql("select kind from actions") == [("silence",)]


def test_grants_from_before_the_upgrade_cover_the_log(lab, receivers):
    shop = with_version_10(lab, receivers, "postgresql")
    writer, reader = f'"{shop.history.name} W"', f"{shop.history.name}_r"
    shop.history.sql(f"create user {writer}; grant all on all tables in schema public to {writer};"
                     f"grant all on all sequences in schema public to {writer};"
                     f"create user {reader}; grant select on all tables in schema public to {reader}")
    assert lab.call("history").code == 0
    assert shop.history.sql(f"select has_table_privilege('{reader}', 'actions', 'select'),"
                            f"has_table_privilege('{reader}', 'actions', 'insert, update, delete')") == [(True, False)]
    lab.replace_in_config(shop.history.url, re.sub(r"//\w+@", f"//{shop.history.name}%20W@", shop.history.url))
    shop.tick()
    assert lab.call("accept", "t", "--date", DAY, "--reason", "seen", **at(NIGHT)).code == 0
    assert shop.gate("t").code == 0


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_partition_shows_what_was_done_by_a_glob_on_its_day_or_before_the_upgrade(lab, receivers, console, engine):
    shop = with_version_10(lab, receivers, engine)
    shop.configure('{ name = "t"; id = "T"; }, { name = "t"; id = "hourly"; partition = { target = "dt"; '
                   'format = "%Y-%m-%d %H"; grain = "hour"; }; }')
    console.start()
    silences = [("hourly", DAY, "its day"), ("HOURLY", f"{DAY}T05", "its hour"), ("h*", None, "a glob"),
                ("hourly", f"{DAY}T06", "another hour"), ("x*", None, "another glob")]
    for table, date, reason in silences:
        members = {"table": table, "for": "0", "reason": f"why: {reason}.", **({"date": date} if date else {})}
        assert console.post("/api/v1/silences", members).status == 200
    assert re.findall(r"why: (.*?)\.", console.get(f"/tables/hourly/partitions/{DAY}T05").text) == [
        "a glob", "its hour", "its day"]
    page = console.get(f"/tables/T/partitions/{DAY}", user="viewer").text
    assert re.findall("reloading|test orders|erased|1007", page) == ["erased", "test orders", "reloading"]
