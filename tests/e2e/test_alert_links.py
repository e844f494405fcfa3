"""An alert says where its table is, and leads to the runbook and the sync job."""

import json
import shlex

import pytest

from lab import DAY
from receivers import SERVICES, TOKEN, channels
from servers import free_port

LINKS = ('runbook = "https://wiki.example.com/ods/{table}";'
         'job_url = "https://jobs.example.com/run?d={date:%Y%m%d}&t=1";')
RUNBOOK, JOB = "https://wiki.example.com/ods/orders", "https://jobs.example.com/run?d=20261224&t=1"
SITE = "https://ops.example.com/recon"
# Only `serve` needs the token.
CONSOLE = f'console = {{ url = "{SITE}/"; users = ( {{ name = "ann"; token = "${{NOT_SET}}"; }} ); }};'


def lose_a_row(shop, entries, settings=LINKS, names=("orders",), top=""):
    shop.create(*names)
    shop.target.sql("".join(f'delete from "{name}" where v = 1; alter table "{name}" rename to "ods_{name}";'
                            for name in names))
    tables = ", ".join(f'{{ name = "{name}"; }}' for name in names)
    shop.lab.configure(shop.source, shop.target, tables, channels(*entries) + top,
                       defaults=f'partition = "dt"; level = "L3"; target_table = "ods_{{name}}"; {settings}')
    return shop.lab.run()


def test_every_channel_has_the_tables_and_the_links(shop, receivers):
    hooks = {kind: receivers.http(kind) for kind in SERVICES if kind != "anything"}
    mailbox = receivers.smtp()
    lose_a_row(shop, [mailbox.channel("mail"), *(hook.channel(kind) for kind, hook in hooks.items())])
    bodies = {kind: hook.bodies[0] for kind, hook in hooks.items()}

    data = bodies["webhook"]["data"]
    assert (data["runbook"], data["job_url"]) == (RUNBOOK, JOB)
    assert data["tables"][0]["relation"]["target"].endswith("ods_orders")
    for receiver in (mailbox, *(hook for kind, hook in hooks.items() if kind != "webhook")):
        text = receiver.texts[0].replace("main.", "")
        job = JOB.replace("&", "&amp;") if receiver is hooks["slack"] else JOB
        assert "Tables: src: orders → dst: ods_orders\n" in text
        assert f"Runbook: {RUNBOOK}\nSync job: {job}" in text
    assert bodies["slack"]["blocks"][1]["text"] == {"type": "mrkdwn", "text": f"<{RUNBOOK}|Runbook>", "verbatim": True}
    assert [action["url"] for action in bodies["teams"]["attachments"][0]["content"]["actions"]] == [RUNBOOK, JOB]
    assert [link["href"] for link in bodies["pagerduty"]["links"]] == [RUNBOOK, JOB]
    assert bodies["alertmanager"][0]["annotations"]["runbook_url"] == RUNBOOK


def test_every_channel_links_to_the_partition_in_the_console_until_it_has_recovered(lab, shop, receivers):
    hooks = {kind: receivers.http(kind) for kind in SERVICES}
    mailbox, own = receivers.smtp(), hooks.pop("anything")
    entries = [mailbox.channel("mail"), own.channel("own", r'body_template = "{\"link\": \"{console_url}\"}";'),
               *(hook.channel(kind) for kind, hook in hooks.items())]
    lose_a_row(shop, entries, names=["a/b 表"], top=CONSOLE)
    page = f"{SITE}/tables/a%2Fb%20%E8%A1%A8/partitions/{DAY}"
    data = hooks["webhook"].bodies[0]["data"]
    assert data["console_url"] == data["tables"][0]["console_url"] == own.bodies[0]["link"] == page
    assert hooks["alertmanager"].bodies[0][0]["generatorURL"] == page
    assert hooks["pagerduty"].bodies[0]["links"][0] == {"href": page, "text": "Console"}
    for receiver in (mailbox, *(hook for kind, hook in hooks.items() if kind != "webhook")):
        assert f"Console: {page}\nRunbook: " in receiver.texts[0]

    shop.source.sql('delete from "a/b 表" where v = 1')
    lab.run()
    assert "RECOVERED" in mailbox.texts[1].upper() and f"Console: {page}" in mailbox.texts[1]


def test_an_outage_links_to_its_incident_and_a_long_group_to_all_of_them(lab, shop, receivers):
    chat = receivers.http("wecom")
    lose_a_row(shop, [chat.channel("chat"), shop.hook.channel("hook")], names=[f"t{n}" for n in range(20)], top=CONSOLE)
    assert chat.texts[0].endswith(f"Console: {SITE}/incidents")

    lab.replace_in_config(shop.source.url, f"postgresql://nobody@127.0.0.1:{free_port()}/db")
    lab.run("--tables", "t0")
    (data,) = [body["data"] for body in shop.hook.bodies if body["data"]["problem"] == "unreachable"]
    assert data["console_url"] == f"{SITE}/incidents/{data['incident']}"


def test_a_group_keeps_each_tables_links(shop, receivers):
    chat, names = receivers.http("dingtalk"), [f"t{number}" for number in range(6)]
    lose_a_row(shop, [chat.channel("chat")], names=names)
    (text,) = chat.texts
    assert all(f"ods_{name}\nRunbook: https://wiki.example.com/ods/{name}\n" in text for name in names)


def test_shards_are_named_briefly(lab, shop):
    shop.source.sql("".join(f"create table orders_{n:02} (id int primary key); insert into orders_{n:02} values ({n});"
                            for n in range(16)))
    shop.target.sql("create table orders (id int primary key); insert into orders values (0)")
    shop.configure('{ name = "orders"; source_table = "orders_*"; }', defaults="",
                   hook='body_template = "{source_table}"; headers = { Content-Type = "text/plain"; };')
    shop.hook.always = shop.hook.service.success
    lab.run()
    assert shop.hook.requests[0].raw.decode().endswith("orders_00 and 15 more shards")


@pytest.mark.parametrize("link, expected", [
    ("https://w.example.com/?q={name}&x=1", "https://w.example.com/?q=a%26b%3Dc%20%3C%40%E8%A1%A8%3E%23&x=1"),
    ("HTTP://w.example.com:8080/{date:%Y/%m/%d}#{source}", "HTTP://w.example.com:8080/2026/12/24#src"),
    ("https://w.example.com/?from={start:%F %T%z}", "https://w.example.com/?from=2026-12-24%2000:00:00%2B0000"),
    (" https://w.example.com/手册 <@all>|[x]%20 ",
     "https://w.example.com/%E6%89%8B%E5%86%8C%20%3C%40all%3E%7C%5Bx%5D%20"),
    (f"https://w.example.com/?key={TOKEN}", "https://w.example.com/?key=***"),
])
def test_a_link_is_escaped_and_holds_no_secret(shop, link, expected):
    entry = shop.hook.channel("hook", f'headers = {{ Authorization = "Bearer {TOKEN}"; }};')
    lose_a_row(shop, [entry], f'runbook = "{link}";', names=["a&b=c <@表>#"])
    assert shop.hook.bodies[0]["data"]["runbook"] == expected


@pytest.mark.parametrize("link, complaint", [
    ("javascript:alert(1)", "must begin with http"),
    ("wiki.example.com/ods", "must begin with http"),
    ("https:///ods", "must begin with http"),
    ("https://ann:a-private-word@wiki.example.com/", "no user or password"),
    ("https://wiki.example.com/{column}", "{column} is not a placeholder of a link"),
    ("https://wiki.example.com/'{nmae}'", "{nmae} is not a placeholder of a link"),
    ("https://wiki.example.com/{name:%Y}", "takes no format"),
    ("https://wiki.example.com/" + "x" * 900, "850 bytes"),
])
def test_a_bad_link_is_refused(lab, shop, link, complaint):
    shop.create("orders")
    shop.configure(f'{{ name = "orders"; job_url = "{link}"; }}')
    outcome = lab.call("validate")
    said = outcome.out + outcome.err
    assert outcome.code != 0 and complaint in said and "job_url" in said and "a-private-word" not in said


@pytest.mark.parametrize("names", [["orders"], ["orders", "users"]])
def test_text_has_its_headline_for_one_alert_as_for_many(shop, receivers, names):
    hook = receivers.http("anything")
    template = json.dumps(json.dumps({"text": "{text}", "link": "{runbook}"}))
    lose_a_row(shop, [hook.channel("sms", f'body_template = {template}; group_wait = "1m";')], names=names)
    (body,) = hook.bodies
    assert all(body["text"].count(f"CRITICAL: {name} {DAY} differs\nTables: ") == 1 for name in names)
    assert body["link"].startswith("https://wiki.example.com/ods/")


def test_counts_that_differ_say_why(lab, shop, receivers):
    chat = receivers.http("dingtalk")
    rows = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000) insert into t select i, i, "
    shop.both("create table t (id int primary key, v int, updated timestamp);" + rows + "'2026-12-24 10:00:00' from n")
    shop.source.sql("update t set updated = '2026-12-25 00:45:00' where id > 870")
    shop.target.sql("delete from t where id > 591")
    lab.configure(shop.source, shop.target, '{ name = "t"; level = "L3"; sums = ["v"]; updated_column = "updated"; }',
                  channels(chat.channel("chat")))
    as_of = ["--as-of", "2026-12-25T00:30:00Z"]
    lab.run(*as_of, env={"ODSRECON_NOW": "2026-12-25T01:00:00Z"})
    assert "target 591 (409 missing; of these, 130 in flight)" in chat.texts[0]
    assert "279 missing against 1,000 rows at the source (27.9%), not counting 130 in flight" in chat.texts[0]
    assert "all 279 missing rows (not counting 130 in flight)" in chat.texts[0]
    assert "(with the rows that are not graded)" in chat.texts[0]

    shop.target.sql("insert into t values (592, 592, '2026-12-24 10:00:00')")
    lab.run(*as_of, env={"ODSRECON_NOW": "2026-12-25T06:00:30Z"})
    assert "(408 missing; of these, 130 in flight)\nThese counts are from the latest check, 5 h after" in chat.texts[1]


def test_an_added_column_can_be_waived_from_its_alert(lab, shop, receivers):
    chat = receivers.http("dingtalk")
    shop.create("orders")
    shop.source.sql("alter table orders add column coupon text")
    lab.configure(shop.source, shop.target, '{ name = "orders"; }', channels(chat.channel("chat")))
    lab.run()
    command = shlex.split(chat.texts[0].split("must wait: ")[1])
    assert lab.call(*command[1:]).code == 0
    assert lab.run().code == 0
    assert f"RECOVERED: orders {DAY} now passes, with a waiver" in chat.texts[1]
    assert "Waived: column coupon (by " in chat.texts[1]
