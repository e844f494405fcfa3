"""Gates that wait, and a scheduler's night with the manual's scripts."""

import http.client
import re
import select
import subprocess

from console import Reply, token
from lab import DAY, ROOT
from servers import Redis, wait_until
from shop import signal

MAX_WAITING = 256
GATE_NOW = f". ./recon.sh; recon_gate orders {DAY} 0"


class Waiter:
    def __init__(self, console, table, user="viewer"):
        self.connection = http.client.HTTPConnection("127.0.0.1", console.port, timeout=120)
        self.connection.request("GET", f"/api/v1/gate?table={table}&date={DAY}&wait=1h",
                                headers={"Authorization": f"Bearer {token(user)}"})

    def is_answered(self):
        return bool(select.select([self.connection.sock], [], [], 0)[0])

    def reply(self):
        try:
            return Reply(self.connection.getresponse())
        finally:
            self.connection.close()


def signals_read(redis):
    calls = re.search(r"cmdstat_getrange:calls=(\d+)", redis.cli("info", "commandstats"))
    return int(calls[1]) if calls else 0


def wait_for_reads(redis, count):
    before = signals_read(redis)
    wait_until(lambda: signals_read(redis) >= before + count, "the gates to be read")


def test_waiting_gates_are_limited_and_share_their_readings(shop, redis, console):
    shop.create("orders", "users")
    shop.configure('{ name = "orders"; }, { name = "users"; }', redis=redis)
    signal(redis, "users")
    shop.tick()
    console.start()
    waiters = [Waiter(console, "orders") for _ in range(MAX_WAITING + 1)]
    wait_until(lambda: any(waiter.is_answered() for waiter in waiters), "one to be refused")
    (refused,) = [waiter for waiter in waiters if waiter.is_answered()]
    waiters.remove(refused)
    reply = refused.reply()
    assert (reply.status, reply.headers["Retry-After"]) == (429, "5")
    assert console.get("/api/v1/gate", table="users", date=DAY, wait="1h").status == 200
    assert console.get("/api/v1/gate", table="orders", date=DAY).status == 425

    waiters.pop().connection.close()
    wait_until(lambda: console.get("/api/v1/gate", table="orders", date=DAY, wait="1ms").status == 425, "its place")

    before = signals_read(redis)
    signal(redis, "orders")
    shop.tick()
    assert {waiter.reply().status for waiter in waiters} == {200}
    assert signals_read(redis) - before < len(waiters) / 2


def test_a_wait_outlives_redis_and_follows_the_config(shop, lab, console):
    redis = Redis(str(lab.folder))
    try:
        shop.create("orders", "users")
        shop.configure('{ name = "orders"; }, { name = "users"; }', redis=redis)
        signal(redis, "orders", date="2026-12-23")
        shop.tick()
        console.start()
        waiters = {table: Waiter(console, table) for table in ("orders", "users")}
        revoked = Waiter(console, "users", user="scheduler")
        wait_for_reads(redis, 5)
        redis.stop()
        for wait in ("0s", "1h"):
            reply = console.get("/api/v1/gate", table="orders", date=DAY, wait=wait)
            assert reply.status == 503 and "Redis" in reply.json["error"]
        assert console.get("/api/v1/tables").status == 503
        redis.start()
        signal(redis, "orders")
        shop.tick()
        assert waiters["orders"].reply().status == 200
        lab.replace_in_config(token("scheduler"), token("another"))
        lab.replace_in_config(', { name = "users"; }', "")
        assert (waiters["users"].reply().status, revoked.reply().status) == (404, 401)
    finally:
        redis.stop()


class Scheduler:
    """Has the manual's scripts, curl and a token: no config, no odsrecon, and no way to Redis."""

    def __init__(self, console):
        self.console, self.folder = console, console.lab.folder / "scheduler"
        library, self.sync, self.report, self.accept = re.findall(r"```sh\n(.*?)```",
                                                                  (ROOT / "docs/api.md").read_text(), re.S)
        self.folder.mkdir()
        (self.folder / "recon.sh").write_text(library)
        self.install("build-report", "touch report")

    def install(self, name, command):
        (self.folder / name).write_text(f"#!/bin/sh\n{command}\n")
        (self.folder / name).chmod(0o755)

    def start(self, script, user="scheduler", retries=0):
        (self.folder / "report").unlink(missing_ok=True)
        env = {"PATH": f"{self.folder}:/usr/bin:/bin", "RECON_URL": self.console.url, "RECON_TOKEN": token(user),
               "RECON_RETRIES": str(retries)}
        return subprocess.Popen(["sh", "-c", script], cwd=self.folder, env=env, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE)

    def run(self, script, user="scheduler"):
        return self.console.lab.finish(self.start(script, user))

    def gate_now(self):
        return self.run(GATE_NOW)

    def has_report(self):
        return (self.folder / "report").exists()


def test_a_schedulers_night_with_curl_alone(shop, lab, redis, console):
    shop.create("orders")
    shop.configure('{ name = "orders"; level = "L3"; }', redis=redis)
    scheduler = Scheduler(console)
    copy = f"sqlite3 {shop.target.name} \"attach '{shop.source.name}' as s; delete from orders; " \
           'insert into orders select * from s.orders where {}"'

    def sync_and_tick(rows):
        scheduler.install("sync-orders", copy.format(rows))
        assert scheduler.run(scheduler.sync).code == 0
        assert scheduler.gate_now().code == 75
        console.stop()
        console.start("--tick")  # which ticks at once

    assert scheduler.gate_now().code == 2
    too_soon = scheduler.start(GATE_NOW, retries=6)
    console.start()
    assert lab.finish(too_soon).code == 75
    sync_and_tick("true")
    assert (scheduler.run(scheduler.report).code, scheduler.has_report()) == (0, True)

    sync_and_tick("id > 1")
    closed = scheduler.run(scheduler.report)
    assert (closed.code, closed.table["status"], scheduler.has_report()) == (1, "differ", False)
    assert scheduler.run(scheduler.accept).code == 1
    assert scheduler.run(scheduler.accept, user="operator").code == 0
    assert (scheduler.run(scheduler.report).code, scheduler.has_report()) == (0, True)

    scheduler.install("sync-orders", "exit 1")
    assert scheduler.run(scheduler.sync).code == 1
    failed = scheduler.gate_now()
    assert (failed.code, failed.table["waiting_for"], failed.table["accepted"]) == (75, "the sync failed", False)
    assert scheduler.run(scheduler.report, user="nobody").code == 2
