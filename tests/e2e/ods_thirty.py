"""An ODS of thirty tables, each synced in its own way: build() loads a correct night, and plant_faults() spoils it.

TABLES describes the syncs. Times are on the clock of ZONE unless a column says otherwise.
"""

import hashlib
import random
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace
from typing import Callable

from lab import DAY

ZONE, OFFSET = "Asia/Shanghai", timedelta(hours=8)
NIGHT = datetime.fromisoformat(DAY)
ONE_DAY = timedelta(days=1)
TYPES = {"mysql": {"time": "datetime", "time3": "datetime(3)", "text": "varchar(80)"},
         "postgresql": {"time": "timestamp(0)", "time3": "timestamp(3)", "text": "varchar(80)"},
         "sqlite": {"time": "timestamp", "time3": "timestamp"}}


@dataclass
class Column:
    source: str | None  # None: only the target has it
    type: str
    value: Callable  # of a record: its n, created, updated, deleted and random
    target: str | None = ""  # "": the same name. None: the sync leaves it out
    transform: Callable | None = None  # what the sync does to a value that is not NULL
    target_type: str | None = None
    mysql: str | None = None  # the transform as a MySQL expression, with {} for the column

    def __post_init__(self):
        self.target = self.source if self.target == "" else self.target


@dataclass
class Table:
    name: str
    target: str
    columns: list[Column]
    fault: str  # "lose" or "repeat" a row, "flag" a live one, "revive" a deleted one, or a target column to change
    load: str = "created"  # or "updated", "either", "snapshot", or "whole" for a target with no partitions
    cut: str | None = None  # the source's column that the load goes by
    day_starts: timedelta = timedelta()  # after midnight in ZONE
    partition: tuple[str, str, str] = ("dt", "text", "%Y%m%d")  # the target's column, type and format
    labelled_by_load_day: bool = False
    key: tuple[str, ...] | None = None  # None: the first column
    shards: int = 0
    where: str | None = None  # the sync's filter, which leaves out the deleted records
    keeps_deleted: bool = False  # the source drops deleted records, and the target flags them
    rows: int = 200

    @property
    def sources(self):
        return [f"{self.name}_{n:02}" for n in range(self.shards)] or [self.name]

    @property
    def mapping(self):
        return [(column.source, column.target) for column in self.columns if column.source and column.target]


def epoch(time, unit=1):
    return int((time - OFFSET - datetime(1970, 1, 1)).total_seconds()) * unit


def serial(name, target=""):
    return Column(name, "bigint", lambda r: r.n, target)


def number(name, target="", most=150):
    return Column(name, "int", lambda r: r.random.randint(1, most), target)


def word(name, target=""):
    return Column(name, "text", lambda r: f"w{r.random.getrandbits(40):x}" if r.n % 9 else None, target)


def money(name, target=""):
    return Column(name, "decimal(12,2)", lambda r: Decimal(r.random.randint(100, 999999)) / 100, target)


def cents(name, target=""):
    return Column(name, "bigint", lambda r: r.random.randint(100, 999999), target, lambda v: Decimal(v) / 100,
                  "decimal(12,2)", "{} / 100")


def phone(name, target, transform, mysql=None):
    return Column(name, "text", lambda r: f"13{r.random.randrange(10 ** 9):09}" if r.n % 11 else None, target,
                  transform, mysql=mysql)


def created(name, target=""):
    return Column(name, "time", lambda r: r.created, target)


def updated(name, target=""):
    return Column(name, "time", lambda r: r.updated, target)


def usual(*columns):
    return [serial("id"), *columns, created("created_at"), updated("updated_at")]


def starred(text):
    return text[:3] + "****" + text[-4:]


def digest(algorithm, salt=""):
    return lambda text: hashlib.new(algorithm, (salt + text).encode()).hexdigest()


ISO_DAY = ("ds", "date", "%Y-%m-%d")
TABLES = [
    Table("orders", "ods_orders", usual(number("user_id"), money("amount")), "amount", cut="created_at", rows=2400),
    Table("payments", "ods_payments", usual(money("fee"), word("channel")), "lose", "updated", "updated_at"),
    Table("customers", "ods_customers_df", usual(word("name")), "name", "snapshot", partition=ISO_DAY, rows=900),
    Table("regions", "ods_regions", [serial("id"), word("name")], "name", "whole", rows=12),
    Table("clicks", "ods_clicks", [serial("id"), word("url"), Column("ts", "bigint", lambda r: epoch(r.created, 1000))],
          "repeat", cut="ts", partition=("pt", "int", "%Y%m%d")),
    Table("logins", "ods_logins", [serial("id"), word("ip"), Column("t1", "bigint", lambda r: epoch(r.created)),
                                   Column("t2", "bigint", lambda r: epoch(r.updated))], "ip", "updated", "t2"),
    Table("beacons", "ods_beacons", [serial("id"), word("page"), Column("seen", "bigint", lambda r: epoch(r.created))],
          "lose", cut="seen", day_starts=OFFSET),
    Table("invoices", "ods_invoices", [serial("id"), money("total"),
                                       Column("issued", "time", lambda r: r.created - OFFSET)], "total", cut="issued"),
    Table("shipments", "ods_shipments",
          [serial("id"), word("carrier"),
           Column("created_utc", "time", lambda r: r.created - OFFSET, "created_local", lambda v: v + OFFSET,
                  mysql="date_add({}, interval 8 hour)")], "created_local", cut="created_utc"),
    Table("refunds", "ods_refunds", usual(money("amount")), "lose", cut="created_at", labelled_by_load_day=True),
    Table("T_DDXX", "ODS_ERP_T_DDXX_DI", [serial("DDBH", "order_no"), number("KHBH", "buyer"), money("DDJE", "amount"),
                                          created("CJSJ", "placed"), updated("XGSJ", "touched")], "buyer", "updated",
          "XGSJ", partition=("sjrq", "text", "%Y-%m-%d")),
    Table("members", "ods_members", [Column(None, "bigint", lambda r: 201 - r.n, "id"), serial("id", "src_id"),
                                     word("nick", "nickname"), number("points")], "nickname", "snapshot"),
    Table("order_lines", "ods_order_lines",
          [number("qty", "quantity", 9), Column("oid", "bigint", lambda r: r.n // 3, "order_id"),
           Column("pos", "int", lambda r: r.n % 3, "line_no"), money("price"), created("created_at")], "quantity",
          cut="created_at", key=("oid", "pos")),
    Table("trade", "ods_trade", usual(money("amount")), "lose", cut="created_at", shards=4),
    Table("trade_log", "ods_erp_trade_log_di", [serial("log_id", "id"), cents("fee_fen", "fee"), created("gmt_create"),
                                                updated("gmt_modified")], "fee", "updated", "gmt_modified", shards=3),
    Table("products", "ods_products", usual(word("title"), Column("is_deleted", "int", lambda r: int(r.deleted))),
          "lose", "snapshot", where="is_deleted = 0"),
    Table("coupons", "ods_coupons",
          usual(word("code"), Column("removed_on", "time", lambda r: r.updated if r.deleted else None, None)), "revive",
          cut="created_at", where="removed_on is null", rows=600),
    Table("shop_info", "ods_erp_shop_info_df",
          [serial("bh"), word("mc"), Column("f7", "text", lambda r: "YN"[r.deleted])], "mc", "snapshot",
          where="f7 = 'Y'"),
    Table("tickets", "ods_tickets", usual(word("subject"), Column(None, "boolean", lambda r: r.deleted, "_gone")),
          "flag", "whole", keeps_deleted=True),
    Table("wallets", "ods_wallets", usual(cents("balance")), "balance", "snapshot"),
    Table("contacts", "ods_contacts",
          usual(phone("mobile", "", starred, "concat(left({0}, 3), '****', right({0}, 4))")), "mobile", "snapshot"),
    Table("leads", "ods_leads", usual(phone("tel", "tel_md5", digest("md5"), "md5({})")), "tel_md5", cut="created_at"),
    Table("patients", "ods_patients",
          usual(word("ward"), phone("id_card", "", digest("sha256", "pepper"), "sha2(concat('pepper', {}), 256)")),
          "ward", "snapshot"),
    Table("sensor", "ods_sensor",
          [serial("id"),
           Column("read_at", "time3", lambda r: r.created + timedelta(milliseconds=r.random.randrange(999)), "",
                  lambda v: v.replace(microsecond=0), "time", "date_format({}, '%Y-%m-%d %H:%i:%s')")], "read_at",
          cut="read_at"),
    Table("rates", "ods_rates",
          usual(Column("rate", "decimal(12,6)", lambda r: Decimal(r.random.randrange(10 ** 7)) / 10 ** 6, "",
                       lambda v: v.quantize(Decimal("0.01"), ROUND_HALF_UP), "decimal(12,2)", "round({}, 2)")), "rate",
          "snapshot"),
    Table("accounts", "ods_accounts", usual(word("login"), word("password_hash", None)), "login", "snapshot"),
    Table("audit_trail", "ods_audit_trail", [number("actor", most=5), word("action"), created("logged")], "actor",
          cut="logged", key=()),
    Table("tb_visit", "ods_visit", [serial("id"), word("path"),
                                    Column("add_time", "bigint", lambda r: epoch(r.created), "visited_at",
                                           lambda v: datetime(1970, 1, 1) + timedelta(seconds=v) + OFFSET, "time",
                                           "timestampadd(second, {} + 28800, '1970-01-01 00:00:00')")], "visited_at",
          cut="add_time"),
    Table("reviews", "ods_reviews",
          [serial("id"), word("body"), created("create_time"),
           Column("update_time", "time", lambda r: r.updated if r.updated > r.created else None)], "lose", "either"),
    Table("staff", "ods_staff", [serial("id"), word("name"),
                                 Column("hired", "date", lambda r: date(2026, 12, 20 + r.n % 5), "rzrq"),
                                 Column(None, "date", lambda r: (NIGHT + ONE_DAY).date(), "etl_date")],
          "name", "whole"),
]


def records(table):
    """Four days of them, up to the end of DAY; for a load by creation, a fifth that is not synced yet."""
    chance = random.Random(table.name)
    span = (5 if table.load == "created" else 4) * 86400
    first, last = NIGHT - 3 * ONE_DAY, NIGHT + ONE_DAY
    for n in range(1, table.rows + 1):
        born = first + timedelta(seconds=int((n - 1 + chance.random()) * span / table.rows))
        delay = timedelta(seconds=chance.randrange(max(1, int((last - born).total_seconds()))))
        changed = born + delay * (n % 3 == 0)
        record = SimpleNamespace(n=n, created=born, updated=changed, random=chance,
                                 deleted=bool(table.where or table.keeps_deleted) and n % 7 == 0)
        record.values = [column.value(record) for column in table.columns]
        yield record


def is_loaded(table, record, day):
    start = day + table.day_starts
    times = {"created": [record.created], "updated": [record.updated], "either": [record.created, record.updated]}
    if table.load in times:
        return any(start <= time < start + ONE_DAY for time in times[table.load])
    return record.created < start + ONE_DAY


def target_row(table, record, day):
    row = {column.target: column.transform(value) if column.transform and value is not None else value
           for column, value in zip(table.columns, record.values) if column.target}
    if table.load != "whole":
        row[table.partition[0]] = (day + ONE_DAY * table.labelled_by_load_day).strftime(table.partition[2])
    return row


def target_rows(table, day):
    return [target_row(table, record, day) for record in records(table)
            if is_loaded(table, record, day) and not (table.where and record.deleted)]


def literal(value):
    if value is None:
        return "null"
    return str(value) if isinstance(value, (int, Decimal)) else f"'{value}'"


def quote(database, name):
    return f"`{name}`" if database.engine == "mysql" else f'"{name}"'


def insert(database, name, rows):
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    return f"insert into {quote(database, name)} values {values};" if rows else ""


def create(database, name, columns, key=()):
    parts = [f"{quote(database, column)} {TYPES[database.engine].get(kind, kind)}" for column, kind in columns]
    parts += [f"primary key ({', '.join(quote(database, column) for column in key)})"] * bool(key)
    return f"create table {quote(database, name)} ({', '.join(parts)});"


def source_sql(database, table):
    columns = [(column.source, column.type) for column in table.columns if column.source]
    key = (columns[0][0],) if table.key is None else table.key
    for shard, name in enumerate(table.sources):
        yield create(database, name, columns, key)
        yield insert(database, name, [[value for column, value in zip(table.columns, record.values) if column.source]
                                      for record in records(table) if record.n % len(table.sources) == shard
                                      and not (table.keeps_deleted and record.deleted)])


def target_sql(database, table):
    columns = [(column.target, column.target_type or column.type) for column in table.columns if column.target]
    yield create(database, table.target, columns + [table.partition[:2]] * (table.load != "whole"))
    for day in [NIGHT] if table.load == "whole" else [NIGHT - ONE_DAY, NIGHT]:
        yield insert(database, table.target, [row.values() for row in target_rows(table, day)])


def build(source, target, tables=TABLES):
    """Fills two empty databases: the source, and the ODS as it is after correct loads of DAY and of the day before."""
    source.sql("".join(statement for table in tables for statement in source_sql(source, table)))
    target.sql("".join(statement for table in tables for statement in target_sql(target, table)))


def changed(value):
    if isinstance(value, str):
        return value[:-1] + ("0" if value[-1] != "0" else "1")
    return value + (timedelta(seconds=2) if isinstance(value, datetime) else
                    Decimal("0.01") if isinstance(value, Decimal) else 1)


def fault_sql(database, table, position):
    rows = [row for row in target_rows(table, NIGHT) if None not in row.values() and not row.get("_gone")]
    row = rows[position % len(rows)]
    name = quote(database, table.target)
    where = " and ".join(f"{quote(database, column)} = {literal(value)}" for column, value in row.items())
    if table.fault == "lose":
        return f"delete from {name} where {where};"
    if table.fault == "repeat":
        return insert(database, table.target, [row.values()])
    if table.fault == "revive":
        deleted = [record for record in records(table) if record.deleted and is_loaded(table, record, NIGHT)]
        return insert(database, table.target, [target_row(table, deleted[position % len(deleted)], NIGHT).values()])
    column, value = ("_gone", True) if table.fault == "flag" else (table.fault, changed(row[table.fault]))
    return f"update {name} set {quote(database, column)} = {literal(value)} where {where};"


def plant_faults(target, tables=TABLES, position=5):
    """Spoils one row of each table's load of DAY. Another `position` picks another row."""
    target.sql("".join(fault_sql(target, table, position) for table in tables))
