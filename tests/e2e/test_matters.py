"""Many incidents that people should hear of as one: a fault that recurs, and syncs that are late together."""

import shlex

from receivers import Reply, channels
from shop import at, signal

DAYS = [f"2026-12-{day}" for day in range(20, 27)]


def told(hook):
    return [(body["data"]["event"], body["data"].get("day")) for body in hook.bodies]


def pages(pager):
    """Each event, with a number for its key."""
    keys = list(dict.fromkeys(body["dedup_key"] for body in pager.bodies))
    return [(body["event_action"], keys.index(body["dedup_key"])) for body in pager.bodies]


def open_with(shop, receivers, tables, top="", defaults=""):
    chat, pager = receivers.http("dingtalk"), receivers.http("pagerduty")
    entries = channels(shop.hook.channel("hook"), chat.channel("chat"), pager.channel("pager"))
    shop.lab.configure(shop.source, shop.target, tables, top + entries,
                       defaults=f'partition = "dt"; level = "L3"; {defaults}')
    return chat, pager


def test_an_added_column_is_one_running_matter(lab, any_shop, receivers):
    shop = any_shop
    shop.create("orders", days=DAYS)
    chat, pager = open_with(shop, receivers, '{ name = "orders"; }')
    shop.source.sql("alter table orders add column coupon text")
    assert [lab.run(date=day).code for day in DAYS[:5]] == [1] * 5

    assert told(shop.hook) == [("opened", None), *(("reminder", day) for day in range(2, 6))]
    assert len({body["data"]["matter"] for body in shop.hook.bodies}) == 1
    assert chat.texts[4].startswith(
        f"odsrecon ONGOING WARNING: orders {DAYS[4]} differs (day 5, unchanged since {DAYS[0]})\n")
    assert pages(pager) == [("trigger", 0)] * 5
    assert [shop.gate("orders", "--fail-on", "warning", date=day).code for day in DAYS[:5]] == [1] * 5
    assert len(lab.call("alert", "list", "--format", "json").json["incidents"]) == 5

    shop.source.sql("alter table orders add column channel text")
    lab.run(date=DAYS[5])
    assert (told(shop.hook)[-1], pages(pager)[-1]) == (("opened", None), ("trigger", 1))

    shop.target.sql("alter table orders add column coupon text; alter table orders add column channel text")
    assert [lab.run(date=day).code for day in DAYS[:4]] == [0] * 4
    assert len(pager.bodies) == 6
    assert lab.run(date=DAYS[4]).code == 0
    assert pages(pager)[6:] == [("resolve", 0)]
    assert shop.alerts("odsrecon.resolved") == [("orders", day) for day in DAYS[:5]]


def test_a_fault_that_returns_after_a_good_night_is_news(lab, any_shop, receivers):
    shop = any_shop
    shop.create("orders", days=DAYS)
    open_with(shop, receivers, '{ name = "orders"; }')
    shop.target.sql(f"update orders set v = 9 where v = 1 and dt <> '{DAYS[1]}'")
    assert [lab.run(date=day).code for day in DAYS[:4]] == [1, 0, 1, 1]
    assert told(shop.hook) == [("opened", None), ("opened", None), ("reminder", 2)]


def test_a_partition_that_gets_worse_has_a_page_of_its_own(lab, shop, receivers):
    shop.create("orders", days=DAYS)
    _, pager = open_with(shop, receivers, '{ name = "orders"; }')
    shop.source.sql("alter table orders add column coupon text")
    assert [lab.run(date=day).code for day in DAYS[:2]] == [1, 1]
    assert lab.call("ack", "orders", "--date", DAYS[0], "--close").code == 0
    shop.target.sql("delete from orders where v = 1")
    lab.run(date=DAYS[1])
    assert pages(pager) == [("trigger", 0), ("trigger", 0), ("trigger", 1), ("resolve", 0)]
    assert told(shop.hook)[-1] == ("worsened", None)


def test_accepting_one_partition_does_not_acknowledge_the_next(lab, any_shop, receivers):
    any_shop.create("orders", days=DAYS)
    open_with(any_shop, receivers, '{ name = "orders"; }')
    any_shop.target.sql("delete from orders where v = 1")
    lab.run(date=DAYS[0], **at("2026-12-22T02:00:00Z"))
    accepted = lab.call("accept", "orders", "--date", DAYS[0], "--reason", "test orders", **at("2026-12-22T02:10:00Z"))
    assert accepted.code == 0
    lab.run(date=DAYS[1], **at("2026-12-22T02:20:00Z"))
    any_shop.tick("2026-12-22T07:00:00Z")
    assert told(any_shop.hook) == [("opened", None), ("reminder", 2), ("reminder", 2)]


DAY = DAYS[4]
LATE = "2026-12-25T04:01:00Z"


def open_for_late_syncs(shop, receivers, redis, count):
    names = [f"t{number:02}" for number in range(count)]
    shop.create(*names)
    chat, pager = open_with(shop, receivers, ", ".join(f'{{ name = "{name}"; }}' for name in names),
                            f'signals = {{ url = "{redis.url}"; }};',
                            'deadline = "04:00"; owner = "dw"; job_url = "https://jobs.example.com/{date}";')
    shop.tick("2026-12-25T01:00:00Z")
    return names, chat, pager


def test_many_late_syncs_are_one_matter(lab, any_shop, receivers, redis):
    shop = any_shop
    names, chat, pager = open_for_late_syncs(shop, receivers, redis, 30)
    shop.tick(LATE)
    (text,), (page,), (body,) = chat.texts, pager.texts, shop.hook.bodies
    assert text.startswith("odsrecon CRITICAL: 30 syncs are late\nDetail: there was no signal at the deadline")
    assert all(f"{name} {DAY} | src: {name} → dst: {name}" in each for name in names for each in (text, page))
    assert text.count(f"Sync job: https://jobs.example.com/{DAY}") == 1 and "odsrecon run" not in text
    assert sorted(late["table"] for late in body["data"]["late"]) == names
    assert len(body["data"]["tables"]) + body["data"]["omitted_tables"] == 30
    assert len(lab.call("alert", "list", "--format", "json").json["incidents"]) == 30

    shop.target.sql("delete from t00 where v = 1")
    for name in names[:27]:
        signal(redis, name)
    shop.tick("2026-12-25T04:30:00Z")
    assert pages(pager) == [("trigger", 0), ("trigger", 1)]
    assert len(shop.alerts("odsrecon.resolved")) == 26

    shop.tick("2026-12-25T08:05:00Z")
    assert pager.texts[2].startswith("CRITICAL: 3 syncs are still late | t2")
    for name in names[27:]:
        signal(redis, name)
    shop.tick("2026-12-25T08:10:00Z")
    assert pages(pager)[2:] == [("trigger", 0), ("resolve", 0)]


def test_late_syncs_of_several_priorities_are_one_message(lab, any_shop, receivers, redis):
    names, chat, pager = open_for_late_syncs(any_shop, receivers, redis, 6)
    for priority, name in enumerate(names, 1):
        lab.replace_in_config(f'"{name}";', f'"{name}"; priority = {priority};')
    lab.add_to_config("jobs = 1;")
    signal(redis, "t00", "running")
    any_shop.tick("2026-12-25T02:00:00Z")
    any_shop.tick(LATE)
    assert [len(body["data"]["late"]) for body in any_shop.hook.bodies] == [6]
    assert (len(chat.texts), pages(pager)) == (1, [("trigger", 0)])


def test_syncs_that_are_late_again_do_not_scatter_those_that_are_newly_late(any_shop, receivers, redis):
    names, _, pager = open_for_late_syncs(any_shop, receivers, redis, 12)
    for name in names[1::2]:
        signal(redis, name)
    any_shop.tick(LATE)
    any_shop.tick("2026-12-26T04:01:00Z")
    told_of = [(body["data"]["event"], sorted(late["table"] for late in body["data"].get("late", [])))
               for body in any_shop.hook.bodies]
    assert told_of == [("opened", names[::2]), ("opened", names[1::2]), ("reminder", names[::2])]
    assert pages(pager) == [("trigger", 0), ("trigger", 1), ("trigger", 0)]


def test_a_message_of_late_syncs_is_tried_again_whole(shop, receivers, redis):
    open_for_late_syncs(shop, receivers, redis, 5)
    shop.hook.script = [Reply(503)]
    shop.tick(LATE)
    shop.tick("2026-12-25T04:05:00Z")
    assert len({request.headers["webhook-id"] for request in shop.hook.requests}) == 1
    assert [len(body["data"]["tables"]) for body in shop.hook.bodies] == [5]


def test_a_late_sync_alone_points_at_the_sync(lab, shop, receivers, redis):
    _, chat, _ = open_for_late_syncs(shop, receivers, redis, 1)
    shop.tick(LATE)
    (text,) = chat.texts
    assert f"t00 {DAY}: the sync is late\nTables: src: t00 → dst: t00\n" in text
    assert "look at the sync job" in text and "--wait" not in text and "odsrecon run" not in text
    command = shlex.split(shop.hook.bodies[0]["data"]["command"])
    assert lab.call(*command[1:], **at(LATE)).code == 75
