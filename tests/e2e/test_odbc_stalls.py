"""Timeouts and SIGTERM hold whatever an ODBC driver does. A program that hangs fails at Lab.finish()."""

import glob
import subprocess

import pytest

from lab import DAY, ROOT, Lab
from servers import wait_until
from shop import Blocker
from test_faults_servers import hung
from test_odbc import SERVERS, start_slow_read

pytestmark = pytest.mark.threaded

TABLE = "create table t (id int primary key); insert into t values (1), (2)"
STALLING = """{ name = "t"; level = "L3"; source_where = "'stall here' <> ''"; }"""
IMPATIENT = 'connect_timeout = "2s"; query_timeout = "2s";'


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    """It has the SQLite driver's name, and so its quirks."""
    path = tmp_path_factory.mktemp("driver") / "libsqlite3odbc-stalling.so"
    (real,) = glob.glob("/usr/lib/*/odbc/libsqlite3odbc.so")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", path, ROOT / "tests/odbc/stalling_driver.c",
                    "-Wl,--no-as-needed", real, f"-Wl,-rpath,{real.rpartition('/')[0]}"], check=True)
    return path


def start_all(lab, driver, stalls, settings=""):
    """A run for each stall, all at once, since they only wait."""
    started = {}
    for functions in stalls:
        own = Lab(lab.servers, lab.folder / functions.replace(" ", "-"))
        own.folder.mkdir()
        source = own.database("sqlite", TABLE)
        own.configure(f"odbc:Driver={driver};Database={source.name}", source, STALLING, source_settings=settings)
        started[functions] = own, own.start("run", "--date", DAY, "--format", "json", env={"STALL_IN": functions})
    return started


def test_timeouts_hold_wherever_the_driver_blocks(lab, driver):
    errors = {"SQLDriverConnect": "connect_timeout", "SQLExecDirect": "query_timeout", "SQLGetData": "query_timeout",
              "SQLFetch SQLCancel": "query_timeout", "SQLFetch SQLDisconnect unload": "query_timeout",
              "SQLDisconnect": None, "unload": None}
    for functions, (own, process) in start_all(lab, driver, errors, IMPATIENT).items():
        outcome = own.finish(process)
        assert (own.folder / functions.split()[0]).exists()
        if errors[functions]:
            assert errors[functions] in outcome.failure, functions
        else:
            assert (outcome.code, outcome.metric("rows")) == (0, ["2", "2"]), functions


def test_sigterm_holds_wherever_the_driver_blocks(lab, driver):
    started = start_all(lab, driver, ["SQLDriverConnect", "SQLExecDirect SQLCancel", "SQLFetch", "SQLGetData"],
                        'connect_timeout = "1h";')
    for functions, (own, process) in started.items():
        wait_until((own.folder / functions.split()[0]).exists, functions)
        process.terminate()
    for own, process in started.values():
        outcome = own.finish(process)
        assert outcome.code == 2 and "interrupted" in outcome.out + outcome.err, outcome


def test_a_driver_that_wakes_after_its_check_has_gone_touches_nothing_and_disconnects(lab, driver):
    source, other = lab.database("sqlite", TABLE), lab.database("postgresql", TABLE)
    lab.configure(f"odbc:Driver={driver};Database={source.name}", other.url,
                  STALLING.replace("}", 'target = "own"; }') + ', { id = "next"; name = "t"; source = "dst"; }',
                  top="jobs = 1;", source_settings=IMPATIENT)
    lab.replace_in_config("  dst =", f'  own = {{ url = "{source.url}"; }};\n  dst =')
    blocker = Blocker(other, "t")
    process = lab.start("run", "--date", DAY, "--format", "json", env={"STALL_IN": "SQLFetch SQLCancel"})
    wait_until(blocker.has_a_reader_waiting, "the next check")
    assert not (lab.folder / "SQLDisconnect").exists()
    (lab.folder / "go").touch()
    wait_until((lab.folder / "SQLDisconnect").exists, "the abandoned session to close")
    blocker.release()
    assert {table["table"]: table["status"] for table in lab.finish(process).json["tables"]} == {
        "t": "error", "next": "match"}


@pytest.mark.parametrize("engine", SERVERS)
def test_sigterm_ends_a_read_from_a_server_that_has_gone_silent(lab, engine):
    source, process = start_slow_read(lab, engine, "odbc")
    with hung(source.server):
        process.terminate()
        outcome = lab.finish(process)
    assert outcome.code == 2 and "interrupted" in outcome.out + outcome.err, outcome
