"""Random tables with planted faults, broken rules and harmless respellings. PROPERTY_TABLES sets how many there are."""

import itertools
import os
import random
import re
from collections import Counter
from contextlib import closing
from decimal import Decimal, localcontext
from zoneinfo import ZoneInfo

import pytest

from lab import DAY, MIXES, mix_settings, mixes_for
from random_columns import FAMILIES, KEY_FAMILIES, SUMMED_FAMILIES, Column, booleans, hashed_alike, labels
from random_rules import as_settings, check_rules, random_rules

PAIRS = list(itertools.product(["postgresql", "mysql", "sqlite"], repeat=2))
BATCH = 20
BATCHES = int(os.environ.get("PROPERTY_TABLES", 200)) // BATCH
ZONES = ["UTC", "Asia/Shanghai", "America/New_York", "Asia/Kathmandu"]


class Table:
    def __init__(self, rng, name, engines, zone, left_out, suits=lambda column: True):
        self.rng, self.name = rng, name
        self.width = rng.choice([0, 1, 1, 1, 2])
        self.columns = [Column(rng, f"c{i}", KEY_FAMILIES if i < self.width else FAMILIES, engines, zone, left_out,
                               suits)
                        for i in range(self.width + rng.randint(1, 6))]
        self.unique = self.width > 0 and rng.random() < 0.7
        source = [self.new_row() for _ in range(rng.choice([0, 1, 8, 30, 30]))]
        if self.unique:
            source = list({row[:self.width]: row for row in source}.values())
        else:
            source += [self.changed(row) if rng.random() < 0.5 else row for row in source[:3]]
        self.rows = [source, self.damaged(source)]
        self.sums = [column.name for column in self.columns if column.family in SUMMED_FAMILIES]
        self.groups = [column.name for column in self.columns if column.family in (booleans, labels)][:1]
        self.rules = []

    def add_rules(self):
        self.rules = random_rules(random.Random(f"{self.name} {len(self.rows[1])} {len(self.columns)}"), self.columns,
                                  self.rows[0])

    def new_row(self):
        return tuple(None if self.rng.random() < 0.15 and not (self.unique and i < self.width) else column.make()
                     for i, column in enumerate(self.columns))

    def changed(self, row):
        chosen = self.rng.choices(range(self.width, len(row)), k=2)
        return tuple(self.columns[i].other_than(value) if i in chosen else value for i, value in enumerate(row))

    def damaged(self, source):
        faults = [lambda row: [], lambda row: [row, row], lambda row: [self.changed(row)],
                  lambda row: [row, self.new_row()]]
        share = self.rng.choice([0, 0.1, 0.1, 0.5])
        target = [each for row in source
                  for each in (self.rng.choice(faults)(row) if self.rng.random() < share else [row])]
        return self.rng.sample(target, len(target))

    def load(self, side, database, connection):
        cursor = connection.cursor()
        for statement in filter(None, (column.stores[side].needs for column in self.columns)):
            cursor.execute(statement)
        cursor.execute(f"create table {self.name} "
                       f"({', '.join(f'{column.name} {column.stores[side].type}' for column in self.columns)})")
        if self.width and self.columns[0].stores[side].type not in ("text", "blob") and self.rng.random() < 0.7:
            cursor.execute(f"create index {self.name}_key on {self.name} (c0)")
        if self.rows[side]:
            marks = f"({', '.join(['?' if database.engine == 'sqlite' else '%s'] * len(self.columns))})"
            cursor.execute(f"insert into {self.name} values {', '.join([marks] * len(self.rows[side]))}",
                           [column.write(side, value) for row in self.rows[side]
                            for column, value in zip(self.columns, row)])

    def settings(self):
        lists = {"key": [column.name for column in self.columns[:self.width]], "sums": self.sums,
                 "group_by": self.groups}
        return (f'{{ name = "{self.name}"; {as_settings(self.rules)} '
                + " ".join(f"{name} = {names};".replace("'", '"') for name, names in lists.items()) + " }")

    def expected(self):
        """[missing, extra, changed], and the columns of each changed row whose pairing is not open to choice."""
        source, target = map(Counter, self.rows)
        by_key = {}
        for side, left in enumerate((source - target, target - source)):
            for row in left.elements():
                by_key.setdefault(row[:self.width] if self.width else row, ([], []))[side].append(row)
        changed = sum(min(map(len, sides)) for sides in by_key.values())
        columns = [[column.name for column, a, b in zip(self.columns, sides[0][0], sides[1][0]) if a != b]
                   for sides in by_key.values() if list(map(len, sides)) == [1, 1]]
        return [sum(len(sides[side]) for sides in by_key.values()) - changed for side in (0, 1)] + [changed], columns

    def describe(self, result):
        return self.name, [(column.name, [store.type for store in column.stores]) for column in self.columns], result

    def check_rules(self, result):
        check_rules(self.rules, self.rows, result, self.describe(result["error"]))

    def check(self, result):
        context = self.describe(result)
        self.check_rules(result)
        counts, columns = self.expected()
        assert [result["rows"][kind] for kind in ("missing", "extra", "changed")] == counts, context
        assert result["status"] == ("differ" if any(counts) else "match"), context
        assert len(result["differences"]) == sum(counts), context
        listed = Counter(tuple(row["columns"]) for row in result["differences"] if row["kind"] == "changed")
        assert not Counter(map(tuple, columns)) - listed, context
        metrics = {metric["name"]: [metric["source"], metric["target"]]
                   for metric in result["metrics"] if not metric["group"]}
        for position, column in enumerate(self.columns):
            nulls = [str(sum(row[position] is None for row in rows)) for rows in self.rows]
            assert metrics[f"nulls:{column.name}"] == nulls, context
        if self.width:
            keys = [[row[:self.width] for row in rows if None not in row[:self.width]] for rows in self.rows]
            assert metrics["distinct_keys"] == [str(len(set(each))) for each in keys], context
        with localcontext(prec=1000):
            for name in self.sums:
                values = [[row[int(name[1:])] for row in rows] for rows in self.rows]
                totals = [sum(Decimal(str(value)) for value in each if value is not None) for each in values]
                assert list(map(Decimal, metrics[f"sum:{name}"])) == totals, context


def equal_tables(rng, engines, mix, count, left_out=()):
    """By name: tables whose sides hold the same rows, in types that this mix of methods is meant to clear."""
    hashes = [method == "pushdown" for method in MIXES[mix]]
    tables = [Table(rng, f"t{number}", engines, ZoneInfo("UTC"), left_out,
                    lambda column: hashed_alike(column, engines, hashes)) for number in range(count)]
    for table in tables:
        table.rows[1] = rng.sample(table.rows[0], len(table.rows[0]))
        if mix == "pushdown":  # a server cannot total floats exactly
            table.sums = []
    return {table.name: table for table in tables}


def check_every_bucket_is_cleared(lab, databases, tables, mix):
    lab.configure(*databases, ", ".join(table.settings() for table in tables.values()), top='timezone = "UTC";',
                  defaults='level = "L3";', **mix_settings(mix))
    outcome = lab.run("--verbose")
    for result in outcome.json["tables"]:
        tables[result["table"]].check(result)
    assert [(name, outcome.uncleared_buckets.get(name), [[store.type for store in column.stores]
                                                         for column in table.columns])
            for name, table in tables.items() if outcome.uncleared_buckets.get(name) != 0] == []


def load_tables(lab, engines, tables):
    databases = [lab.database(engine) for engine in engines]
    for side, database in enumerate(databases):
        with closing(database.connect()) as connection:
            for table in tables.values():
                table.load(side, database, connection)
            if database.engine == "postgresql":
                connection.cursor().execute("".join(f"analyze {name};" for name in tables))
    return databases


def check_random_tables(lab, seed, engines, left_out=()):
    rng, zone = random.Random(seed), ZONES[seed % len(ZONES)]
    tables = {f"t{number}": Table(rng, f"t{number}", engines, ZoneInfo(zone), left_out) for number in range(BATCH)}
    databases = load_tables(lab, engines, tables)
    for table in tables.values():
        table.add_rules()

    def configure(top="", defaults="", **connections):
        lab.configure(*databases, ", ".join(table.settings() for table in tables.values()),
                      top=f'timezone = "{zone}"; {top}', defaults=f'level = "L3"; {defaults}', **connections)

    def run(top="", defaults="", **connections):
        configure(top, defaults, **connections)
        return lab.run()

    def run_as_old_snapshot(date, **connections):
        """Checks that day, which DAY supersedes, twice: the target alone must give the same digest."""
        configure(defaults="""target_where = "'{date}' is not null";""", **connections)
        lab.run(date=date)
        for table in lab.run(date=date).json["tables"]:
            assert any("by its digest it is unchanged" in note for note in table["notes"]), table

    streamed = run()
    for result in streamed.json["tables"]:
        tables[result["table"]].check(result)
    cramped = 'memory = "1KB";', f"slice_rows = {rng.randint(2, 12)};"
    sliced = run(*cramped)
    assert sliced.findings == streamed.findings
    assert sliced.digests == streamed.digests
    configure(defaults="max_stream_rows = 1;")  # so that the server's own counts are used
    counted = lab.run("--level", "L1", "--verbose")
    assert re.findall(".*the rules are streamed.*", counted.err) == [], "a server refused the rules' query"
    for result in counted.json["tables"]:
        tables[result["table"]].check_rules(result)
    run_as_old_snapshot("2026-12-01")
    for day, mix in enumerate(mixes_for(engines), 2):
        pushed = run(*cramped if rng.random() < 0.5 else (), **mix_settings(mix))
        assert pushed.findings == streamed.findings, mix
        assert mix != "source" or pushed.digests == streamed.digests
        assert re.findall("not pushed down: hashing.*", pushed.out) == [], "a server refused the checksum query"
        assert ("pushdown" if mix == "pushdown" else "mixed") in [table["method"] for table in pushed.json["tables"]]
        run_as_old_snapshot(f"2026-12-0{day}", **mix_settings(mix))

    for table in tables.values():
        table.rules = []
    configure()
    scripts = [lab.call("repair", name, "--date", DAY).out
               for name, table in tables.items() if any(table.expected()[0])]
    databases[1].sql("".join(scripts))
    repaired = run()
    assert [table for table in repaired.json["tables"] if table["status"] != "match"] == [], "".join(scripts)
    for database in databases:
        if database.engine != "sqlite":
            database.server.sql(database.server.admin_database, f"drop database {database.name}")


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.threaded] * (seed < 3))
                                  for seed in range(BATCHES)])
def test_exactly_the_planted_faults_are_found_and_repaired(lab, seed):
    check_random_tables(lab, seed, PAIRS[seed % len(PAIRS)])


@pytest.mark.parametrize("round_", range(max(BATCHES // 10, 1)))
@pytest.mark.parametrize("source, target, mix", [(*pair, mix) for pair in PAIRS for mix in mixes_for(pair)])
def test_equal_tables_clear_every_bucket(lab, source, target, mix, round_):
    tables = equal_tables(random.Random(f"{source} {target} {mix} {round_}"), (source, target), mix, BATCH)
    check_every_bucket_is_cleared(lab, load_tables(lab, (source, target), tables), tables, mix)
