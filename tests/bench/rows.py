"""Measures odsrecon beside the dump, plain SQL, pg_comparator and reladiff. Every verdict is checked too."""

import argparse
import itertools
import json
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tables
from lab import PROGRAM
from link import Link
from measurement import in_turns, measure
from relay import Relay
from servers import MariaDB, PostgreSQL

CHANGES = 1000
LARGE_ROUNDS = 3
TEXT_KEY = {"key": "varchar(32) primary key", "id_sql": "concat('order-', lpad(concat(i), 12, '0'))"}
SLOW_LINK = {"rate": 10e6, "round_trip": 0.05}
SHAPE_SHARES = {"wide": 10, "long_text": 50}  # each has one in this many of --rows, and so about as many bytes
ROW_RULES = {
    "not_null": 'column = "amount";',
    "values": 'column = "status"; values = ["paid", "shipped", "refunded", "open"];',
    "range": 'column = "amount"; min = "0"; max = "1000000";',
    "pattern": 'column = "memo"; pattern = "^memo no [0-9a-f]{32}$";',
    "fresh": 'column = "updated_at"; within = "3650d";',
    "unique": 'column = ["account_id", "balance"];',
}
serial = itertools.count()


class Bench:
    def __init__(self, folder, options):
        self.folder, self.rows, self.rounds = folder, options.rows, options.rounds
        self.servers = [MariaDB(folder, ["innodb-buffer-pool-size=4G", "innodb-log-file-size=1G"]),
                        PostgreSQL(folder, ["shared_buffers=1GB", "max_wal_size=8GB", "autovacuum=off",
                                            "wal_level=minimal", "max_wal_senders=0"])]
        self.sources = {"MariaDB": self.servers[0].database(), "PostgreSQL": self.servers[1].database()}
        self.target = self.servers[1].database()
        self.verdicts = []

    def create(self, tables_to_make):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: tables.create(*each[:3], **each[3]), tables_to_make))
        self.target.sql("checkpoint")

    def create_everywhere(self, name, rows):
        self.create([(database, name, rows, {}) for database in (*self.sources.values(), self.target)])

    def odsrecon(self, source_url, table, counts, settings="", target_url=None, level="L3", target_method="auto",
                 connection=""):
        config = Path(self.folder, f"{next(serial)}.conf")
        config.write_text(f"""history = "sqlite:{config}.state/history.db";
            connections = {{ s = {{ url = "{source_url}"; {connection} }};
                             t = {{ url = "{target_url or self.target.url}"; method = "{target_method}";
                                    {connection} }}; }};
            tables = ( {{ name = "{table}"; source = "s"; target = "t"; level = "{level}"; {settings} }} );""")
        os.mkdir(f"{config}.state")

        def check(output):
            return all(result["status"] == ("differ" if any(counts) else "match")
                       and [result["rows"][kind] or 0 for kind in ("missing", "extra", "changed")] == counts
                       and all(rule["passed"] for rule in result["rules"])
                       and len(result["differences"]) == min(sum(counts), 1000)
                       for result in json.loads(output)["tables"])
        return [[PROGRAM, "run", "-c", config, "--format", "json"]], check

    def compare(self, title, contenders, rounds=None):
        figures = in_turns(self.servers, contenders, rounds or self.rounds)
        print(f"\n{title:46}  wall s  database CPU s  client CPU s  peak MB")
        for name, each in figures.items():
            print(f"  {name:44}{each.wall:8.2f}{each.database_cpu:16.2f}{each.client_cpu:14.2f}{each.peak_mb:9.0f}",
                  flush=True)
        return figures

    def report(self, what, value, target, unit="×"):
        self.verdicts.append(f"  {what:72}{value:8.2f} {unit:2}  at most {target:<5} "
                             f"{'met' if value <= target else 'MISSED'}")

    def prepare_rows(self):
        for database in (self.sources["PostgreSQL"], self.target):
            database.sql("create extension pgcmp")
        changed = {"amount_sql": tables.scattered(self.rows, CHANGES)}
        self.create([*((source, "text_keys", self.rows, TEXT_KEY) for source in self.sources.values()),
                     (self.target, "text_keys", self.rows, {**TEXT_KEY, **changed}),
                     (self.target, "changed", self.rows, changed),
                     (self.target, "no_index", self.rows, {"key": "bigint", **changed}),
                     (self.target, "all_changed", self.rows, {"amount_sql": "1"})])

    def measure_rows(self):
        for engine, source in self.sources.items():
            sides = (source, self.target)
            contenders = {
                "the dump": ([tables.dump(side, "t") for side in sides], None),
                "the MD5 SQL": ([tables.md5_sql(side, "t") for side in sides], None),
                "equal": self.odsrecon(source.url, "t", [0, 0, 0]),
                "1,000 changes": self.odsrecon(source.url, "t", [0, 0, CHANGES], 'target_table = "changed";'),
                "no index": self.odsrecon(source.url, "t", [0, 0, CHANGES], 'target_table = "no_index";'),
                "text keys": self.odsrecon(source.url, "text_keys", [0, 0, CHANGES]),
                "no key": self.odsrecon(source.url, "t", [CHANGES, CHANGES, 0], 'target_table = "no_index"; key = [];'),
                "every row changed": self.odsrecon(source.url, "t", [0, 0, self.rows], 'target_table = "all_changed";'),
            }
            if engine == "PostgreSQL":
                contenders["pg_comparator"] = ([tables.pg_comparator(source, "t", self.target, "changed")],
                                               lambda output: output.count("UPDATE") == CHANGES)
            got = self.compare(f"{engine} to PostgreSQL, {self.rows:,} rows", contenders)
            equal = got["equal"]
            self.report(f"{engine}: equal / the dump", equal.wall / got["the dump"].wall,
                        1.25 if engine == "PostgreSQL" else 1.0)
            self.report(f"{engine}: equal / the MD5 SQL", equal.wall / got["the MD5 SQL"].wall, 0.5)
            self.report(f"{engine}: database CPU / the MD5 SQL", equal.database_cpu / got["the MD5 SQL"].database_cpu,
                        0.45)
            for name, target in (("1,000 changes", 1.25), ("no index", 1.75), ("text keys", 1.75), ("no key", 2.5),
                                 ("every row changed", 2.5)):
                self.report(f"{engine}: {name} / equal", got[name].wall / equal.wall, target)
            if "pg_comparator" in got:
                self.report(f"{engine}: 1,000 changes / pg_comparator",
                            got["1,000 changes"].wall / got["pg_comparator"].wall, 0.4)

    def measure_rules(self):
        def rules(left_out):
            groups = [f'{{ check = "{kind}"; {rest} }}' for kind, rest in ROW_RULES.items() if kind != left_out]
            return f"rules = ({', '.join(groups)});"

        def round_trips(source, settings):
            with Relay(source) as near, Relay(self.target) as far:
                measure(self.servers, *self.odsrecon(near.url, "t", [0, 0, 0], f'method = "stream"; {settings}',
                                                     far.url, connection="max_connections = 1;"))
            return len(near.trips) + len(far.trips)
        settings = {"no rule": "", "five row rules": rules("unique"), "unique in place of fresh": rules("fresh")}
        for engine, source in self.sources.items():
            got = self.compare(f"Rules, {engine} to PostgreSQL, {self.rows:,} rows",
                               {name: self.odsrecon(source.url, "t", [0, 0, 0], each)
                                for name, each in settings.items()})
            trips = {name: round_trips(source, each) for name, each in settings.items()}
            for name in list(settings)[1:]:
                self.report(f"{engine}: {name} / no rule", got[name].wall / got["no rule"].wall, 1.1)
                self.report(f"{engine}: {name}, added round trips", trips[name] - trips["no rule"], 0, "")

    def prepare_scale(self):
        self.create_everywhere("large", 10 * self.rows)

    def measure_scale(self):
        shapes = {"equal": "", "a group per row": 'sums = ["amount"]; group_by = ["id"];', "one key": 'key = ["dt"];'}
        sizes = {"": "t", " × 10": "large"}
        for engine, source in self.sources.items():
            wanted = shapes if engine == "MariaDB" else {"equal": ""}
            got = self.compare(f"{engine} to PostgreSQL, {self.rows:,} rows, × 10",
                               {f"{name}{size}": self.odsrecon(source.url, table, [0, 0, 0], settings)
                                for name, settings in wanted.items() for size, table in sizes.items()},
                               min(self.rounds, LARGE_ROUNDS))
            for name in wanted:
                small, large = got[name], got[f"{name} × 10"]
                self.report(f"{engine}: {name}, ten times the rows", large.wall / small.wall, 11)
                self.report(f"{engine}: {name}, peak memory", max(small.peak_mb, large.peak_mb), 256, "MB")

    def prepare_tables(self):
        for database, first in itertools.product((self.sources["MariaDB"], self.target), range(0, 1000, 100)):
            database.sql("".join(f"create table small_{number:04} (id int primary key, v varchar(9)); "
                                 f"insert into small_{number:04} values (1, 'a'), (2, 'b');"
                                 for number in range(first, first + 100)))

    def measure_tables(self):
        source = self.sources["MariaDB"]

        def connections():
            return int(source.sql("show global status like 'Connections'")[0][1])
        before = connections()
        got = self.compare("Small tables, MariaDB to PostgreSQL",
                           {"100": self.odsrecon(source.url, "small_00*", [0, 0, 0]),
                            "1,000": self.odsrecon(source.url, "small_*", [0, 0, 0])})
        self.report("1,000 tables / 100", got["1,000"].wall / got["100"].wall, 12)
        self.report("connections to the source in a run", (connections() - before - 1) / (2 * self.rounds), 4, "")

    def prepare_pushdown(self):
        self.create([(self.target, "ten_changed", self.rows, {"amount_sql": tables.scattered(self.rows, 10)})])

    def measure_pushdown(self):
        source = self.sources["MariaDB"]
        sides = (source, self.target)
        pushdown, sums = 'method = "pushdown";', 'sums = ["amount"]; group_by = ["shop_id"];'
        contenders = {
            "the MD5 SQL": ([tables.md5_sql(side, "t") for side in sides], None),
            "L3, stream": self.odsrecon(source.url, "t", [0, 0, 0]),
            "L3, the target by pushdown": self.odsrecon(source.url, "t", [0, 0, 0], target_method="pushdown"),
            "L3, both by pushdown": self.odsrecon(source.url, "t", [0, 0, 0], pushdown),
            "the same, with learn = false": self.odsrecon(source.url, "t", [0, 0, 0], pushdown + "learn = false;"),
            "the L2 SQL": ([tables.l2_sql(side, "t") for side in sides], None),
            "L2, stream": self.odsrecon(source.url, "t", [0, 0, 0], sums, level="L2"),
            "L2, both by pushdown": self.odsrecon(source.url, "t", [0, 0, 0], sums + pushdown, level="L2"),
        }
        if shutil.which("reladiff"):
            contenders["reladiff"] = ([tables.reladiff(source, self.target, "t")], None)
        got = self.compare(f"Methods, MariaDB to PostgreSQL, {self.rows:,} rows", contenders)
        print("  MariaDB's CPU s:", "; ".join(f"{name} {each.first_server_cpu:.2f}" for name, each in got.items()))
        self.report("the source's CPU: the target by pushdown / stream",
                    got["L3, the target by pushdown"].first_server_cpu / got["L3, stream"].first_server_cpu, 1.15)
        for name, baseline, target in (("L3, both by pushdown", "the MD5 SQL", 1.3),
                                       ("L2, both by pushdown", "the L2 SQL", 1.5), ("L2, stream", "the L2 SQL", 0.8)):
            self.report(f"{name} / {baseline}", got[name].wall / got[baseline].wall, target)
        self.measure_bytes(sides)

    def measure_bytes(self, sides):
        links = [Link(side) for side in sides]

        def moved(name, table="t", changes=0, settings="", **options):
            measure(self.servers, *self.odsrecon(links[0].url, "t", [0, 0, changes],
                                                 f'target_table = "{table}"; {settings}', links[1].url, **options))
            counts = [link.take() for link in links]
            print(f"  {name:44}{counts[0]:14,}{counts[1]:14,}", flush=True)
            return counts
        print(f"\n{'Bytes':46}{'source':>14}{'target':>14}")
        streamed = moved("stream")
        for table, changes, goal in (("t", 0, 1), ("ten_changed", 10, 2)):
            both = moved(f"both by pushdown, {changes} changes", table, changes, 'method = "pushdown";')
            mixed = moved(f"the target by pushdown, {changes} changes", table, changes, target_method="pushdown")
            self.report(f"bytes / the stream's, both by pushdown, {changes} changes", 100 * sum(both) / sum(streamed),
                        goal, "%")
            self.report(f"the same of the target, by pushdown alone, {changes} changes", 100 * mixed[1] / streamed[1],
                        goal, "%")

    def measure_link(self):
        source = self.sources["MariaDB"]
        slow_source, slow_target = (Link(side, **SLOW_LINK).url for side in (source, self.target))
        for title, source_url in (("the target", source.url), ("each side", slow_source)):
            runs = {method: self.odsrecon(source_url, "t", [0, 0, 0], f'method = "{method}";', slow_target)
                    for method in ("auto", "pushdown", "stream")}
            if source_url == source.url:
                runs["mixed"] = self.odsrecon(source_url, "t", [0, 0, 0], "", slow_target, target_method="pushdown")
            streamed = self.compare(f"10 MB/s and 50 ms to {title}, once", {"stream": runs.pop("stream")}, 1)
            got = {**streamed, **self.compare(f"10 MB/s and 50 ms to {title}", runs, min(self.rounds, LARGE_ROUNDS))}
            best = min(each.wall for name, each in got.items() if name != "auto")
            self.report(f"a slow link to {title}: auto / the best fixed method", got["auto"].wall / best, 1.25)

    def prepare_shapes(self):
        for name, share in SHAPE_SHARES.items():
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(tables.create_shape, (self.sources["MariaDB"], self.target), [name] * 2,
                              [self.rows // share] * 2))

    def measure_shapes(self):
        source = self.sources["MariaDB"]
        sides = (source, self.target)
        for name, share in SHAPE_SHARES.items():
            got = self.compare(f"{name}, MariaDB to PostgreSQL, {self.rows // share:,} rows", {
                "the dump": ([tables.dump(side, name) for side in sides], None),
                "the MD5 SQL": ([tables.md5_sql(side, name) for side in sides], None),
                "stream": self.odsrecon(source.url, name, [0, 0, 0]),
                "the target by pushdown": self.odsrecon(source.url, name, [0, 0, 0], target_method="pushdown"),
                "both by pushdown": self.odsrecon(source.url, name, [0, 0, 0], 'method = "pushdown";')})
            self.report(f"{name}: stream / the dump", got["stream"].wall / got["the dump"].wall, 1.0)
            self.report(f"{name}: the source's CPU, the target by pushdown / stream",
                        got["the target by pushdown"].first_server_cpu / got["stream"].first_server_cpu, 1.15)
            self.report(f"{name}: both by pushdown / the MD5 SQL",
                        got["both by pushdown"].wall / got["the MD5 SQL"].wall, 1.3)
            self.report(f"{name}: peak memory", got["stream"].peak_mb, 256, "MB")


def main():
    parts = ["rows", "rules", "pushdown", "link", "shapes", "tables", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000, help="a multiple of 1,000")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="odsrecon-bench-") as folder:
        os.chmod(folder, 0o1777)
        bench = Bench(folder, options)
        try:
            bench.create_everywhere("t", options.rows)
            for part in options.only:
                getattr(bench, f"prepare_{part}", lambda: None)()
                getattr(bench, f"measure_{part}")()
            print("\nRatios of the medians", *bench.verdicts, sep="\n")
        finally:
            for server in bench.servers:
                server.stop()


if __name__ == "__main__":
    main()
