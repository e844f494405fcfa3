"""Servers that stop, hang, restart or cannot be trusted: each wait ends, and no verdict is wrong."""

import os
import shutil
import signal as signals
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from lab import DAY
from receivers import Certificate
from servers import MariaDB, PostgreSQL, wait_until
from shop import Blocker, signal, verdict

ENGINES = ["postgresql", "mysql"]
IMPATIENT = 'connect_timeout = "1s"; query_timeout = "3s";'
TABLE = "create table t (id int primary key); insert into t values (1), (2)"
SLEEPERS = {"postgresql": "select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = '{}'",
            "mysql": "select 1 from information_schema.processlist where state = 'User sleep' and db = '{}'"}


@contextmanager
def stopped(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


@contextmanager
def hung(server):
    """It keeps its sockets, and answers on none."""
    family = [server.process.pid]
    os.kill(family[0], signals.SIGSTOP)
    try:
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == family[0]:
                    family.append(int(stat.parent.name))
                    os.kill(family[-1], signals.SIGSTOP)
        yield
    finally:
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signals.SIGCONT)


@contextmanager
def restarted(server):
    server.stop()
    server.start()
    yield


class SlowSource:
    """A source whose read sleeps for as long as the table nap says, and a target that lacks one of its two rows."""

    def __init__(self, lab, engine, settings=""):
        self.lab = lab
        self.database = lab.database(engine, f"{TABLE}; create table nap (s int); insert into nap values (600)")
        sleep = "pg_sleep((select s from nap)) is not null" if engine == "postgresql" else \
            "sleep((select s from nap)) = 0"
        lab.configure(self.database, lab.database("sqlite", f"{TABLE}; delete from t where id = 2"),
                      f'{{ name = "t"; source_where = "id = 2 or {sleep}"; }}', source_settings=settings)

    def sleepers(self):
        return self.database.sql(SLEEPERS[self.database.engine].format(self.database.name))

    def start_run(self):
        process = self.lab.start("run", "--date", DAY, "--format", "json")
        wait_until(lambda: self.sleepers() or process.poll() is not None, "the read")
        return process


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("fault", [stopped, hung])
def test_a_source_that_fails_in_mid_read_is_an_error_and_the_next_run_is_right(lab, engine, fault):
    source = SlowSource(lab, engine, IMPATIENT)
    process = source.start_run()
    with fault(source.database.server):
        outcome = lab.finish(process)
        assert (outcome.code, outcome.table["status"]) == (2, "error"), outcome
        assert "connection 'src'" in lab.run().table["error"]
    lab.config_path.write_text(lab.config_path.read_text().replace(IMPATIENT, "").replace("select s from nap", "0"))
    assert lab.run().counts == [1, 0, 0]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_source_that_restarts_in_mid_read_is_read_again(lab, engine):
    source = SlowSource(lab, engine)
    process = source.start_run()
    os.kill(process.pid, signals.SIGSTOP)  # so that the restart is over before it tries again, however slow that is
    try:
        with restarted(source.database.server):
            source.database.sql("update nap set s = 0")
    finally:
        os.kill(process.pid, signals.SIGCONT)
    outcome = lab.finish(process)
    assert (outcome.code, outcome.counts, outcome.table["rows"]["source"]) == (1, [1, 0, 0], 2), outcome


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("cause", ["query_timeout", "interrupted"])
def test_a_timeout_or_sigterm_cancels_the_query_at_the_server(lab, engine, cause):
    source = SlowSource(lab, engine, 'query_timeout = "3s";' if cause == "query_timeout" else "")
    kills = "show global status like 'Com_kill'"
    before = engine == "mysql" and source.database.sql(kills)
    process = source.start_run()
    if cause == "interrupted":
        process.terminate()
    outcome = lab.finish(process)
    assert outcome.code == 2 and cause in outcome.out + outcome.err, outcome
    wait_until(lambda: not source.sleepers(), "the server to end the query")
    # MariaDB's SLEEP notices a closed socket by itself, as a real query does not.
    assert engine != "mysql" or source.database.sql(kills) != before


def hold_a_bad_check(shop, **settings):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; }', **settings)
    blocker = Blocker(shop.source, "t")
    process = shop.lab.start("run", "--date", DAY, "--format", "json")
    wait_until(blocker.has_a_reader_waiting, "the check")
    return blocker, process


@pytest.mark.parametrize("fault", [stopped, hung, restarted])
def test_a_check_whose_signal_cannot_be_read_again_gives_no_verdict(pg_shop, lab, redis, fault):
    signal(redis, "t")
    blocker, process = hold_a_bad_check(pg_shop, top=f'signals = {{ url = "{redis.url}"; timeout = "2s"; }};')
    with fault(redis):
        blocker.release()
        outcome = lab.finish(process)
    if fault is restarted:
        assert outcome.code == 75 and "its signal left Redis" in outcome.table["notes"][0], outcome
    else:
        assert outcome.code == 2 and "cannot reach Redis" in outcome.table["error"], outcome
        assert pg_shop.alerts() == [("t", DAY)]
    assert (verdict(redis, "t") or {}).get("status") != "match" and pg_shop.gate("t").code != 0
    signal(redis, "t")
    assert lab.run().counts == [1, 0, 0]


@pytest.fixture(scope="module")
def certificates(servers):
    """The servers' own, and a stranger's."""
    own, stranger = Certificate(servers.folder), Certificate(servers.folder, "DNS:other.example.org")
    if os.geteuid() == 0:
        shutil.chown(own.key, "postgres")
    return own, stranger


@pytest.fixture(scope="module")
def own_postgresql(servers, certificates):
    own, _ = certificates
    server = PostgreSQL(servers.folder, ["ssl=on", f"ssl_cert_file={own.path}", f"ssl_key_file={own.key}"])
    yield server
    server.stop()


@pytest.fixture(scope="module")
def own_mysql(servers, certificates):
    own, _ = certificates
    server = MariaDB(servers.folder, [f"ssl-cert={own.path}", f"ssl-key={own.key}"])
    yield server
    server.stop()


@pytest.mark.parametrize("fault", [stopped, hung, restarted])
def test_a_history_that_fails_in_mid_check_is_an_error_or_holds_the_verdict(pg_shop, lab, own_postgresql, fault):
    pg_shop.history = own_postgresql.database()
    lab.history = pg_shop.history.url
    blocker, process = hold_a_bad_check(pg_shop)
    with fault(own_postgresql):
        blocker.release()
        if fault is hung:
            process.terminate()  # rather than wait out its minute
        outcome = lab.finish(process)
    if fault is not restarted:
        assert outcome.code == 2 and pg_shop.checks() == [], outcome
        assert fault is hung or "history" in outcome.out + outcome.err
        outcome = lab.run()
    assert (outcome.code, pg_shop.checks(), pg_shop.alerts()) == (1, [("t", DAY, "differ")], [("t", DAY)]), outcome


@pytest.mark.parametrize("engine", ENGINES)
def test_a_certificate_must_be_trusted_and_name_the_host(lab, request, certificates, engine):
    own, stranger = certificates
    database, plain = request.getfixturevalue(f"own_{engine}").database(), lab.database(engine, TABLE)
    database.sql(TABLE)
    assert lab.diff(database, plain, "--source-ca-file", own.path).counts == [0, 0, 0]
    for url, *flags in ([database.url + "?sslmode=require"], [database.url, "--source-ca-file", stranger.path],
                        [database.url.replace("127.0.0.1", "localhost"), "--source-ca-file", own.path],
                        [plain.url, "--source-ca-file", own.path], [plain.url + "?sslmode=require"]):
        outcome = lab.diff(url, plain, "t", *flags)
        assert outcome.code == 2 and "check sslmode" in outcome.table["error"], (url, flags, outcome)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("method", ["stream", "pushdown"])
def test_an_account_with_select_alone_is_enough(lab, engine, method):
    urls = []
    for change in ("", "; delete from t where id = 1"):
        database = lab.database(engine, TABLE + change)
        name = database.name
        database.sql(f"create user {name}; grant select on t to {name}; revoke temp on database {name} from public"
                     if engine == "postgresql" else
                     f"create user {name}@'127.0.0.1'; grant select on t to {name}@'127.0.0.1'")
        urls.append(database.url.replace("postgres@", f"{name}@").replace("root@", f"{name}@"))
    lab.configure(*urls, f'{{ name = "t"; level = "L3"; method = "{method}"; slice_rows = 1000; }}')
    assert lab.call("validate").code == 0 and lab.call("init", *urls).code == 0
    assert lab.run().counts == [1, 0, 0]
    assert "INSERT" in lab.call("repair", "t", "--date", DAY).out


@pytest.mark.parametrize("engine", ENGINES)
def test_even_a_filter_cannot_write(lab, engine):
    database = lab.database(engine, f"{TABLE}; create sequence s")
    where = "nextval('s') > 0" if engine == "postgresql" else "nextval(s) > 0"
    outcome = lab.diff(database, database, "t", "--source-where", where)
    assert outcome.code == 2 and "read only" in outcome.table["error"].lower().replace("-", " "), outcome
