"""Faults that are in the target before init runs, and that a setting could hide; and the habits that resemble them."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from datax_jobs import job, reader, save, writer
from lab import DAY
from ods_thirty import (OFFSET, ZONE, Column, Table, build, cents, digest, epoch, money, number, phone, serial,
                        starred, usual, word)
from servers import rows_read_from
from test_init_sampling import NEWEST, integer, load, propose, status, text

HABITS = usual(cents("fee"), phone("tel", "", starred), phone("card", "", digest("md5")), word("note"),
               number("uid", "buyer"), word("name", "title"), money("amount", "paid"))
LAPSES = {
    "cents not divided": "fee = fee * 100",
    "a phone not masked": "tel = (select tel from {source}.t where t.id = ods_t.id)",
    "a card not hashed": "card = (select card from {source}.t where t.id = ods_t.id)",
    "a renamed column emptied": "buyer = null",
    "a renamed column garbled": "title = reverse(title)",
    "a renamed column in cents": "paid = paid * 100",
}


def settings(line):
    return line.split(" # ")[0]


def newest_id(target):
    return int(target.sql(f"select max(id) from ods_t where {NEWEST}")[0][0])


@pytest.mark.parametrize("lapse", LAPSES)
def test_what_only_the_newest_night_lacks_is_still_expected(lab, lapse):
    source, target = load(lab, Table("t", "ods_t", HABITS, "", cut="created_at"))
    clean = propose(lab, source, target)
    target.sql(f"update ods_t set {LAPSES[lapse].format(source=source.name)} where {NEWEST}")
    line = propose(lab, source, target)
    assert settings(line) == settings(clean) and "does not fit in the newest partition" in line
    assert status(lab) == "differ"


@pytest.mark.parametrize("damage", ["note = 'unknown'", r"note = '\\N'", """note = concat('"', note, '"')""",
                                    r"note = concat(note, '\r')", "buyer = null", "buyer = buyer + 1"])
def test_damage_to_the_only_load_is_not_ignored(lab, damage):
    source, target = load(lab, Table("t", "ods_t", usual(word("note"), number("uid", "buyer")), "", "whole"))
    clean = propose(lab, source, target)
    target.sql(f"update ods_t set {damage}")
    line = propose(lab, source, target)
    assert settings(line) == settings(clean) and "so it will alert" in line
    assert status(lab) == "differ"


@pytest.mark.parametrize("name, blank", [("password", None), ("api_token", "x"), ("address", "******")])
def test_a_column_that_is_blanked_on_purpose_is_ignored(lab, name, blank):
    hidden = replace(word(name), transform=lambda _: blank)
    line = propose(lab, *load(lab, Table("t", "ods_t", usual(word("note"), hidden), "", "whole")))
    assert f'ignore_columns = ["{name}"]; mask_columns = ["{name}"]' in line and "CHECK" in line
    assert status(lab) == "match"


def test_a_whole_copy_that_lost_its_first_rows_is_not_taken_to_keep_recent_days(lab):
    source, target = load(lab, Table("t", "ods_t", usual(word("note")), "", "whole"))
    target.sql("delete from ods_t where id <= 70")
    assert "partition" not in settings(propose(lab, source, target))
    assert lab.run().counts == [70, 0, 0]


@pytest.mark.parametrize("engine", ["mysql", "postgresql", "sqlite"])
def test_common_clean_ups_get_rules_that_still_see_damage(lab, engine):
    def lines(record):
        return f"备注{record.n}" + ["", "\r\n续", "\tend", ""][record.n % 4]
    columns = [text("joined", lines, transform=lambda v: v.replace("\r\n", "")),
               text("spaced", lines, transform=lambda v: v.translate({9: 32, 10: 32, 13: 32})),
               text("mail", lambda r: f"user{r.n}@example.org", transform=lambda v: "us***@example.org"),
               integer("tel", lambda r: 13900000000 + r.n * 10007, transform=lambda v: starred(str(v)),
                       target_type="text"),
               integer("parent", lambda r: r.n * 3 if r.n % 3 else None),
               integer("del_flag", lambda r: 1 if r.deleted else 2)]
    source, target = load(lab, Table("t", "ods_t", usual(*columns), "", "snapshot", where="some"), (engine, "mysql"))
    target.sql("update ods_t set parent = -1 where parent is null")
    assert "ignore_columns" not in propose(lab, source, target)
    assert status(lab) == "match"
    target.sql("update ods_t set joined = 'a', spaced = 'b', mail = 'c', tel = 'd', parent = -1 where id = 101")
    assert lab.run("--force").changed == {101: ["joined", "spaced", "mail", "tel", "parent"]}


def test_a_job_s_sql_is_tested_in_the_session_that_a_check_has(lab):
    """MySQL's sessions are in the connection's zone only for a table with a `source_where`, which this one loses."""
    seen = Column("seen", "bigint", lambda r: epoch(r.created), None)
    copy = Column(None, "time", lambda r: r.created, "seen")
    table = Table("t", "ods_t", [serial("id"), word("note"), seen, copy], "")
    source, target = load(lab, table, ("mysql", "postgresql"))
    save(lab.folder, "t.json", job(
        reader(source, {"table": ["t"]}, column=["id", "note", "from_unixtime(seen)", "'${bizdate}'"],
               where="from_unixtime(seen, '%Y%m%d') = '${bizdate}'"),
        writer(target, "ods_t", ["id", "note", "seen", "dt"])))
    written = lab.call("init", "--datax", "t.json", "--timezone", ZONE)
    lab.config_path.write_text(written.out)
    assert "ignore_columns" not in written.out and status(lab) == "match", written


def test_instants_are_transformed_in_the_session_that_a_filter_brings(lab):
    source = lab.database("mysql", f"""
        create table t (id int primary key, note text, born timestamp, paid timestamp, is_deleted int);
        insert into t select seq, md5(seq), '{DAY}' - interval seq hour, '{DAY}' - interval seq minute, seq % 5 = 0
        from seq_1_to_100""")
    target = lab.database("mysql", f"""create table ods_t as select id, note, date(born + interval 8 hour) born,
        unix_timestamp(paid) paid, is_deleted from {source.name}.t where not is_deleted""")
    line = propose(lab, source, target)
    assert "source_where" in line and "ignore_columns" not in line
    assert status(lab) == "match"


def test_a_profile_is_named_for_all_of_its_tables(lab):
    spelled = Column("sent", "text", lambda r: f"{r.created:%Y%m%d%H%M%S}")
    source, target = lab.database("sqlite"), lab.database("sqlite")
    columns = {"snapshot": [serial("id"), word("note")], "created": [serial("id"), word("note"), spelled]}
    build(source, target, [Table(name, f"ods_{name}", columns[way], "", way)
                           for name, way in zip("abcd", ["snapshot", "created"] * 2)])
    config = lab.call("init", source.url, target.url, "--timezone", ZONE).out
    assert re.findall(r'name = "(.)"; profile = "(\w+)"', config) == list(zip("abcd", ["snapshot", "by_sql"] * 2))


@pytest.mark.parametrize("index, finding", [(", primary key (tenant, id)", 'source_where = "is_deleted = 0"'),
                                            ("", "CHECK: the source is large and has no index")])
def test_a_large_source_whose_key_begins_with_a_tenant_or_is_absent(lab, index, finding):
    source = lab.database("mysql", f"""
        create table t (tenant int, id int, note char(8), is_deleted int, created_at datetime {index});
        insert into t select 1, seq, left(md5(seq), 8), seq % 20 = 0, '{DAY}' + interval (seq - 209000.0) minute
        from seq_1_to_210000""")
    target = lab.database("mysql", f"""create table ods_t as select *, date(created_at) dt from {source.name}.t
                                       where created_at >= '{DAY}' and not is_deleted""")
    line, rows = rows_read_from(source, "t", lambda: propose(lab, source, target))
    assert finding in line and rows < 210000, (rows, line)


def test_a_few_rows_a_day_show_a_zone_and_cut_fractions(lab):
    def in_utc(name):
        return Column(name, "time", lambda r: r.created - OFFSET)
    signed = Column("signed", "time3", lambda r: r.created + timedelta(milliseconds=700) if r.n % 7 == 0 else None,
                    transform=lambda v: v.replace(microsecond=0), target_type="time")
    tables = [Table("a", "ods_a", [serial("id"), word("note"), in_utc("created_at")], "", rows=20),
              Table("b", "ods_b", [serial("id"), word("note"), signed], "", "whole", rows=20)]
    source, target = lab.database("mysql"), lab.database("postgresql")
    build(source, target, tables)
    config = lab.call("init", source.url, target.url, "--timezone", ZONE).out
    lab.config_path.write_text(config)
    assert [table["status"] for table in lab.run().json["tables"]] == ["match"] * 2, config


def test_a_business_date_wins_over_a_time_that_fits_only_with_an_offset(lab):
    posted = Column("created_at", "time", lambda r: r.created.replace(hour=2, minute=r.n % 60) + timedelta(days=1))
    day = integer("bill_date", lambda r: int(f"{r.created:%Y%m%d}"))
    line = propose(lab, *load(lab, Table("t", "ods_t", [serial("id"), word("note"), posted, day], "")))
    assert 'partition = { source = "bill_date";' in line


@pytest.mark.parametrize("engines", [("mysql", "postgresql"), ("postgresql", "mysql")], ids="-".join)
def test_an_epoch_in_microseconds_cuts_the_day_and_is_turned_into_a_time(lab, engines):
    def micros(record):
        return epoch(record.created, 10 ** 6) + record.n
    seen = integer("seen", lambda r: micros(r) - 10 ** 13, target_type="time",
                   transform=lambda v: datetime(1970, 1, 1) + OFFSET + timedelta(seconds=v // 10 ** 6))
    source, target = load(lab, Table("t", "ods_t", [serial("id"), word("note"), integer("ts", micros), seen], ""),
                          engines)
    line = propose(lab, source, target)
    assert 'column = "ts"; format = "epoch_us"' in line and "CHECK" not in line
    assert status(lab) == "match"
    target.sql(f"delete from ods_t where id = {newest_id(target)}")
    target.sql(f"update ods_t set seen = '2020-01-01' where id = {newest_id(target)}")
    assert lab.run("--force").counts == [1, 0, 1]


@pytest.mark.parametrize("flag, is_a_filter", [("is_test", True), ("is_valid", True), ("is_vip", False)])
def test_a_second_filter_needs_a_name_that_says_so(lab, flag, is_a_filter):
    source = lab.database("mysql", f"""create table t (id int primary key, note text, is_deleted int, {flag} int);
        insert into t select seq, md5(seq), seq % 5 = 0, seq % 7 = 0 from seq_1_to_200""")
    target = lab.database("mysql", f"create table ods_t as select * from {source.name}.t where is_deleted + {flag} = 0")
    assert (flag in settings(propose(lab, source, target))) == is_a_filter
    assert status(lab) == ("match" if is_a_filter else "differ")
    target.sql("delete from ods_t where id = 101")
    propose(lab, source, target)
    assert lab.run("--force").counts == [1 if is_a_filter else 24, 0, 0]
