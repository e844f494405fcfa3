"""Signals in Redis, and the gate."""

import json

import pytest

from lab import DAY
from receivers import channels
from servers import Redis, free_port, wait_until
from shop import Blocker, signal, verdict

KEY = f"odsrecon:sync:t:{DAY}"


def test_from_signal_to_alert_and_back(lab, redis, receivers):
    columns = "id int primary key, amount decimal(10,2), created_at timestamp(0)"
    rows = f"(1, 10.5, '{DAY} 08:00:00'), (2, 20, '{DAY} 09:00:00'), (3, 30, '{DAY} 10:00:00')"
    source = lab.database("mysql", f"create table orders ({columns.replace('timestamp', 'datetime')});"
                                   f"insert into orders values {rows}, (4, 1, '2026-12-25 00:10:00')")
    target = lab.database("postgresql", f"create table orders ({columns}, dt date default '{DAY}');"
                                        f"insert into orders values {rows};"
                                        "delete from orders where id = 3; update orders set amount = 10 where id = 1")
    hook, mailbox = receivers.http("webhook"), receivers.smtp()  # the webhook refuses a bad signature
    lab.configure(source, target, '{ name = "orders"; level = "L3"; sums = ["amount"]; '
                                  'partition = { source = "created_at"; target = "dt"; }; }',
                  top=f'signals = {{ url = "{redis.url}"; }};'
                      + channels(hook.channel("oncall", 'severity = "critical";'), mailbox.channel("mail")))
    waiting = lab.run()
    assert (waiting.code, waiting.table["status"], waiting.table["rows"]["source"]) == (75, "waiting", None)

    signal(redis, "orders")
    damaged = lab.run()
    assert (damaged.code, damaged.counts) == (1, [1, 0, 1])
    (recorded,) = lab.call("history", "orders", "--format", "json").json["checks"]
    assert {"name": "sum:amount", "source": "60.5", "target": "30"}.items() <= next(
        metric for metric in recorded["metrics"] if metric["name"] == "sum:amount").items()
    assert [table["severity"] for table in hook.tables()] == ["critical"]
    assert len(mailbox.texts) == 1 and "orders" in mailbox.texts[0]
    assert verdict(redis, "orders")["severity"] == "critical"

    target.sql(lab.call("repair", "orders", "--date", DAY).out)
    assert lab.run().code == 0
    assert len(hook.tables("odsrecon.resolved")) == 1 and verdict(redis, "orders")["status"] == "match"


@pytest.fixture
def signalled(shop, redis):
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    return shop


def test_a_running_or_failed_sync_is_not_compared(signalled, lab, redis):
    signalled.target.sql("delete from t")
    signal(redis, "t", "running")
    assert lab.run().code == 75 and signalled.alerts() == []
    signal(redis, "t", "failed")
    assert [lab.run().code, lab.run().code] == [75, 75]
    assert signalled.checks("kind") == [("failed_sync",)] and len(signalled.alerts()) == 1
    assert lab.run("--force").code == 1


@pytest.mark.parametrize("value", ["SUCCESS\r\n", '{"status": "success", "rows": "3", "as_of": 1798158600}',
                                   '{"status": "success", "as_of": "2026-12-25 08:30:00+08:00", "rows": null}'])
def test_spellings_of_success(signalled, lab, redis, value):
    signal(redis, "t", value)
    assert lab.run().code == 0
    assert "as_of" not in value or json.loads(redis.cli("get", KEY))["as_of"] == "2026-12-25T00:30:00.000000Z"


@pytest.mark.parametrize("value, words", [
    ("done", "must be success"), ('{"status": "success"', "not valid JSON"), ('{"rows": 3}', "must be success"),
    ('{"status": "success", "rows": -1}', "not a count"), ('{"status": "success", "as_of": "noon"}', "not a time"),
    ('{"a":' * 800, "not valid JSON"), ("success" + " " * 100000, "limit of 4096 bytes"),
], ids=lambda value: value[:20])
def test_a_signal_that_is_not_valid_is_an_error_told_once(signalled, lab, redis, value, words):
    signal(redis, "t", value)
    outcome = lab.run()
    assert outcome.code == 2 and KEY in outcome.table["error"] and words in outcome.table["error"]
    assert signalled.tick() == {} and len(signalled.alerts()) == 1 and signalled.gate("t").code == 2


def test_first_sight_stamps_the_signal_and_keeps_the_rest(signalled, lab, redis):
    redis.cli("set", KEY, '{"status": "success", "job": 7, "sync_id": "theirs"}', "ex", "5000")
    assert signalled.gate("t").code == 75
    stamped = json.loads(redis.cli("get", KEY))
    assert stamped["job"] == 7 and stamped["sync_id"] != "theirs" and stamped["as_of"].startswith("2026-12-25T01:00")
    assert lab.run().code == 0
    assert json.loads(redis.cli("get", KEY))["sync_id"] == stamped["sync_id"] == verdict(redis, "t")["sync_id"]
    assert 0 < int(redis.cli("ttl", KEY)) <= 5000


def test_the_signals_rows_are_held_against_the_target(signalled, lab):
    assert lab.call("signal", "t", "--date", "20261224", "--rows", "4").code == 0
    assert lab.run().table["status"] == "differ"
    assert lab.run("--force").table["status"] == "match"


def test_redis_down_is_an_error_not_no_signal(signalled, lab, redis):
    lab.replace_in_config(str(redis.port), str(free_port()))
    outcome = lab.run()
    assert outcome.code == 2 and "cannot reach Redis" in outcome.table["error"] and len(signalled.alerts()) == 1
    assert signalled.gate("t").code == 2 and lab.call("signal", "t", "--date", DAY).code == 2
    assert "cannot reach Redis" in lab.call("tick").err
    assert lab.run("--force").code == 0


def test_acl_user_database_socket_and_key_pattern(shop, lab, servers):
    socket = f"{servers.folder}/acl.sock"
    commands = "+getrange +set +del +pttl +scan +watch +unwatch +multi +exec +select"  # as in the manual
    redis = Redis(servers.folder, ["--unixsocket", socket,
                                   "--user", "recon", "on", ">s3cret-word", "~*", *commands.split()])
    try:
        shop.create("t")
        for place in (f'url = "redis://recon:s3cret-word@127.0.0.1:{redis.port}/3";',
                      f'url = "unix://{socket}?db=3"; user = "recon"; password = "s3cret-word";'):
            shop.configure('{ name = "t"; }', top=f'signals = {{ {place} key = "[etl]/{{partition}}/{{table}}"; }};')
            redis.cli("-n", "3", "set", f"[etl]/{DAY}/t", "success")
            assert shop.tick()["t", DAY]["status"] == "match"
        lab.replace_in_config("s3cret-word", "s3cret-wrong")
        refused = lab.run()
        assert refused.code == 2 and "WRONGPASS" in refused.out and "s3cret" not in refused.out + refused.err
        redis.cli("config", "set", "requirepass", "plain-s3cret")
        shop.configure('{ name = "t"; }', top=f'signals = {{ url = "redis://:plain-s3cret@127.0.0.1:{redis.port}"; }};')
        assert lab.run().code == 75
    finally:
        redis.stop()


@pytest.mark.threaded
def test_wait_checks_each_table_as_its_signal_comes(shop, lab, redis):
    shop.create("early", "late")
    shop.configure('{ name = "late"; }, { name = "early"; }', redis=redis)
    assert lab.run("--wait", "200ms").code == 75
    run = lab.start("run", "--date", DAY, "--wait", "5m")
    gate = lab.start("gate", "late", "--date", DAY, "--wait", "5m")
    signal(redis, "early")
    wait_until(lambda: verdict(redis, "early"), "the first verdict")
    assert run.poll() is None and gate.poll() is None
    signal(redis, "late")
    assert (lab.finish(run).code, lab.finish(gate).code, len(shop.checks())) == (0, 0, 2)


@pytest.mark.parametrize("value", ["running", "success"])
def test_a_sync_that_begins_during_the_check_voids_it(pg_shop, lab, redis, value):
    pg_shop.create("t")
    pg_shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    blocker = Blocker(pg_shop.source, "t")
    process = lab.start("run", "--date", DAY, "--format", "json")
    wait_until(blocker.has_a_reader_waiting, "the check")
    assert "another run holds" in lab.run().table["notes"][0]
    signal(redis, "t", value)
    pg_shop.target.sql("delete from t")
    blocker.release()
    outcome = lab.finish(process)
    assert (outcome.code, pg_shop.checks(), pg_shop.alerts(), verdict(redis, "t")) == (75, [], [], None)


def test_gate_and_accept(any_shop, lab, redis):
    shop = any_shop
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    assert "no signal yet" in shop.gate("t").out
    signal(redis, "t")
    assert shop.gate("t").code == 75
    shop.tick()
    assert shop.gate("t").code == 0

    shop.target.sql("delete from t where id = 1")
    signal(redis, "t")
    assert shop.gate("t").code == 75 and verdict(redis, "t") is None, "a verdict older than the signal is none"
    shop.tick()
    assert shop.gate("t").code == 1
    assert lab.call("accept", "t", "--date", DAY, "--reason", "test order", "--by", "ops").code == 0
    opened = shop.gate("t", "--format", "json")
    assert (opened.code, opened.json["tables"][0]["accepted_reason"]) == (0, "test order")
    assert "accepted by ops: test order" in lab.call("history").out
    assert lab.run().code == 1 and shop.gate("t").code == 0 and verdict(redis, "t")["accepted"]

    signal(redis, "t")
    assert shop.gate("t").code == 75
    shop.tick()
    assert shop.gate("t").code == 1, "an acceptance ends with the next sync"


def test_without_signals_an_acceptance_holds_until_it_gets_worse(shop, lab):
    shop.create("t", rows=100)
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; }')
    assert (shop.gate("t").code, lab.run().code, shop.gate("t").code) == (75, 1, 1)
    assert shop.gate("t", "--fail-on", "critical").code == 0
    lab.call("accept", "t", "--date", DAY, "--reason", "known")
    assert (lab.run().code, shop.gate("t").code) == (1, 0)
    shop.target.sql("delete from t where id < 50")
    assert (lab.run().code, shop.gate("t").code) == (1, 1)


def test_a_shallower_check_does_not_stand_in_for_the_tables_own(shop, lab, redis):
    shop.create("t")
    shop.target.sql("update t set v = 0")
    shop.configure('{ name = "t"; level = "L3"; }', redis=redis)
    signal(redis, "t")
    assert lab.run("--level", "L1").code == 0 and shop.gate("t").code == 75
    assert shop.tick()["t", DAY]["severity"] == "critical"
    assert lab.run("--level", "L1").code == 0 and lab.run("--schema-only").code == 0
    assert shop.gate("t").code == 1 and shop.alerts("odsrecon.resolved") == []


def test_a_shallow_pass_leaves_a_full_one_standing(shop, lab, redis):
    shop.create("t", rows=100)
    shop.configure('{ name = "t"; }', redis=redis)
    signal(redis, "t")
    assert lab.run("--sample", "0.5").code == 0 and shop.gate("t").code == 75
    assert len(shop.tick()) == 1
    assert lab.run("--level", "L1").code == 0 and shop.gate("t").code == 0


def test_a_check_that_stops_on_the_count_is_a_verdict(shop, redis):
    shop.create("t", rows=2000)
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; stop_on_count = "1"; }', redis=redis)
    signal(redis, "t")
    assert shop.tick()["t", DAY]["level"] == "L1" and shop.tick() == {}
