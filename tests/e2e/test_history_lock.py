"""A host that writes or deletes a check's lines in a PostgreSQL history keeps no other host waiting."""

import pytest

from lab import DAY
from servers import PgBouncer, wait_until
from shop import Shop, at, signal


class Pause:
    """Stops whoever inserts or deletes a difference of the table `slow`, until it is released."""

    def __init__(self, history, operation):
        self.history, self.connection = history, history.connect()
        line = "new" if operation == "insert" else "old"
        history.sql(f"""create function pause() returns trigger language plpgsql as $$ begin
                            perform pg_advisory_xact_lock(1) from checks
                            where id = {line}.check_id and table_id = 'slow';
                            return {line}; end $$;
                        create trigger pause before {operation} on differences
                        for each row execute procedure pause()""")
        self.connection.cursor().execute("select pg_advisory_lock(1)")

    def wait_for_writer(self):
        wait_until(lambda: self.history.sql("select 1 from pg_stat_activity where wait_event = 'advisory' "
                                            "and datname = current_database()"), "the lines")

    def release(self):
        self.connection.close()


@pytest.fixture(params=["direct", "pooled"])
def hosts(request, lab, receivers, servers):
    shop = Shop(lab, receivers.http("webhook"), "postgresql")
    if request.param == "pooled":
        pooler = PgBouncer(servers.folder, servers["postgresql"], size=5)
        request.addfinalizer(pooler.stop)
        lab.history = pooler.before(shop.history).url
    shop.create("slow", "quick")
    shop.target.sql("delete from slow where id = 1; delete from quick where id = 1")
    shop.configure('{ name = "slow"; }, { name = "quick"; }')
    assert lab.call("history").code == 0
    return shop


def start_paused(shop):
    pause = Pause(shop.history, "insert")
    process = shop.lab.start("run", "--date", DAY, "--tables", "slow", "--format", "json")
    pause.wait_for_writer()
    return pause, process


@pytest.mark.parametrize("killed", [False, True])
def test_another_host_records_meanwhile_and_sees_no_part_of_the_result(hosts, lab, killed):
    pause, process = start_paused(hosts)
    assert lab.run("--tables", "quick", env={"ODSRECON_HOST": "other"}).code == 1
    assert (hosts.checks("table_id"), hosts.alerts()) == ([("quick",)], [("quick", DAY)])
    assert hosts.history.sql("select count(distinct check_id) from metrics") == [(1,)]
    assert hosts.gate("slow").code == 75

    if killed:
        process.kill()
    pause.release()
    lab.finish(process)
    if killed:
        assert hosts.checks("table_id") == [("quick",)]
        wait_until(lambda: lab.run("--tables", "slow").code == 1, "the killed run's lease to end")
    assert sorted(hosts.checks("table_id")) == [("quick",), ("slow",)] and hosts.gate("slow").code == 1
    assert hosts.alerts() == [("quick", DAY), ("slow", DAY)]


def test_a_connection_that_is_cut_among_the_lines_leaves_nothing(hosts, lab):
    pause, process = start_paused(hosts)
    hosts.history.sql("select pg_terminate_backend(pid, 60000) from pg_stat_activity where wait_event = 'advisory' "
                      "and datname = current_database()")
    outcome = lab.finish(process)
    pause.release()
    assert (outcome.code, hosts.checks(), hosts.alerts()) == (2, [], []) and "history: " in outcome.err


def test_an_acceptance_that_comes_meanwhile_covers_the_check(hosts, lab):
    assert lab.run("--tables", "slow").code == 1
    pause, process = start_paused(hosts)
    assert lab.call("accept", "slow", "--date", DAY, "--reason", "known").code == 0
    pause.release()
    assert lab.finish(process).code == 1
    assert len(hosts.checks()) == 2 and hosts.gate("slow").code == 0


def test_a_sync_that_begins_meanwhile_discards_the_check(hosts, lab, redis):
    hosts.configure('{ name = "slow"; }', redis=redis)
    signal(redis, "slow")
    pause, process = start_paused(hosts)
    signal(redis, "slow", "running")
    assert hosts.gate("slow").code == 75  # which stores the signal
    pause.release()
    assert lab.finish(process).table["status"] == "waiting"
    assert hosts.checks() == hosts.alerts() == hosts.history.sql("select * from differences") == []
    assert hosts.history.sql("select reason from discarded_checks") == [("another sync began during the check",)]


def test_another_host_records_while_row_values_are_pruned(hosts, lab):
    hosts.configure('{ name = "slow"; }, { name = "quick"; }', top='retention = { row_values = "1d"; };')
    assert lab.run("--tables", "slow", **at("2026-12-25T01:00:00Z")).code == 1
    pause, later = Pause(hosts.history, "delete"), at("2026-12-28T01:00:00Z")
    process = lab.start("run", "--date", DAY, "--tables", "quick", **later)
    pause.wait_for_writer()
    assert lab.run("--tables", "quick", **later).code == 1
    pause.release()
    assert lab.finish(process).err == ""
    assert hosts.checks("table_id, values_pruned") == [("slow", 1), ("quick", 0), ("quick", 0)]
