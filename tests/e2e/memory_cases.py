"""Databases in which everything differs, and the peak memory of a command. For the tests and the benchmark."""

import subprocess
import sys
import time
from typing import NamedTuple

from lab import PROGRAM, SANITIZERS
from shop import NIGHT

# Each is a table of seq from 1 to the number.
NUMBERS = {"postgresql": "generate_series(1, {}) seq", "mysql": "seq_1_to_{}",
           "sqlite": "(with recursive n(seq) as (select 1 union all select seq + 1 from n where seq < {}) "
                     "select seq from n)"}
TEXT_OF_LENGTH = {"postgresql": "repeat('x', {})", "mysql": "repeat('x', {})",
                  "sqlite": "replace(hex(zeroblob({} / 2)), '0', 'x')"}

# A child's peak memory starts from its parent's, so a small parent stands between.
PARENT = """import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
open("peak", "w").write(str(usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))"""

# AddressSanitizer would keep freed memory, and a stack trace for each allocation.
LEAN_SANITIZER = {"ASAN_OPTIONS": f"{SANITIZERS['ASAN_OPTIONS']}:quarantine_size_mb=0:malloc_context_size=2"}


class Peak(NamedTuple):
    code: int
    megabytes: float
    seconds: float


def peak_of(lab, *arguments):
    """Runs a command on the night after DAY. Its standard output goes to the file `out` in the lab's folder."""
    started = time.monotonic()
    with open(lab.folder / "out", "wb") as out:
        done = subprocess.run([sys.executable, "-S", "-c", PARENT, PROGRAM, *map(str, arguments)], cwd=lab.folder,
                              env={**lab.env, **LEAN_SANITIZER, "ODSRECON_NOW": NIGHT}, stdout=out,
                              stderr=subprocess.PIPE)
    assert done.returncode in (0, 1) and not done.stderr, (done, (lab.folder / "out").read_text()[:4000])
    return Peak(done.returncode, int((lab.folder / "peak").read_text()) / 1024, time.monotonic() - started)


def differing_tables(lab, tables, columns, rows=1000, engine="sqlite"):
    """A source and a target with the tables t0, t1 and so on, in which every value of c0, c1 and so on differs."""
    def side(shift):
        values = ", ".join(f"seq * {column + 1} + {shift} as c{column}" for column in range(columns))
        copies = "".join(f"create table t{table} as select * from t0;" for table in range(1, tables))
        return lab.database(engine, f"create table t0 as select seq as id, {values} "
                                    f"from {NUMBERS[engine].format(rows)}; {copies}")
    return side(0), side(7)


def differing_days(lab, first, days, rows=1000):
    """As differing_tables(), of one table with three such columns, and that many rows for each day in dt."""
    def side(shift):
        return lab.database("sqlite", f"""
            create table t0 as select seq as id, date('{first}', (seq % {days}) || ' days') as dt, seq + {shift} as c0,
                seq + {shift} as c1, seq + {shift} as c2 from {NUMBERS["sqlite"].format(days * rows)};
            create index by_day on t0 (dt)""")
    return side(0), side(7)


def large_values(lab, engine, megabytes, rows=1):
    """A source and a target with a table t0, each of whose rows has a text that differs in its last character."""
    def side(last):
        text = TEXT_OF_LENGTH[engine].format(megabytes << 20)
        value = f"concat({text}, '{last}')" if engine == "mysql" else f"{text} || '{last}'"
        kind = "longtext" if engine == "mysql" else "text"
        return lab.database(engine, f"create table t0 (id int primary key, body {kind}); "
                                    f"insert into t0 select seq, {value} from {NUMBERS[engine].format(rows)}")
    return side("a"), side("b")
