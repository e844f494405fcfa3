"""What reaches odsrecon from a large table on Trino. The figures are printed for docs/performance.md."""

import subprocess
import time

import pytest

from counting_relay import CountingRelay
from lab import PROGRAM, Outcome

pytestmark = pytest.mark.usefixtures("running_clusters")

ROWS = 5_000_000
PLANTED = range(250_000, ROWS, 500_000)


def load(servers):
    source, target = servers["postgresql"].database(), servers["trino"].database()
    source.sql(f"""
        create unlogged table t as
        select i::bigint id, (i % 9973)::int account, (i % 100000 * 0.01)::decimal(18,2) amount, md5(i::text) memo,
               timestamp '2026-12-24' + i * interval '17 ms' as at
        from generate_series(1, {ROWS}) i""")
    target.sql(f"""
        create table t with (format = 'PARQUET', partitioned_by = array['dt']) as
        select i id, cast(i % 9973 as int) account,
               cast((i % 100000 + if(i % 500000 = 250000, 1, 0)) * 0.01 as decimal(18,2)) amount,
               lower(to_hex(md5(to_utf8(cast(i as varchar))))) memo,
               date_add('millisecond', i * 17, timestamp '2026-12-24 00:00:00.000000000') at, '2026-12-24' dt
        from (select a * 1000 + b i
              from unnest(sequence(0, {ROWS // 1000 - 1})) x (a), unnest(sequence(1, 1000)) y (b))""")
    return source, target


@pytest.mark.parametrize("method, most_memory", [("auto", 256e6), ("pushdown", 100e6)])
def test_five_million_rows_stay_in_the_cluster(lab, once, method, most_memory):
    source, target = once(load)
    stored = sum(path.stat().st_size for path in target.server.files(target.name).glob("t/dt=*/[!.]*"))
    peak_file = lab.folder / "peak"
    with CountingRelay(source) as from_source, CountingRelay(target) as from_trino:
        lab.configure(from_source, from_trino,
                      '{ name = "t"; level = "L3"; key = ["id"]; partition = { target = "dt"; }; }',
                      defaults=f'method = "{method}";')
        started = time.monotonic()
        done = subprocess.run(["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak_file}", PROGRAM, "run",
                               "--date", "2026-12-24", "--format", "json"], env=lab.env, capture_output=True, text=True)
        seconds = time.monotonic() - started
    outcome, peak = Outcome(done.returncode, done.stdout, done.stderr), int(peak_file.read_text()) * 1024
    print(f"{method}: {ROWS} rows, {stored} bytes of Parquet: {from_trino.received} bytes from Trino "
          f"({from_trino.received / stored:.2%}), {from_source.received} from PostgreSQL, "
          f"peak memory {peak / 1e6:.0f} MB, {seconds:.0f} s")
    assert outcome.counts == [0, 0, len(PLANTED)] and outcome.metric("rows") == [str(ROWS)] * 2
    assert sorted(int(row["key"]["id"]) for row in outcome.table["differences"]) == list(PLANTED)
    assert from_trino.received < stored / 100
    assert peak < most_memory
