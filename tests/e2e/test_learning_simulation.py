"""
Ninety nights of 50 healthy tables and three faulty ones, with the real program. LEARNING_SEED picks another world.
tests/unit/test_learning_rates.c measures the same over many seeds.
"""

import math
import os
import random
from collections import defaultdict
from datetime import date, timedelta

from shop import at

SEED = int(os.environ.get("LEARNING_SEED", "1"))
DAYS, HEALTHY = 90, 50
RHYTHMS = [  # from Monday
    [1, 1, 1, 1, 1, 1, 1],
    [1.2, 1, 1, 1, 0.9, 0.5, 0.35],
    [1, 1, 1, 1, 1.3, 2, 1.8],
    [1, 1, 1, 1, 1, 0.03, 0.01],
    [1.8, 1, 1, 1, 1, 0, 0],
    [1, 1, 1, 1, 1, 1, 0.05],
]
MONTH_ENDS = [
    lambda day: False,
    lambda day: (day + timedelta(1)).day == 1,
    lambda day: (day + timedelta(3)).day <= 3,
    lambda day: day.day == 1,
]


def poisson(rng, mean):
    if mean > 100:
        return round(rng.gauss(mean, math.sqrt(mean)))
    count, product = 0, rng.random()
    while product > math.exp(-mean):
        count, product = count + 1, product * rng.random()
    return count


def numbers(count):
    return f"with recursive n(i) as (select 1 where {count} > 0 union all select i + 1 from n where i < {count})"


class Table:
    """It has `mean` events on an ordinary first day. Its source is src_NAME, and its target NAME."""

    def __init__(self, rng, name, mean, rhythms=RHYTHMS):
        self.rng, self.name, self.mean = rng, name, mean
        self.rhythm, self.month_end = rng.choice(rhythms), rng.choice(MONTH_ENDS)
        self.rise, self.growth, self.noise = rng.uniform(1.3, 4), rng.uniform(-0.002, 0.012), rng.uniform(0.03, 0.2)
        self.fault_days = range(0)

    def everyday_mean(self, number, day):
        return self.mean * self.rhythm[day.weekday()] * (1 + self.growth) ** number

    def events(self, number, day):
        rise = self.rise if self.month_end(day) else 1
        return poisson(self.rng, self.everyday_mean(number, day) * rise * self.rng.lognormvariate(0, self.noise))


class Facts(Table):
    """Each event is a row. `note` is often NULL, and `clerk` is NULL at weekends."""

    def __init__(self, *arguments, fault=None, sample=""):
        super().__init__(*arguments)
        self.fault, self.settings = fault, f'partition = "dt"; allow_empty = true; {sample}'
        self.null_shares = self.rng.uniform(0, 0.04), self.rng.uniform(0, 1)

    def create(self):
        return "".join(f"create table {name} (id integer primary key, dt text, amount int, note int, clerk int);"
                       for name in (f"src_{self.name}", self.name))

    def load(self, number, day):
        fault = self.fault if number in self.fault_days else None
        rows = 221 if fault == "unusual_size" else self.events(number, day)
        no_amount, no_note = (poisson(self.rng, rows * share) for share in self.null_shares)
        no_amount = rows if fault == "column_emptied" else no_amount
        no_clerk = poisson(self.rng, rows * (0.9 if day.weekday() >= 5 else 0.02))
        values = ", ".join(f"case when i > {nulls} then i end" for nulls in (no_amount, no_note, no_clerk))
        return "".join(f"delete from {name}; {numbers(rows)} insert into {name} select i, '{day}', {values} from n;"
                       for name in (f"src_{self.name}", self.name))


class Dimension(Table):
    """A snapshot. Each event updates a row, and one in ten adds one."""

    settings = 'partition = { target = "dt"; };'

    def create(self):
        return (f"create table src_{self.name} (id integer primary key, version int, closed_on text);"
                f"create table {self.name} (id int, version int, closed_on text, dt text);"
                f"{numbers(100)} insert into src_{self.name} select i, 0, null from n;")

    def load(self, number, day):
        events = 0 if number in self.fault_days else self.events(number, day)
        return (f"update src_{self.name} set version = version + 1 where id <= {events};"
                f"{numbers(min(events // 10, 3))} insert into src_{self.name} (version) select 0 from n;"
                f"delete from {self.name}; insert into {self.name} select *, '{day}' from src_{self.name};")


def healthy_table(rng, index):
    if index % 4 == 0:
        return Dimension(rng, f"dimension{index}", 10 ** rng.uniform(-1.7, 3))
    sample = 'sample = "25%";' if index % 7 == 0 else ""
    return Facts(rng, f"facts{index}", 10 ** rng.uniform(0.5, 2.9), RHYTHMS, sample=sample)


def faulty_tables(rng, days):
    """Each is named after its cause, has 2,500 rows a day when its fault begins, and is busy every day."""
    busy = RHYTHMS[:3]
    tables = [Facts(rng, cause, 1, busy, fault=cause) for cause in ("column_emptied", "unusual_size")]
    tables.append(Dimension(rng, "frozen", 1, busy))
    for table in tables:
        first = rng.randrange(7, DAYS - 4)
        table.fault_days = range(first, first + (4 if table.name == "frozen" else 1))
        table.mean = 2500 / table.everyday_mean(first, days[first])
    return tables


def test_ninety_days_raise_the_planted_faults_and_at_most_one_other_warning(lab):
    rng = random.Random(SEED)
    first = date(2026, 1, 1) + timedelta(rng.randrange(365))
    days = [first + timedelta(number) for number in range(DAYS)]
    faulty = faulty_tables(rng, days)
    tables = faulty + [healthy_table(rng, index) for index in range(HEALTHY)]
    database = lab.database("sqlite", f"begin; {''.join(table.create() for table in tables)} commit")
    lab.configure(database, database, defaults='level = "L3";', tables=", ".join(
        f'{{ id = "{t.name}"; name = "src_{t.name}"; target_table = "{t.name}"; {t.settings} }}' for t in tables))

    lab.env["ASAN_OPTIONS"] += ":quarantine_size_mb=8"  # filling the default one takes much of each run's time
    warnings = defaultdict(list)
    for number, day in enumerate(days):
        database.sql(f"begin; {''.join(table.load(number, day) for table in tables)} commit")
        results = lab.run("--jobs", "1", date=day, **at(f"{day + timedelta(1)}T01:00:00Z")).json["tables"]
        assert [result["status"] for result in results] == ["match"] * len(tables)
        for result in results:
            if result["severity"] != "none":
                warnings[result["table"]].append((number, [cause["code"] for cause in result["causes"]]))

    for table in faulty:
        reportable = table.fault_days[1:] if table.name == "frozen" else table.fault_days
        assert warnings.pop(table.name, []) == [(number, [table.name]) for number in reportable]
    print("false alarms:", dict(warnings))
    assert sum(map(len, warnings.values())) <= 1
