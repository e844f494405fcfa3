"""What large tables need: slices, spilling, resuming, sampling, pushdown and gentleness."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from lab import DAY
from servers import wait_until

pytestmark = pytest.mark.threaded
NUMBERS = {"postgresql": "generate_series(1, {}) seq", "mysql": "seq_1_to_{}"}


def numbered(lab, engine, rows, columns="id int primary key, v int", values="seq, seq", then="select 1"):
    analyze = "analyze t" if engine == "postgresql" else "analyze table t"
    return lab.database(engine, f"create table t ({columns}); insert into t select {values} from "
                                f"{NUMBERS[engine].format(rows)}; {then}; {analyze}")


@pytest.mark.parametrize("engine", NUMBERS)
@pytest.mark.parametrize("key, value",
                         [("int", "seq"), ("bigint", "seq * 10000000007"), ("varchar(9)", "concat('k', seq)")])
def test_slices_are_cut_by_the_key_and_logged(lab, engine, key, value):
    columns = f"id {key} primary key, v int"
    source = numbered(lab, engine, 2000, columns, f"{value}, seq",
                      "select 1" if engine == "mysql" else "cluster t using t_pkey")
    target = numbered(lab, "postgresql", 2000, f"id {key}, v int", f"{value}, seq", "delete from t where v % 500 = 0")
    outcome = lab.diff(source, target, "--slice-rows", 400, "-v")
    assert outcome.counts == [4, 0, 0]
    slices = [line for line in outcome.err.splitlines()
              if "source" in line and " rows in " in line and "all rows" not in line]
    assert len(slices) >= 4 and all("id" in line for line in slices), outcome.err


def test_spilling_changes_nothing_and_leaves_nothing(lab):
    columns, values = "id int, v int", "seq % 3000, seq"
    sides = (numbered(lab, "mysql", 9000, columns, values),
             numbered(lab, "postgresql", 9000, columns, values, "update t set v = -v where v % 7 = 0"))
    flags = ["--key", "id", "--sums", "v", "--group-by", "v", "--quantiles", "0.5"]
    in_memory = lab.diff(*sides, *flags)
    spilled = lab.diff(*sides, *flags, "--memory", "16KB", "--spill-dir", lab.folder / "spill")
    assert in_memory.counts == [0, 0, 1285] and len(in_memory.table["differences"]) == 1000
    assert spilled.findings == in_memory.findings
    assert os.listdir(lab.folder / "spill") == [] and os.stat(lab.folder / "spill").st_mode & 0o777 == 0o700


@pytest.mark.parametrize("flags", [[], ["--recheck", "1s"]], ids=["sampled", "all judged"])
def test_one_key_throughout(lab, flags):
    source = numbered(lab, "postgresql", 60000, "id int, v int", "1, seq")
    target = numbered(lab, "postgresql", 30000, "id int, v int", "1, case when seq <= 500 then -seq else seq end")
    assert lab.diff(source, target, "--key", "id", "--memory", "256KB", *flags).counts == [30000, 0, 500]


def interrupted_half_way(lab):
    sides = numbered(lab, "mysql", 4000), numbered(lab, "postgresql", 4000,
                                                   then="update t set v = 0 where id % 900 = 0")
    table = '{ name = "t"; level = "L3"; sums = ["v"]; slice_rows = 500; }'
    lab.configure(*sides, table, source_settings="max_rows_per_second = 1500;")
    process = lab.start("run", "--date", DAY, "-v")
    finished = []
    while len(finished) < 4:
        line = process.stderr.readline()
        assert line
        finished += [line.partition("src.t, ")[2].partition(":")[0]] if "src.t, " in line else []
    process.kill()
    lab.finish(process)
    return sides, finished


def test_a_killed_run_goes_on_from_its_slices(lab):
    _, finished = interrupted_half_way(lab)
    resumed, afresh = lab.run("-v"), lab.run("-v")
    for label in finished:
        assert any(f"src.t, {label}:" in line and "kept from an earlier run" in line
                   for line in resumed.err.splitlines())
        assert not any(f"src.t, {label}:" in line and " rows in " in line for line in resumed.err.splitlines())
    assert (resumed.table["resumed"], afresh.table["resumed"]) == (True, False)
    assert resumed.findings == afresh.findings and afresh.counts == [0, 0, 4]


@pytest.mark.parametrize("change", ["schema", "config", "age", "damage"])
def test_slices_are_not_kept_past_a_change(lab, change):
    (source, _), _ = interrupted_half_way(lab)
    if change == "schema":
        source.sql("alter table t modify v bigint")
    if change == "config":
        lab.replace_in_config("sums =", "strict = true; sums =")
    for path in lab.folder.glob("**/slices-*/*"):
        if change == "age":
            os.utime(path, (0, 0))
        if change == "damage":
            path.write_bytes(path.read_bytes()[:-1])
    outcome = lab.run()
    assert (outcome.table["resumed"], outcome.counts) == (False, [0, 0, 4])


@pytest.mark.parametrize("key, value", [("int", "seq * 10"), ("varchar(9)", "concat('k', seq)"), (None, "seq")])
def test_five_samples_cover_every_row_once(lab, key, value):
    columns = f"id {key} primary key, v int" if key else "id int, v int"
    sides = (numbered(lab, "mysql", 2000, columns, f"{value}, seq"),
             numbered(lab, "postgresql", 2000, columns, f"{value}, seq", "delete from t where v % 100 = 0"))
    lab.configure(*sides, '{ name = "t"; level = "L3"; sample = 0.2; }')
    results = [lab.run("--no-alert").table for _ in range(5)]
    assert all(300 < result["rows"]["source"] < 500 and result["rows"]["extra"] == 0 for result in results), results
    assert [sum(result["rows"][count] for result in results) for count in ("source", "missing")] == [2000, 20]
    assert results[0]["coverage"]["sampled"] == 0.2 and "1 in 5 keys" in " ".join(results[0]["notes"])


def test_a_sample_that_differs_makes_the_next_check_whole(lab):
    sides = numbered(lab, "mysql", 2000), numbered(lab, "postgresql", 2000)
    sides[1].sql("delete from t where id % 100 = 0")
    lab.configure(*sides, '{ name = "t"; level = "L3"; sample = 0.2; }')
    sampled, whole = lab.run().table, lab.run().table
    assert 0 < sampled["rows"]["missing"] < 20
    assert (whole["rows"]["source"], whole["rows"]["missing"]) == (2000, 20)


def test_an_empty_sample_is_not_a_match(lab):
    sides = numbered(lab, "mysql", 1, values="7, 1"), numbered(lab, "mysql", 1, values="7, 2")
    assert lab.diff(*sides, "--sample", "0.01").counts == [0, 0, 1]


@pytest.mark.parametrize("mode, changed", [("full", 3), ("sample", 2), ("skip", 0)])
def test_large_columns(lab, mode, changed):
    source = lab.database("mysql", """create table t (id int primary key, body longtext);
        insert into t select seq, repeat('é', 2000) from seq_1_to_4; insert into t values (5, '')""")
    target = lab.database("postgresql", """create table t (id int, body text); insert into t values
        (1, repeat('é', 2000)), (2, repeat('é', 1999)), (3, 'x' || repeat('é', 1999)), (4, repeat('é', 1999) || 'x'),
        (5, null)""")
    outcome = lab.diff(source, target, "--large-columns", mode)
    assert outcome.counts == [0, 0, changed]
    assert any("large columns" in note for note in outcome.table["notes"]) == (mode != "full")


@pytest.mark.parametrize("hash_name, target_engine, method", [
    ("md5", "postgresql", "pushdown"), ("sha256", "postgresql", "pushdown"), ("crc32", "mysql", "pushdown"),
    ("crc32", "postgresql", "stream")])
def test_pushdown_streams_only_what_differs(lab, hash_name, target_engine, method):
    columns, values = "id varchar(9) primary key, v int, shop int", "concat('k', seq), seq, seq % 3"
    sides = (numbered(lab, "mysql", 20000, columns, values),
             numbered(lab, target_engine, 20000, columns, values, "update t set v = 0 where v = 77"))
    flags = ["--sums", "v", "--group-by", "shop", "-v"]
    pushed = lab.diff(*sides, "--method", "pushdown", "--hash", hash_name, *flags)
    assert pushed.table["method"] == method and pushed.findings == lab.diff(*sides, *flags).findings
    assert ("all rows: 20,000" in pushed.err) == ("not pushed down" in " ".join(pushed.table["notes"])) == (
        method == "stream")


@pytest.mark.parametrize("fault, method, distinct", [("insert into t values ('7.0', 7)", "stream", 3000),
                                                     ("delete from t where id = '7'", "pushdown", 2999)])
def test_pushdown_sees_a_key_repeated_in_another_spelling(lab, fault, method, distinct):
    sides = numbered(lab, "mysql", 3000), numbered(lab, "postgresql", 3000, "id varchar(9), v int", "seq, seq", fault)
    pushed = lab.diff(*sides, "--method", "pushdown")
    assert (pushed.table["method"], pushed.metric("distinct_keys")) == (method, ["3000", str(distinct)])
    assert pushed.findings == lab.diff(*sides).findings


def test_pushdown_moves_zoneless_times_between_zones(lab):
    source = numbered(lab, "mysql", 3000, "id int primary key, at datetime", "seq, '2026-12-24 08:00:00'")
    target = numbered(lab, "postgresql", 3000, "id int, at timestamptz", "seq, '2026-12-24 00:00:00Z'")
    cleared = lab.diff(source, target, "--method", "pushdown", "--timezone", "Asia/Shanghai", "-v")
    assert (cleared.counts, cleared.table["method"], "all rows" in cleared.err) == ([0, 0, 0], "pushdown", False)
    assert lab.diff(source, target, "--method", "pushdown").counts == [0, 0, 3000]


@pytest.mark.parametrize("engine, lock, waiting", [
    ("postgresql", "begin; lock gate", "select 1 from pg_locks where not granted"),
    ("mysql", "lock tables gate write",
     "select 1 from information_schema.processlist where state like 'Waiting for t%'")])
def test_reading_pauses_while_the_source_is_busy(lab, engine, lock, waiting):
    source, target = numbered(lab, engine, 10, then="create table gate (id int)"), numbered(lab, engine, 10)
    flags = ["t", "--source-max-active-queries", 2, "--source-max-pause", "1s", "--jobs", 1]
    with ThreadPoolExecutor(3) as pool, closing(source.connect()) as holder:
        holder.cursor().execute(lock)
        for _ in range(3):
            pool.submit(source.sql, "select * from gate")
        wait_until(lambda: len(source.sql(waiting)) == 3, "the source to be busy")
        assert "stayed over max_active_queries" in lab.diff(source, target, *flags).table["error"]
    assert lab.diff(source, target, *flags).code == 0


def test_one_session_is_enough(lab):
    database = numbered(lab, "postgresql", 3000, then="create table u as select * from t where id > 1; analyze u")
    database.sql("create role lone login connection limit 1; grant select on t, u to lone")
    url = database.url.replace("//postgres@", "//lone@")
    lab.configure(url, url, '{ name = "t"; target = "src"; target_table = "u"; level = "L3"; slice_rows = 300; }',
                  source_settings="max_connections = 1;")
    assert lab.run().counts == [1, 0, 0]
