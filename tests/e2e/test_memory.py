"""Memory stays flat when everything differs. Each test compares two sizes, so that it holds under a sanitizer too."""

import json
import os
import resource

import pytest

from lab import DAY, PROGRAM, Lab
from memory_cases import NUMBERS, differing_days, differing_tables, large_values, peak_of

SLACK_MB = 12
JSON, FILES = ["--format", "json"], ["--html", "page.html", "--csv", "rows.csv"]
SMALL_BUDGET = ["--memory", "1MB", "--jobs", 1]


def configure(lab, sides, settings=""):
    lab.configure(*sides, f'{{ name = "t*"; level = "L3"; key = ["id"]; {settings} }}', top='memory = "1MB"; jobs = 1;')


def diff_of(sides, *flags):
    return ["diff", *(side.url for side in sides), "--key", "id", *SMALL_BUDGET, *flags]


def growth(lab, sizes, commands):
    """{command: MB that the larger size adds to its peak}, and the folder of that size's files.

    `commands` gets a lab and a size, and returns the arguments of each command.
    """
    peaks = []
    for size in sizes:
        own = Lab(lab.servers, lab.folder / str(size))
        own.folder.mkdir()
        peaks.append({})
        for arguments in commands(own, size):
            peaks[-1][arguments[0]] = peak_of(own, *arguments).megabytes
            (own.folder / "out").rename(own.folder / arguments[0])
    return {command: peaks[1][command] - peaks[0][command] for command in peaks[0]}, own.folder


def listed_values(path, member="tables"):
    """How many differing values each result of that JSON document lists."""
    return [sum(len(row["columns"]) for row in table["differences"]) for table in json.loads(path.read_text())[member]]


def test_many_tables(lab):
    def commands(lab, tables):
        sides = differing_tables(lab, tables, 10, rows=300)
        configure(lab, sides, "signal = false;")
        return [["tick", *JSON], ["history", "--limit", 100, *JSON], ["report", *JSON], diff_of(sides, *JSON, *FILES)]
    added, folder = growth(lab, (2, 30), commands)
    assert max(added.values()) < SLACK_MB, added
    for command in ("diff", "tick", "report"):
        assert listed_values(folder / command) == [3000] * 30
    assert listed_values(folder / "history", "checks") == [3000] * 30
    assert len((folder / "rows.csv").read_text().splitlines()) == 1 + 3000 * 30
    assert (folder / "page.html").read_text().count('<div class="row">') == 5000 // 30 * 30


def test_many_partitions(lab):
    def commands(lab, days):
        configure(lab, differing_days(lab, "2026-11-01", days), 'partition = "dt";')
        return [["run", "--date", f"2026-11-01..2026-11-{days:02}", *JSON]]
    added, folder = growth(lab, (2, 20), commands)
    assert max(added.values()) < SLACK_MB, added
    assert listed_values(folder / "run") == [3000] * 20


def test_many_columns(lab):
    def commands(lab, columns):
        sides = differing_tables(lab, 1, columns, rows=400)
        configure(lab, sides)
        return [diff_of(sides, *JSON, *FILES), ["run", "--date", DAY], ["report", *JSON]]
    added, folder = growth(lab, (10, 150), commands)
    assert max(added.values()) < SLACK_MB, added
    assert listed_values(folder / "diff") == listed_values(folder / "report") == [400 * 150]


def test_quantiles_of_many_columns(lab):
    def commands(lab, columns):
        sums = ",".join(f"c{column}" for column in range(columns))
        return [diff_of(differing_tables(lab, 1, columns, rows=30000), *JSON, "--sums", sums, "--quantiles", "0.5",
                        "--level", "L2")]
    # Under a sanitizer the second column alone adds about 6 MB, which no later one does.
    added, folder = growth(lab, (2, 9), commands)
    assert max(added.values()) < SLACK_MB, added
    metrics = json.loads((folder / "diff").read_text())["tables"][0]["metrics"]
    assert [(float(m["source"]), float(m["target"])) for m in metrics if m["name"].startswith("quantile")] == [
        (15000 * factor, 15000 * factor + 7) for factor in range(1, 10)]


@pytest.mark.parametrize("engine, copies", [("sqlite", 2), ("mysql", 2), ("postgresql", 4)])
def test_a_large_value_is_held_only_by_the_client_libraries(lab, engine, copies):
    added, folder = growth(lab, (1, 15), lambda lab, size: [diff_of(large_values(lab, engine, size), *JSON)])
    spare = 2 if "san/" in PROGRAM else 0.6  # a sanitizer copies a buffer to make it larger
    assert added["diff"] < (copies + spare) * 15, added
    assert listed_values(folder / "diff") == [1]


def test_a_large_value_is_listed_around_its_difference(lab):
    outcome = lab.diff(*large_values(lab, "sqlite", 5), *SMALL_BUDGET)
    assert outcome.table["differences"][0]["columns"] == {
        "body": {"source": f"…{'x' * 200}a", "target": f"…{'x' * 200}b"}}


def test_spooled_results_are_the_same_and_leave_no_file(lab):
    sides = differing_tables(lab, 5, 4, rows=200)
    sides[1].sql("delete from t3 where id % 3 = 0; delete from t1; insert into t1 select id, c0 - 7, c1 - 7, c2 - 7, "
                 "c3 - 7 from t0")
    flags = ["--key", "id", "--sums", "c0", "--group-by", "c1", "--quantiles", "0.5"]
    in_memory = lab.diff(*sides, *flags, "--csv", "memory.csv", "--spill-dir", "unused")
    spooled = lab.diff(*sides, *flags, "--csv", "spooled.csv", "--spill-dir", "spill", "--memory", "16KB")
    assert list(spooled.findings.items()) == list(in_memory.findings.items())
    assert [table["table"] for table in spooled.json["tables"]] == ["t0", "t2", "t3", "t4", "t1"]
    assert (lab.folder / "spooled.csv").read_bytes() == (lab.folder / "memory.csv").read_bytes()
    assert os.listdir(lab.folder / "spill") == [] and not (lab.folder / "unused").exists()
    assert spooled.out == json.dumps(spooled.json, indent=2, ensure_ascii=False) + "\n"


@pytest.mark.parametrize("fault", ["full", "not a folder"])
def test_results_that_cannot_be_spooled_stay_in_memory(lab, fault):
    sides = differing_tables(lab, 12, 10, rows=300)
    options = {}
    if fault == "full":
        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40000, 40000))
    else:
        (lab.folder / "spill").touch()
    outcome = lab.diff(*sides, "--key", "id", "--memory", "4MB", "--spill-dir", lab.folder / "spill", **options)
    assert outcome.code == 1 and outcome.findings == lab.diff(*sides, "--key", "id").findings
    assert outcome.err.count(f"cannot keep results in {lab.folder / 'spill'}") == 1, outcome


def test_a_full_spool_loses_no_verdict_or_alert(shop, lab):
    shop.create("t", rows=1000)
    shop.target.sql("update t set v = -v")
    (lab.folder / "spill").touch()
    shop.configure('{ name = "t"; level = "L3"; }', top=f'memory = "512KB"; spill_dir = "{lab.folder}/spill";')
    outcome = lab.run()
    assert "cannot keep results in" in outcome.err and len(outcome.table["differences"]) == 1000, outcome
    assert shop.checks() == [("t", DAY, "differ")] and shop.alerts() == [("t", DAY)]


def test_unique_and_references(lab):
    def commands(lab, rows):
        made = f"create table t as select seq id, seq % {rows - 5} a, seq + 7 b from {NUMBERS['sqlite'].format(rows)}"
        configure(lab, [lab.database("sqlite", made) for _ in range(2)], """rules = (
            { check = "unique"; column = "a"; }, { check = "references"; column = "b"; table = "t"; to = "id"; });""")
        lab.replace_in_config('"1MB"', '"8MB"')
        return [["run", *JSON]]
    added, folder = growth(lab, (150_000, 450_000), commands)
    assert added["run"] < SLACK_MB, added
    (table,) = json.loads((folder / "run").read_text())["tables"]
    assert [(rule["failing"], rule["origin"]) for rule in table["rules"]] == [(5, "source"), (7, "source")]
