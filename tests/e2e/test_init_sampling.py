"""What init makes of one table's rows: what it keeps, what it marks, and what it must not take for a habit."""

import re
from dataclasses import replace
from datetime import date, timedelta

import pytest

import ods_thirty
from lab import DAY
from ods_thirty import TABLES, ZONE, Column, Table, created, digest, phone, serial, usual, word
from servers import rows_read_from

BY_NAME = {table.name: table for table in TABLES}
NEWEST = f"dt = '{DAY.replace('-', '')}'"


def load(lab, table, engines=("mysql", "mysql")):
    source, target = map(lab.database, engines)
    ods_thirty.build(source, target, [BY_NAME[table] if isinstance(table, str) else table])
    return source, target


def propose(lab, source, target, zone=ZONE):
    """The only table's line."""
    outcome = lab.call("init", getattr(source, "url", source), target.url, "--timezone", zone)
    assert outcome.code == 0, outcome
    lab.config_path.write_text(outcome.out)
    (line,) = re.findall(r"(?m)^  \{ name = .*", outcome.out)
    return line


def status(lab, **options):
    table = lab.run("--force", **options).table
    assert table["status"] != "error", (table["error"], lab.config_path.read_text())
    return table["status"]


def integer(name, value, **options):
    return Column(name, "bigint", value, **options)


def text(name, value, **options):
    return Column(name, "text", value, **options)


def email(text):
    return text[0] + "***" + text[text.index("@"):]


TRANSFORMS = [
    Column("yuan", "decimal(12,2)", ods_thirty.money("").value, "fen", lambda v: int(v * 100), "bigint"),
    integer("li", lambda r: r.random.randrange(10 ** 6), transform=lambda v: f"{v // 10 / 100:.2f}",
            target_type="decimal(12,2)"),
    integer("ms", lambda r: ods_thirty.epoch(r.created, 1000) + r.n, target_type="time",
            transform=lambda v: ods_thirty.datetime(1970, 1, 1, 8) + timedelta(seconds=v // 1000)),
    Column("paid", "time", lambda r: r.created + timedelta(seconds=r.n), "paid_s", ods_thirty.epoch, "bigint"),
    Column("born", "time", lambda r: r.created - timedelta(days=r.n), "", lambda v: v.date(), "date"),
    Column("due", "date", lambda r: date(2026, 1, 1) + timedelta(days=r.n), "", lambda v: f"{v:%Y%m%d}", "int"),
    text("code", lambda r: f"c{r.n}" + " " * (r.n % 4 == 0), transform=str.strip),
    text("sku", lambda r: f"sku{r.n}", transform=str.upper),
    text("mail", lambda r: f"{'abc'[r.n % 3]}user{r.n}@example{r.n % 5}.org", transform=email),
    integer("vip", lambda r: r.n % 2, transform=lambda v: "NY"[v], target_type="text"),
    Column("weight", "double precision", lambda r: r.random.random() * 100, target_type="float4"),
]


@pytest.mark.parametrize("engines", [("mysql", "postgresql"), ("postgresql", "postgresql"), ("sqlite", "postgresql")],
                         ids="-".join)
def test_each_transform_gets_a_rule_that_still_sees_damage(lab, engines):
    hashes = [phone("tel", "", lambda v: digest("sha256")(v).upper()),
              text("name", lambda r: "张王李"[r.n % 3] + "明" * (1 + r.n % 2), transform=lambda v: v[0] + "*" * len(v[1:]))]
    columns = TRANSFORMS + hashes * (engines[0] != "sqlite")
    source, target = load(lab, Table("t", "ods_t", [serial("id"), word("note"), *columns], "", "snapshot"), engines)
    line = propose(lab, source, target)
    assert "ignore_columns" not in line and "CHECK" not in line, line
    assert status(lab) == "match", lab.run("--force")
    swaps = ", ".join(f"{column.target} = (select {column.target} from ods_t where id = 8 and {NEWEST})"
                      for column in columns)
    target.sql(f"update ods_t set {swaps} where id = 105")
    changed = lab.run("--force").changed[105]
    assert set(changed) >= {column.source for column in columns} - {"ms"}, changed


def test_a_hash_that_the_source_cannot_compute_is_ignored_and_masked(lab):
    line = propose(lab, *load(lab, "leads", ("sqlite", "sqlite")))
    assert 'ignore_columns = ["tel"]; mask_columns = ["tel"]' in line and "CHECK: tel is ignored: it is hashed" in line
    assert status(lab) == "match"


FAULTS = {
    "a night in cents": f"update ods_t set amount = amount * 100 where {NEWEST}",
    "a night of hashes": f"update ods_t set note = md5(note) where {NEWEST}",
    "half the rows rounded": "update ods_t set amount = round(amount) where id % 2 = 0",
    "a few rows rounded": "update ods_t set amount = round(amount) where id % 25 = 0",
    "a few rows masked": "update ods_t set note = concat(left(note, 3), '****') where id % 25 = 0",
    "amounts that are off": "update ods_t set amount = amount + 1",
    "an emptied column": "update ods_t set note = null",
    "cut text": "update ods_t set note = left(note, 6)",
    "columns that changed places": "alter table ods_t change note other text, change other note text",
    "a night eight hours late": "update ods_t set created_at = created_at + interval 8 hour, "
                                f"updated_at = updated_at + interval 8 hour where {NEWEST}",
    "a night in cents after a small one": f"delete from ods_t where id > 5 and not {NEWEST}; "
                                          f"update ods_t set amount = amount * 100 where {NEWEST}",
    "a lost status": "delete from ods_t where status = 2",
    "three lost rows that are alike": "delete from ods_t where rare = 1",
    "a lost tail": "delete from ods_t where id > 190",
    "a half-loaded night": f"delete from ods_t where id % 2 = 0 and {NEWEST}",
    "rows that are there twice": "insert into ods_t select * from ods_t where id % 5 = 0",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_sample_becomes_no_setting(lab, fault):
    columns = usual(ods_thirty.money("amount"), word("note"), word("other"), integer("status", lambda r: r.n % 4),
                    integer("rare", lambda r: int(r.n % 60 == 0)), integer("fresh", lambda r: int(r.n > 190)))
    source, target = load(lab, Table("t", "ods_t", columns, "", "snapshot"), ("mysql", "mysql"))
    clean = propose(lab, source, target)
    target.sql(FAULTS[fault])
    assert propose(lab, source, target).split("#")[0] == clean.split("#")[0]
    assert status(lab) == "differ"


def test_a_half_loaded_partition_gives_way_to_the_one_before(lab):
    source, target = load(lab, "coupons")
    clean = propose(lab, source, target)
    target.sql(f"delete from ods_coupons where id > 370 and {NEWEST}")
    line = propose(lab, source, target)
    assert line.split("#")[0] == clean.split("#")[0] and "from the one before" in line


def test_a_snapshot_that_is_labelled_with_the_day_of_its_load(lab):
    source, target = load(lab, replace(BY_NAME["customers"], labelled_by_load_day=True))
    source.sql("insert into customers select seq, 'new', '2026-12-25 15:00', null from seq_1001_to_1100")
    line = propose(lab, source, target)
    assert 'column = "ds"; offset = "1d"' in line and "CHECK: unless it is a day stale" in line


def test_small_days_are_judged_together(lab):
    rows = f"select n, n * 37, timestamp '{DAY} 20:00' - n * interval '12 h' from generate_series(0, 19) n"
    source = lab.database("postgresql", "create table t (id int primary key, fen int, at timestamp); "
                                        f"insert into t {rows}")
    target = lab.database("postgresql", f"create table ods_t as select id as k, fen / 100.0 yuan, at, at::date dt "
                                        f"from ({rows}) r (id, fen, at)")
    assert 'target = "yuan"; source_sql = "{column} * 0.01"' in propose(lab, source, target)
    assert status(lab) == "match"


def test_a_partition_that_is_not_over_is_not_sampled(lab):
    source, target = load(lab, "orders", ("mysql", "postgresql"))
    target.sql("insert into ods_orders select id, 0, 0, null, null, day from ods_orders, "
               "unnest(array['21991231', '99991231', 'latest']) day")
    assert 'source = "created_at"' in propose(lab, source, target)
    assert status(lab) == "match"


def test_rows_that_changed_since_the_sync_do_not_derail_it(lab):
    source, target = load(lab, "trade_log", ("mysql", "postgresql"))
    clean = propose(lab, source, target)
    source.sql("update trade_log_01 set fee_fen = fee_fen + 7, gmt_modified = '2026-12-25 09:00:00'")
    assert propose(lab, source, target).split("#")[0] == clean.split("#")[0]


def test_constants_and_few_rows_are_no_evidence(lab):
    columns = [serial("id"), word("note"), integer("version", lambda r: 1, target=None),
               integer(None, lambda r: 1, target="batch")]
    line = propose(lab, *load(lab, Table("t", "ods_t", columns, "", "whole")))
    assert "columns = (" not in line and "CHECK: version is ignored; it may be batch" in line
    line = propose(lab, *load(lab, replace(BY_NAME["wallets"], rows=2)))
    assert "source_sql" not in line and "CHECK: balance differs in" in line
    assert status(lab) == "differ"


def test_a_time_that_lies_ahead_is_not_the_updated_column(lab):
    columns = [serial("id"), created("t1"), Column("t2", "time", lambda r: r.created + timedelta(days=5 + r.n % 3))]
    line = propose(lab, *load(lab, Table("t", "ods_t", columns, "", cut="t1")))
    assert '/* created_column = "t1"; needs an updated_column */' in line and "updated_column =" not in line


def test_times_that_fit_equally_are_marked(lab):
    columns = [serial("id"), created("created_at"), created("paid_at")]
    line = propose(lab, *load(lab, Table("t", "ods_t", columns, "", cut="created_at")))
    assert 'source = "created_at"' in line and "CHECK: it could as well be cut by paid_at" in line


@pytest.mark.parametrize("name", ["clicks", "shipments", "beacons", "tb_visit"])
def test_the_zone_is_found_without_being_given(lab, name):
    propose(lab, *load(lab, name), zone="UTC")
    assert status(lab) == "match", lab.config_path.read_text()


@pytest.mark.parametrize("kind, spelling", [("text", "%Y-%m-%d %H:%M:%S"), ("text", "%Y-%m-%dT%H:%M:%S"),
                                            ("bigint", "%Y%m%d%H%M%S"), ("int", "%Y%m%d"), ("date", "%Y-%m-%d")])
def test_a_time_that_is_spelled_out_cuts_the_partition(lab, kind, spelling):
    columns = [serial("id"), word("note"), Column("jysj", kind, lambda r: r.created.strftime(spelling))]
    propose(lab, *load(lab, Table("t", "ods_t", columns, "", cut="jysj", rows=2000)))
    assert status(lab) == "match" and lab.run("--force").table["rows"]["source"] == 400


def test_hourly_partitions(lab):
    rows = f"select n, timestamp '{DAY}' + n * interval '1 min' as at from generate_series(0, 1439) n"
    source = lab.database("postgresql", f"create table t (id int primary key, at timestamp); insert into t {rows}")
    target = lab.database("postgresql", f"create table ods_t as select n id, at, to_char(at, 'YYYYMMDDHH24') pt "
                                        f"from ({rows}) r")
    assert 'format = "%Y%m%d%H"; grain = "hour"' in propose(lab, source, target)
    assert status(lab, date=f"{DAY}T23") == "match"


def test_a_target_without_partitions_that_keeps_only_recent_days(lab):
    source, target = load(lab, "orders")
    target.sql("alter table ods_orders drop dt")
    assert 'partition = { source = "created_at"; target = "created_at"; }' in propose(lab, source, target)
    assert status(lab) == "match"


@pytest.mark.parametrize("kind, live, dead, setting", [
    ("boolean", False, True, "false"), ("int", 1, -1, "= 1"), ("text", "0", "2", "= '0'"), ("int", None, 1, "IS NULL"),
    ("bigint", 0, 1798000000, "= 0"), ("time", "1970-01-01 00:00:00", f"{DAY} 10:00:00", "NOT (")])
def test_ways_to_mark_a_deleted_row(lab, kind, live, dead, setting):
    columns = usual(word("note"), Column("del_flag", kind, lambda r: dead if r.deleted else live))
    engines = ("postgresql" if kind == "boolean" else "mysql", "sqlite")
    line = propose(lab, *load(lab, Table("t", "ods_t", columns, "", "snapshot", where="some"), engines))
    assert setting in re.search(r'source_where = "(.*?)";', line)[1], line
    assert status(lab) == "match"


def test_shards_are_told_from_their_neighbours(lab):
    source, target = load(lab, replace(BY_NAME["trade"], shards=12))
    source.sql("create table trade_bak (id int); create table part_1 (id int); create table part_2 (id int)")
    assert 'source_table = "trade_??"; shards = 12' in propose(lab, source, target)
    assert "#   part_?: the target has no such table" in lab.config_path.read_text()
    assert status(lab) == "match"


@pytest.mark.parametrize("prefix", ["ods", "stg_erp"])
def test_shards_and_a_table_of_their_name_are_told_apart_by_their_rows(lab, prefix):
    source, target = load(lab, replace(BY_NAME["trade"], target=f"{prefix}_trade"))
    source.sql("create table trade like trade_00")
    assert "shards = 4" in propose(lab, source, target)
    source.sql("".join(f"insert into trade select * from trade_0{n};" for n in range(4)))
    assert "shards =" not in propose(lab, source, target)
    assert status(lab) == "match"


def test_keys_that_repeat_across_shards_are_not_the_key(lab):
    rows = "select n, md5(concat({0}, n)) from generate_series(1, 50) n"
    source = lab.database("postgresql", "".join(
        f"create table t_{n} (id int primary key, v text); insert into t_{n} {rows.format(n)};" for n in (0, 1)))
    target = lab.database("postgresql", f"create table ods_t (id int, v text); insert into ods_t {rows.format(0)} "
                                        f"union {rows.format(1)}")
    line = propose(lab, source, target)
    assert "key = [];" in line and "in several shards" in line
    assert status(lab) == "match"


def test_a_table_whose_name_only_resembles_the_source_needs_proof(lab):
    source, target = load(lab, "regions")
    source.sql("create table sales (id int primary key, v text); insert into sales select id, name from regions")
    target.sql("create table rpt_sales_daily as select id, id * 7 v from ods_regions")
    propose(lab, source, target)
    assert "#   sales: its copy may be rpt_sales_daily, but no rows prove it" in lab.config_path.read_text()


def test_a_name_that_would_ignore_other_columns_too_is_not_written(lab):
    source, target = lab.pair('id int primary key, "a*" int, ab int', "values (1, 1, 1)", "values (1, 2)",
                              "id int, ab int")
    line = propose(lab, source, target)
    assert "ignore_columns" not in line and "CHECK: a* cannot be named" in line


def test_a_large_source_is_read_by_its_index_alone(lab):
    source = lab.database("mysql", f"""create table t (id int primary key, v int, is_deleted int, created_at datetime);
        insert into t select seq, seq * 7 % 1000, seq % 10 = 0, '{DAY}' + interval (seq - 248560) minute
        from (select cast(seq as signed) seq from seq_1_to_250000) n; analyze table t""")
    target = lab.database("mysql", f"""create table ods_t as select id as t_id, v, created_at, date(created_at) dt
        from {source.name}.t where created_at >= '2026-12-23' and created_at < '2026-12-25' and is_deleted = 0""")
    line, rows = rows_read_from(source, "t", lambda: propose(lab, source, target))
    assert 'source = "created_at"' in line and 'target = "t_id"' in line and "is_deleted = 0" in line
    assert rows < 3000


def test_a_server_error_that_quotes_a_value_is_not_shown(lab):
    source = lab.database("postgresql", "create table t (id int primary key, n int); insert into t values (1, 1)")
    target = lab.database("postgresql", """create table raw (id int, n text); insert into raw values (1, 's3cret');
                                           create view ods_t as select id, n::int n from raw""")
    outcome = lab.call("init", source.url, target.url, "--verbose")
    assert "CHECK: the target could not be sampled in full" in outcome.out and "s3cret" not in outcome.out + outcome.err


def test_eight_hundred_tables_take_under_a_thousand_lines(lab):
    table = """create table {0} (id int primary key, parent int not null references t0, note text not null,
                                 created_{2} timestamp{1});"""
    source, target = (lab.database("sqlite", "begin;" + "".join(
        table.format(f"{prefix}t{n}", extra, ("at", "on", "time")[n % 3]) for n in range(800)) + "commit")
        for prefix, extra in (("", ""), ("ods_", ", dt text")))
    outcome = lab.call("init", source.url, target.url)
    assert outcome.out.count('profile = "by_created') == outcome.out.count('"references"') == 800
    assert len(outcome.out.splitlines()) < 1000
