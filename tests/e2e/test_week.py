"""A week of a warehouse, from MariaDB to PostgreSQL, while a writer keeps changing the source.

Each day the writer works, the syncs read the source at 00:10 and signal, the writer works again at 00:40, and a tick
checks at 01:00. At 00:45 a batch job touches every row of `products`. `tickets` carries its deletes as a flag.
The hourly log is synced and signalled with the others, to spare the test 168 ticks.
"""

import random
from datetime import date, datetime, time, timedelta

import pytest

from receivers import channels
from shop import at, signal

FIRST = date(2026, 12, 14)
SHARDS = 16
LIVE = "id int primary key, v int, created datetime, updated datetime"
COPY = "id int, v int, created timestamp, updated timestamp"
SYNCED = ["orders", "bookings", "customers", "accounts", "members", "products", "tickets", "payments"]

TABLES = """
{ name = "orders"; partition = { source = "updated"; target = "dt"; }; },
{ name = "bookings"; partition = { source = "created"; target = "dt"; }; revisit = "3d"; },
{ name = "customers"; partition = { target = "dt"; }; max_age = "1d"; },
{ name = "accounts"; max_age = "1d";
  target_query = "select id, v, created, updated from"
                 " (select *, row_number() over (partition by id order by seq desc) n"
                 " from accounts where dt <= '{date}') latest where n = 1 and op <> 'D'"; },
{ name = "members"; max_age = "1d";
  target_query = "select id, v, created, updated from members where since <= '{date}' and until > '{date}'"; },
{ name = "products"; partition = { target = "dt"; }; created_column = "created"; },
{ name = "tickets"; deleted_column = "_fivetran_deleted"; },
{ name = "clicks"; partition = { grain = "hour"; source = ( { column = "ms"; format = "epoch_ms"; } );
  target = ( { column = "dt"; format = "%Y%m%d"; }, { column = "hr"; format = "%H"; } ); }; },
{ name = "payments"; source = ["shard_*"]; source_table = "payments_*"; shards = 16;
  partition = { source = "created"; target = "dt"; }; }
"""


def insert(table, rows):
    values = ", ".join("(" + ", ".join(f"'{value}'" for value in row) + ")" for row in rows)
    return f"insert into {table} values {values};" if rows else ""


class Week:
    def __init__(self, lab, redis, hook):
        self.lab, self.redis, self.chance = lab, redis, random.Random(4)
        self.rows = {name: {} for name in [*SYNCED, "clicks"]}  # what the source holds: id -> (id, v, created, updated)
        self.synced = {name: {} for name in SYNCED}
        self.serial = 0
        self.shop = lab.database("mysql", "".join(f"create table {name} ({LIVE});" for name in SYNCED[:-1])
                                 + "create table clicks (id int primary key, v int, ms bigint, updated datetime)")
        self.shards = [lab.database("mysql"), lab.database("mysql")]
        for shard in range(SHARDS):
            self.shards[shard % 2].sql(f"create table payments_{shard} ({LIVE})")
        self.ods = lab.database("postgresql", f"""
            create table orders ({COPY}, dt date); create table bookings ({COPY}, dt date);
            create table customers ({COPY}, dt date); create table payments ({COPY}, dt date);
            create table products ({COPY}, dt date); create table tickets ({COPY}, _fivetran_deleted boolean);
            create table accounts ({COPY}, op text, seq int, dt date);
            create table members ({COPY}, since date, until date);
            create table clicks (id int, v int, ms bigint, updated timestamp, dt text, hr text)""")
        lab.config_path.write_text(f"""history = "{lab.history}";
            signals = {{ url = "{redis.url}"; }};
            connections = {{ shop = {{ url = "{self.shop.url}"; }}; dw = {{ url = "{self.ods.url}"; }};
                shard_0 = {{ url = "{self.shards[0].url}"; }}; shard_1 = {{ url = "{self.shards[1].url}"; }}; }};
            defaults = {{ source = "shop"; target = "dw"; level = "L3"; key = ["id"]; updated_column = "updated";
                thresholds = {{ extra = {{ warning = "3"; critical = "10"; }}; }}; escalate_after = 0; }};
            tables = ( {TABLES} );
            {channels(hook.channel("hook"))}""")

    def work(self, now, inserts):
        """Inserts, updates and deletes in every table. Half of the updates are to the newest rows."""
        statements = {database: "" for database in (self.shop, *self.shards)}
        for name in SYNCED:
            rows = self.rows[name]
            recent = sorted(key for key, row in rows.items() if row[2] > now - timedelta(days=2))
            picked = self.chance.sample(recent, min(len(recent), 4))
            changed = [(key, self.chance.randrange(10**6), rows[key][2], now) for key in picked[1:]]
            changed += [(self.next_id(), 0, now, now) for _ in range(inserts)]
            rows.update({row[0]: row for row in changed})
            for key in picked[:1]:
                del rows[key]
            for key in picked + [row[0] for row in changed[len(picked[1:]):]]:
                database, table = self.place(name, key)
                statements[database] += f"delete from {table} where id = {key};"
                statements[database] += insert(table, [rows[key]] if key in rows else [])
        for database, text in statements.items():
            database.sql(text)

    def touch_every_product(self, now):
        rows = self.rows["products"]
        rows.update({key: (key, v + 1, created, now) for key, v, created, _ in rows.values()})
        self.shop.sql(f"update products set v = v + 1, updated = '{now}'")

    def place(self, name, key):
        return (self.shards[key % 2], f"payments_{key % SHARDS}") if name == "payments" else (self.shop, name)

    def next_id(self):
        self.serial += 1
        return self.serial

    def log_clicks(self, day):
        epoch = datetime(1970, 1, 1)
        times = [datetime.combine(day, time(hour, edge, edge)) for hour in range(24) for edge in (0, 59)]
        rows = [(self.next_id(), 0, int((moment - epoch).total_seconds()) * 1000, moment) for moment in times]
        self.shop.sql(insert("clicks", rows))
        self.rows["clicks"].update({row[0]: row for row in rows})

    def load(self, name, day, faulty):
        """The statements of one table's sync."""
        rows, before = self.rows[name], self.synced.get(name)
        if name == "clicks":
            loaded = [(*row, f"{row[3]:%Y%m%d}", f"{row[3]:%H}") for row in rows.values() if row[3].date() == day]
            return f"delete from clicks where dt = '{day:%Y%m%d}';" + insert(name, loaded[:-1] if faulty else loaded)
        changed = [row for key, row in rows.items() if before.get(key) != row]
        gone = [row for key, row in before.items() if key not in rows]
        if name == "accounts":
            changed = [row for row in changed if not (faulty and row[0] in before)]  # loses the updates
            entries = [(*row, "U") for row in changed] + [(*row, "D") for row in gone]
            return insert(name, [(*entry, self.next_id(), day) for entry in entries])
        if name == "members":
            closed = [] if faulty else [row[0] for row in changed + gone]  # leaves the old versions open
            return (f"update members set until = '{day}' where until = '9999-12-31' and id = any(array{closed}::int[]);"
                    + insert(name, [(*row, day, "9999-12-31") for row in changed]))
        if name == "tickets":
            flagged = [row[0] for row in gone] + ([min(rows)] if faulty else [])  # flags a live row too
            return (f"delete from tickets where id = any(array{[row[0] for row in changed]}::int[]);"
                    + insert(name, [(*row, False) for row in changed])
                    + f"update tickets set _fivetran_deleted = true where id = any(array{flagged}::int[]);")
        if name == "bookings" and not faulty:  # the faulty one selects by creation time, as `payments` does by design
            return "delete from bookings;" + insert(name, [(*row, row[2].date()) for row in rows.values()])
        cut_by = 3 if name == "orders" else 2
        loaded = [row for row in rows.values() if name in ("customers", "products") or row[cut_by].date() == day]
        if faulty and name != "bookings":
            loaded = {"orders": loaded * 2, "customers": [(key, v + 1, *rest) for key, v, *rest in loaded],
                      "products": loaded[3:],  # the batch job makes these three look as if they were in flight
                      "payments": [row for row in loaded if row[0] % SHARDS != 5]}[name]
        return f"delete from {name} where dt = '{day}';" + insert(name, [(*row, day) for row in loaded])

    def send_signals(self, name, day, now, rows=None):
        for partition in [f"{day}T{hour:02}" for hour in range(24)] if name == "clicks" else [day]:
            signal(self.redis, name, {"status": "success", "as_of": f"{now}", "rows": rows}, date=partition)

    def tick(self, now):
        outcome = self.lab.call("tick", "--format", "json", **at(f"{now}"))
        assert outcome.code == 0, outcome
        return outcome.json["tables"]

    def play(self, day, faulty=()):
        midnight = datetime.combine(day + timedelta(days=1), time())
        self.work(midnight - timedelta(hours=12), inserts=32)
        self.log_clicks(day)
        self.ods.sql("".join(self.load(name, day, name in faulty) for name in self.rows))
        for name in self.rows:
            self.send_signals(name, day, midnight + timedelta(minutes=10))
        self.synced = {name: dict(self.rows[name]) for name in SYNCED}
        self.work(midnight + timedelta(minutes=40), inserts=2)
        self.touch_every_product(midnight + timedelta(minutes=45))
        return self.tick(midnight + timedelta(hours=1))

    def backfill(self, days, now):
        """Loads the tables that have a past again, and signals each old snapshot, which it leaves as it is."""
        for day in days:
            for name in ("orders", "clicks", "payments"):
                self.ods.sql(self.load(name, day, faulty=False))
                self.send_signals(name, day, now)
            self.send_signals("bookings", day, now - timedelta(hours=2))
            ((count,),) = self.ods.sql(f"select count(*) from customers where dt = '{day}'")
            self.send_signals("customers", day, now, rows=count)
            self.send_signals("products", day, now)
        return self.tick(now)

    def overwrite_snapshot(self, day, now):
        """A backfill that fills an old snapshot from today's source."""
        self.ods.sql(self.load("products", day, faulty=False))
        self.send_signals("products", day, now)
        return self.tick(now)


@pytest.mark.threaded
def test_correct_syncs_raise_no_alert_and_each_fault_raises_its_own(lab, redis, receivers):
    hook = receivers.http("webhook")
    week = Week(lab, redis, hook)
    days = [FIRST + timedelta(days=offset) for offset in range(8)]
    results = [table for day in days[:7] for table in week.play(day)]
    assert {table["table"] for table in results if table["rows"]["in_flight"]} == set(SYNCED)
    assert all(t["rows"]["in_flight"] >= t["rows"]["source"] for t in results if t["table"] == "products")
    assert week.ods.sql("select count(*) from tickets where _fivetran_deleted")[0][0] >= 7
    backfilled = week.backfill(days[:5], datetime.combine(days[7], time(2, 10)))
    assert len(backfilled) == 5 * (5 + 24)
    assert {table["method"] for table in backfilled if table["table"] == "customers"} == {"signal"}
    assert {table["method"] for table in backfilled if table["table"] == "products"} == {"history"}
    assert [(t["table"], t["partition"], t["error"], t["findings"]) for t in hook.tables()] == []

    week.overwrite_snapshot(days[2], datetime.combine(days[7], time(3)))
    (rewritten,) = hook.tables()
    assert (rewritten["table"], rewritten["partition"]) == ("products", str(days[2]))

    day = days[7]
    week.play(day, faulty=week.rows)
    alerts = {(t["table"], t["partition"]): {cause["code"] for cause in t["causes"]} for t in hook.tables()}
    assert alerts.pop(("products", str(days[2]))) == {"rewritten"}
    revisited = {key: alerts.pop(key) for key in list(alerts) if key[0] == "bookings"}
    assert revisited
    assert all(partition < str(day) and "missed_updates" in causes for (_, partition), causes in revisited.items())
    assert set(alerts) == {("clicks", f"{day}T23"), *((name, str(day)) for name in SYNCED if name != "bookings")}
    assert "duplicate_load" in alerts["orders", str(day)] and "duplicate_load" in alerts["members", str(day)]
    assert "missed_updates" in alerts["accounts", str(day)]
    lost = {t["table"]: t["findings"][0] for t in hook.tables() if t["partition"] == str(day)}
    assert lost["products"].startswith("3 missing against") and lost["tickets"].startswith("1 missing against")
