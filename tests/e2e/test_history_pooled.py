"""A PostgreSQL history behind PgBouncer in transaction mode."""

import pytest

from lab import DAY
from servers import PgBouncer, wait_until
from shop import NIGHT, Blocker, Shop, at

LEASES = "select count(*) from pg_locks where locktype = 'advisory' and database = " \
         "(select oid from pg_database where datname = current_database())"


@pytest.fixture
def pooler(servers):
    started = PgBouncer(servers.folder, servers["postgresql"], size=5)
    yield started
    started.stop()


@pytest.fixture
def pooled(lab, receivers, pooler):
    shop = Shop(lab, receivers.http("webhook"), "postgresql", engine="postgresql")
    lab.history = pooler.before(shop.history).url
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; }')
    return shop


def start_blocked_run(shop):
    blocker = Blocker(shop.source, "t")
    process = shop.lab.start("run", "--date", DAY)
    wait_until(blocker.has_a_reader_waiting, "the check")
    return blocker, process


def test_nothing_is_left_on_the_pools_sessions(pooled, lab, pooler):
    before = pooler.on_every_session(pooled.history, pooler.SESSION_STATE)
    checked = lab.run().table
    (stored,) = lab.call("history", "--format", "json").json["checks"]
    assert stored == {**stored, **checked} and pooled.alerts() == [("t", DAY)]
    assert (pooled.gate("t").code, lab.call("validate").code) == (1, 0)
    assert pooler.on_every_session(pooled.history, pooler.SESSION_STATE) == before
    assert pooled.history.sql(LEASES) == [(0,)]


def test_a_lease_excludes_others_and_ends_with_its_process(pooled, lab):
    blocker, process = start_blocked_run(pooled)
    for _ in range(5):
        assert lab.run().table["notes"] == ["another run holds the partition"]
    process.kill()
    lab.finish(process)
    blocker.release()
    wait_until(lambda: pooled.history.sql(LEASES) == [(0,)], "the leases to end")
    assert lab.run().counts == [1, 0, 0]


@pytest.mark.parametrize("taken_over", [False, True])
def test_a_lost_lease_is_taken_again_before_anything_is_written(pooled, lab, taken_over):
    blocker, process = start_blocked_run(pooled)
    ((holder, *locks),) = pooled.history.sql(
        "select pid, string_agg(format('pg_advisory_lock(%s)', classid::bigint << 32 | objid::bigint), ', ') "
        + LEASES.removeprefix("select count(*)") + " group by pid")
    pooled.history.sql(f"select pg_terminate_backend({holder}, 60000)")
    rival = pooled.history.connect()
    if taken_over:
        rival.cursor().execute(f"select {locks[0]}")
    blocker.release()
    outcome = lab.finish(process)
    rival.close()
    assert (outcome.code, len(pooled.checks())) == ((2, 0) if taken_over else (1, 1)), outcome


def test_a_waiver_closes_an_incident_and_its_withdrawal_opens_it_again(pooled, lab):
    assert lab.run(**at(NIGHT)).code == 1
    for span, code in (("1d", 0), ("0", 1)):
        assert lab.call("waive", "t", "--key", "id=1", "--reason", "erased", "--for", span, **at(NIGHT)).code == 0
        pooled.tick()
        assert (pooled.gate("t").code, len(pooled.history.sql("select * from open_incidents"))) == (code, code)
