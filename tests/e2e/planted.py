"""Writes checks straight into a history, to plant a pattern in it."""

import json
from datetime import date, timedelta

from lab import DAY


def day(back):
    return str(date.fromisoformat(DAY) - timedelta(days=back))


def morning_after(back, time="02:00"):
    return f"{day(back - 1)}T{time}:00.000000Z"


def literal(value):
    if isinstance(value, (list, dict)):
        value = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "null" if value is None else str(value)


class Planter:
    """Days are counted back from DAY, which is 0. Nothing is written until plant()."""

    def __init__(self, shop):
        self.shop, self.statements, self.latest, self.count = shop, [], {}, 0
        self.insert("runs", id="planted", command="run", host="h", version="1", started_at=morning_after(400),
                    finished_at=morning_after(400))

    def insert(self, table, **values):
        self.statements.append(f"insert into {table} ({', '.join(values)}) "
                               f"values ({', '.join(map(literal, values.values()))});")

    def check(self, table, back, severity="none", missing=0, rows=1000, cause=None, hour="", **columns):
        self.count += 1
        self.insert("checks", **{
            "id": 10000 + self.count, "run_id": "planted", "table_id": table, "partition_id": day(back) + hour,
            "day": day(back), "status": "differ" if missing else "match", "severity": severity, "level": "L2",
            "configured_level": "L2", "method": "stream", "source_rows": rows, "target_rows": rows - missing,
            "missing_rows": missing, "extra_rows": 0, "started_at": morning_after(back), "seconds": 60,
            "covered_columns": ["id"], "uncovered_columns": ["v"], "ignored_columns": [], **columns})
        if cause:
            self.insert("causes", check_id=10000 + self.count, ordinal=0, code=cause)
        self.latest[table, day(back) + hour] = 10000 + self.count
        return 10000 + self.count

    def clean(self, table, backs, **columns):
        for back in sorted(backs, reverse=True):
            self.check(table, back, **columns)

    def sync(self, table, back, minutes, deadline=240, sync_id="first"):
        self.insert("syncs", table_id=table, partition_id=day(back), sync_id=sync_id, day=day(back), status="success",
                    signalled_at=morning_after(back), delay_seconds=minutes * 60,
                    late_seconds=(minutes - deadline) * 60)

    def incident(self, table, back, closed=None):
        self.insert("incidents", id=f"{table}{back}", kind="table", subject=table, partition_id=day(back),
                    problem="data", severity="warning", worst_severity="warning", opened_at=morning_after(back),
                    updated_at=morning_after(back), closed_at=closed and morning_after(back, closed))

    def plant(self):
        for (table, partition), check in self.latest.items():
            self.insert("partitions", table_id=table, partition_id=partition, day=partition[:10], check_id=check)
        for table, newest in dict(sorted(self.latest)).items():
            self.insert("watched_tables", table_id=table, newest_partition=newest)
        assert self.shop.lab.call("history").code == 0  # creates the tables
        self.shop.history.sql("begin;" + "".join(self.statements) + "commit;")
