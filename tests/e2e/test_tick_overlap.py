"""Many ticks at once, and ticks that are killed."""

import random
import time
from collections import Counter

import pytest

from lab import DAY
from shop import NIGHT, at, signal, verdict


@pytest.mark.threaded
def test_eight_ticks_at_once_check_each_partition_once(any_shop, lab, redis):
    shop, names = any_shop, [f"t{i}" for i in range(50)]
    shop.create(*names)
    shop.target.sql("".join(f"delete from {name} where id = 1;" for name in names[:10]))
    shop.configure('{ name = "t*"; }', redis=redis)
    for name in names:
        signal(redis, name)
    ticks = [lab.start("tick", **at(NIGHT)) for _ in range(8)]
    assert [(outcome.code, outcome.err) for outcome in map(lab.finish, ticks)] == [(0, "")] * 8
    assert sorted(shop.checks("table_id")) == sorted((name,) for name in names)
    assert shop.tick() == {}
    assert Counter(shop.alerts()) == {(name, DAY): 1 for name in names[:10]}

    signal(redis, "t20")
    assert set(shop.tick()) == {("t20", DAY)} and shop.gate("t20").code == 0
    signal(redis, "t20", "running")
    assert shop.gate("t20").code == 75


def test_sigkill_at_random_moments_loses_no_verdict_and_no_alert(any_shop, lab, redis):
    shop, names, chance = any_shop, [f"t{i}" for i in range(104)], random.Random(5)
    shop.create(*names)
    shop.target.sql("".join(f"delete from {name} where id = 1;" for name in names))
    shop.configure(", ".join(f'{{ name = "{name}"; priority = {i % 2}; }}' for i, name in enumerate(names)),
                   redis=redis)
    waiting, kills = names[:], 0

    # The moments are spread over the time that a tick takes on this machine.
    signal(redis, waiting.pop())
    began = time.monotonic()
    shop.tick()
    span = time.monotonic() - began
    while kills < 100:
        if waiting:
            signal(redis, waiting.pop())
        process = lab.start("tick", **at(NIGHT))
        time.sleep(chance.uniform(0, span))
        process.kill()
        killed = lab.finish(process).code == -9
        kills += killed
        span *= 1.02 if killed else 0.9
    for name in waiting:
        signal(redis, name)
    shop.tick("2026-12-25T01:20:00Z")
    assert shop.tick("2026-12-25T01:40:00Z") == {}

    assert sorted(shop.checks()) == sorted((name, DAY, "differ") for name in names)
    assert all(verdict(redis, name)["status"] == "differ" for name in names)
    assert set(shop.alerts()) == {(name, DAY) for name in names}
    message_ids = {}
    for request in shop.hook.accepted:
        for table in request.json["data"]["tables"]:
            message_ids.setdefault(table["table"], set()).add(request.headers["webhook-id"])
    assert {len(ids) for ids in message_ids.values()} == {1}, "an alert that comes again has the same id"
