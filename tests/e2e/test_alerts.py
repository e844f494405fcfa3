"""From a bad partition to the people who should know."""

import json
import subprocess
from datetime import datetime, timedelta, timezone
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest

from lab import DAY
from receivers import SECRETS, SERVICES, TOKEN, Certificate, Reply, channels
from servers import free_port, wait_until

CHATS = ["dingtalk", "wecom", "feishu", "slack", "teams"]
ROW_VALUE = "a-customers-private-note"


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Shop:
    """Tables of 100 rows on both sides, which a test damages and fixes."""

    def __init__(self, lab):
        self.lab = lab

    def open(self, names, *entries, tables=None, defaults='level = "L3"; owner = "payments";', source=None):
        rows = ("with recursive n(id) as (select 1 union all select id + 1 from n where id < 100) "
                f"select id, '{DAY}', id * 10, '{ROW_VALUE}' from n")
        script = "".join(f"create table {quoted(name)} (id integer primary key, dt date, amount integer, note text); "
                         f"insert into {quoted(name)} {rows};" for name in names)
        self.source, self.target = (self.lab.database("sqlite", f"begin; {script} commit;") for _ in range(2))
        self.tables = tables or ", ".join(f'{{ name = "{name}"; }}' for name in names)
        self.entries, self.defaults = entries, f'partition = "dt"; sums = ["amount"]; {defaults}'
        self.configure(source)

    def configure(self, source=None):
        self.lab.configure(source or self.source, self.target, self.tables, channels(*self.entries),
                           defaults=self.defaults)

    def lose(self, rows, *names):
        self.target.sql("".join(f"delete from {quoted(name)} where id <= {rows};" for name in names))

    def fix(self, *names):
        self.target.sql(f"attach '{self.source.name}' as source;" + "".join(
            f"insert or replace into main.{quoted(name)} select * from source.{quoted(name)};" for name in names))

    def listed(self):
        return self.lab.call("alert", "list", "--format", "json").json

    def later(self, *arguments, **span):
        now = datetime.now(timezone.utc) + timedelta(**span)
        return self.lab.call(*arguments, env={"ODSRECON_NOW": now.isoformat()})


@pytest.fixture
def shop(lab):
    return Shop(lab)


@pytest.fixture(params=["sqlite", "postgresql"])
def either_history(request, lab):
    database = lab.database(request.param)
    lab.history = database.url
    return database


def idle(redis):
    """With signals configured and none set, a tick only delivers."""
    return f'signals = {{ url = "{redis.url}"; }};'


def events(hook):
    return [(body["data"]["event"], body["data"]["subject"]) for body in hook.bodies]


@pytest.mark.threaded
def test_every_channel_hears_once_and_then_of_the_recovery(lab, shop, receivers, either_history):
    hooks = {kind: receivers.http(kind) for kind in SERVICES if kind != "anything"}
    mailbox = receivers.smtp(Certificate(lab.folder))
    shop.open(["orders"], mailbox.channel("mail"), *(hook.channel(kind) for kind, hook in hooks.items()))
    shop.lose(7, "orders")
    shop.target.sql("update orders set note = note || '!' where id = 50")
    assert [lab.run().code, lab.run().code] == [1, 1]

    for receiver in (*hooks.values(), mailbox):
        (text,) = receiver.texts
        for expected in (f"CRITICAL: orders {DAY} differs", "source 100, target 93 (7 missing, 1 changed)", "payments"):
            assert expected in text
        assert receiver is hooks["webhook"] or f"odsrecon run --tables orders --date {DAY}" in text
    (table,) = hooks["webhook"].tables()
    assert (table["severity"], table["rows"]["missing"]) == ("critical", 7) and "differences" not in table
    assert not any(ROW_VALUE.encode() in hook.requests[0].raw for hook in hooks.values())

    shop.fix("orders")
    assert [lab.run().code, lab.run().code] == [0, 0]
    assert all(len(receiver.texts) == 2 for receiver in (*hooks.values(), mailbox))
    assert all(f"RECOVERED: orders {DAY} now matches" in r.texts[1] for r in (mailbox, *map(hooks.get, CHATS)))
    assert [table["status"] for table in hooks["webhook"].tables("odsrecon.resolved")] == ["match"]
    trigger, resolve = hooks["pagerduty"].bodies
    assert resolve["event_action"] == "resolve" and resolve["dedup_key"] == trigger["dedup_key"]
    assert either_history.sql("select count(*) from incidents where closed_at > opened_at") == [(1,)]


def test_routing_and_mentions(lab, shop, receivers):
    limits = {"critical": 'severity = "critical";', "dims": 'tables = ["DIM_*"];', "core": 'levels = ["L3"];',
              "owned": 'owners = ["crm"]; severity = "warning";'}
    hooks = {name: receivers.http() for name in limits}
    people = {"dingtalk": '["13800000000", "ann", "all"]', "wecom": '["13800000000", "ann", "all"]',
              "feishu": '"ou_1"', "slack": '["U1", "S2", "here"]', "teams": '"ann@example.com"'}
    chats = {kind: receivers.http(kind) for kind in people}
    shop.open(["orders", "dim_shop", "users"], *(hooks[name].channel(name, limits[name]) for name in limits),
              *(chats[kind].channel(kind, f"mention = {people[kind]};") for kind in people), defaults="",
              tables='{ name = "orders"; level = "L3"; }, { name = "dim_shop"; }, { name = "users"; owner = "crm"; }')
    shop.lose(1, "dim_shop", "users")
    lab.run()
    shop.lose(1, "orders")
    lab.run()
    assert {name: [subject for _, subject in events(hook)] for name, hook in hooks.items()} == {
        "critical": ["orders"], "dims": ["dim_shop"], "core": ["orders"], "owned": ["users"]}

    for chat in chats.values():
        unsigned = json.dumps({**chat.bodies[0], "sign": None})  # a signature may spell anything
        assert not any(person in unsigned for person in ("138000", "ann", "ou_1", "U1", "@all"))
    critical = {kind: chat.bodies[1] for kind, chat in chats.items()}
    assert critical["dingtalk"]["at"] == {"atMobiles": ["13800000000"], "atUserIds": ["ann"], "isAtAll": True}
    assert critical["wecom"]["text"]["mentioned_list"] == ["ann", "@all"]
    assert critical["wecom"]["text"]["mentioned_mobile_list"] == ["13800000000"]
    assert '<at user_id="ou_1">' in chats["feishu"].texts[1]
    assert "<@U1> <!subteam^S2> <!here>" in chats["slack"].texts[1]
    (entity,) = critical["teams"]["attachments"][0]["content"]["msteams"]["entities"]
    assert entity["mentioned"]["id"] == "ann@example.com" and entity["text"] in chats["teams"].texts[1]


def test_receiver_down_then_up_each_alert_arrives_once(lab, shop, receivers, either_history, redis):
    hook, mailbox = receivers.http(), receivers.smtp()
    shop.open(["a", "b"], hook.channel("hook"), mailbox.channel("mail"))
    hook.stop()
    mailbox.stop()
    shop.lose(1, "a", "b")
    outcome = lab.run("--jobs", "1")
    assert outcome.code == 1 and "channel hook did not take an alert, which stays queued" in outcome.err
    shop.fix("a")
    assert lab.run("--tables", "a").code == 0
    assert [(c["queued"], c["failures"]) for c in shop.listed()["channels"]] == [(3, 2), (3, 2)]

    hook.start()
    mailbox.start()
    lab.add_to_config(idle(redis))
    env = {"ODSRECON_NOW": (datetime.now(timezone.utc) + timedelta(minutes=9)).isoformat()}
    for tick in [lab.start("tick", env=env) for _ in range(4)]:
        assert lab.finish(tick).code == 0
    assert events(hook) == [("opened", "a"), ("opened", "b"), ("resolved", "a")]
    assert [mail["Subject"] for mail in mailbox.mails] == ["odsrecon 2 critical",
                                                           f"odsrecon RECOVERED: a {DAY} now matches"]
    assert [(c["queued"], c["error"]) for c in shop.listed()["channels"]] == [(0, None), (0, None)]


def test_a_kill_while_sending_repeats_the_same_message(lab, shop, receivers, either_history):
    hook = receivers.http()
    hook.script = [Reply(hang=True)]
    shop.open(["orders"], hook.channel("hook", 'timeout = "5m";'))
    shop.lose(1, "orders")
    process = lab.start("run", "--date", DAY)
    wait_until(lambda: hook.requests, "the first attempt")
    process.kill()
    lab.finish(process)
    lab.run()
    first, second = hook.requests
    assert first.headers["webhook-id"] == second.headers["webhook-id"] and first.raw == second.raw


def test_a_run_rides_out_a_hiccup_and_a_retry_after(lab, shop, receivers):
    hook, chat, mailbox = receivers.http(), receivers.http("slack"), receivers.smtp()
    hook.script, chat.script = [Reply(503)], [Reply(429, "slow down", {"Retry-After": "2"})]
    mailbox.script = ["451 try later"]
    shop.open(["orders"], hook.channel("hook"), chat.channel("chat"), mailbox.channel("mail"))
    shop.lose(1, "orders")
    assert "warning" not in lab.run().err
    assert [len(receiver.texts) for receiver in (hook, chat, mailbox)] == [1, 1, 1]
    assert chat.requests[1].at - chat.requests[0].at >= 2


def test_a_channel_that_refuses_is_reported_without_its_secret(lab, shop, receivers):
    chat, mailbox = receivers.http("dingtalk"), receivers.smtp()
    chat.always = Reply(200, {"errcode": 310000, "errmsg": f"sign not match: {chat.url} {SECRETS['dingtalk']}"})
    shop.open(["orders"], chat.channel("team"), mailbox.channel("mail"))
    shop.lose(1, "orders")
    outcome, listing = lab.run(), lab.call("alert", "list")
    assert outcome.code == 1 and len(chat.requests) == 1
    assert "channel team is not taking alerts" in mailbox.texts[1] and "odsrecon alert test" in mailbox.texts[1]
    assert "errcode 310000" in mailbox.texts[1] and "errcode 310000" in listing.out
    stored = b"".join(path.read_bytes() for path in lab.folder.glob("history.db*")).decode("latin-1")
    for text in (outcome.err, listing.out, mailbox.texts[1], stored):
        assert TOKEN not in text and SECRETS["dingtalk"] not in text

    chat.always = None
    lab.run()
    assert "orders" in chat.texts[0] and "channel team is taking alerts again" in mailbox.texts[2]


def test_200_tables_make_one_message(lab, shop, receivers):
    names = [f"ods_table_with_a_long_name_{number}" for number in range(200)]
    chats, mailbox = [receivers.http(kind) for kind in CHATS], receivers.smtp()
    shop.open(names, mailbox.channel("mail"), *(chat.channel(chat.kind, 'language = "zh";') for chat in chats),
              defaults='level = "L1";')
    shop.lose(1, *names)
    shop.lose(50, names[177])
    assert lab.run().code == 1
    for chat in chats:
        assert len(chat.requests) == 1
        title, first, *others, more, _ = chat.texts[0].splitlines()
        assert title == "odsrecon 严重 1 项，警告 199 项" and first.startswith(f"严重：{names[177]} ")
        assert more == f"……另有 {199 - len(others)} 项"
    assert len(mailbox.mails) == 1 and all(f"{name} {DAY}" in mailbox.texts[0] for name in names)


def test_a_database_that_is_down_is_one_incident(lab, shop, receivers, either_history):
    hook, chat = receivers.http(), receivers.http("wecom")
    names = [f"t{number}" for number in range(12)]
    shop.open(names, hook.channel("hook", 'tables = "t1*";'), chat.channel("chat"),
              source=f"postgresql://recon:db-password@127.0.0.1:{free_port()}/shop")
    assert lab.run().code == 2
    assert events(hook) == [("opened", "src")] and [table["table"] for table in hook.tables()] == ["t1", "t10", "t11"]
    (text,) = chat.texts
    assert "database src cannot be reached" in text and "Not checked (12)" in text and "db-password" not in text
    shop.configure()
    assert lab.run().code == 0
    assert events(hook)[1:] == [("resolved", "src")] and "database src can be reached again" in chat.texts[1]


def test_names_stay_text(lab, shop, receivers):
    name = "<!channel> <@all> @all <at user_id='all'> [a](http:__x) $(id) =?a"
    chats, mailbox = [receivers.http(kind) for kind in CHATS], receivers.smtp()
    shop.open([name], mailbox.channel("mail"), *(chat.channel(chat.kind) for chat in chats), tables='{ name = "*"; }',
              defaults='level = "L3"; owner = "https://example.com/ <@U1>";')
    shop.lose(1, name)
    assert lab.run().code == 1
    for chat in chats:
        (text,) = chat.texts
        assert "channel" in text and not any(markup in text for markup in ("<", ">", "://"))
        assert chat.kind == "slack" or not any(markup in text for markup in "@[]")
    assert name in mailbox.mails[0]["Subject"]

    (command,) = [line for line in chats[0].texts[0].splitlines() if line.startswith("To stop reminders: ")]
    words = subprocess.run(["bash", "-c", "printf '%s\\n' " + command.split(": odsrecon ")[1]], check=True,
                           capture_output=True, text=True).stdout.splitlines()
    assert words[-1] == name and lab.call(*words).code == 0
    assert shop.listed()["incidents"][0]["acknowledged_by"]


def test_ack_silence_and_list(lab, shop, receivers, either_history, redis):
    hook = receivers.http()
    shop.open(["orders", "users"], hook.channel("hook"))
    lab.add_to_config(idle(redis))
    assert lab.call("silence", "users", "--for", "6h", "--reason", "reloading", env={"SUDO_USER": "ann"}).code == 0
    shop.lose(1, "orders", "users")
    assert lab.run("--force").code == 1
    shop.later("tick", hours=5)
    assert events(hook) == [("opened", "orders"), ("reminder", "orders")]

    assert f"Acknowledged orders {DAY}" in lab.call("ack", "orders", env={"SUDO_USER": "bob"}).out
    listing = lab.call("alert", "list").out
    assert all(words in listing for words in ("acknowledged by bob", "silenced", "reloading", "ann"))
    shop.later("tick", hours=10)
    assert events(hook)[2:] == [("opened", "users")]

    lab.call("silence", "*", "--for", "1d")
    assert lab.call("ack", "*", "--date", "2026-12-23", "--close", "--format", "json").json["incidents"] == []
    lab.call("ack", "users", "--close", env={"SUDO_USER": "bob"})
    lab.call("silence", "*", "--for", "0")
    shop.later("tick", hours=11)
    assert [body["data"]["summary"] for body in hook.bodies[3:]] == [f"CLOSED by bob: users {DAY}"]
    assert [incident["table"] for incident in shop.listed()["incidents"]] == ["orders"]
    assert [silence["pattern"] for silence in shop.listed()["silences"]] == ["users"]


@pytest.mark.parametrize("date, label", [
    ("last-hour", "2026-12-25T08"), ("Yesterday", "2026-12-24"), (" today", "2026-12-25"), ("20261223", "2026-12-23"),
])
def test_silence_reads_a_date_as_run_does(lab, shop, date, label):
    shop.open(["orders"])
    outcome = lab.call("silence", "orders", "--for", "1h", "--date", date, "--format", "json",
                       env={"ODSRECON_NOW": "2026-12-25T09:30:00Z"})
    assert outcome.json["partition"] == label


@pytest.mark.parametrize("arguments, expected", [
    (["ack", "ordrs"], "Did you mean orders?"),
    (["silence", "ordrs", "--for", "1h"], "Did you mean orders?"),
    (["silence", "orders"], "--for"),
    (["silence", "orders", "--for", "2"], "--for"),
    (["ack", "orders", "--date", "2026-13-01"], "--date"),
    (["ack", "orders", "--date", "2026-12-01..2026-12-05"], "one day or hour, not a range"),
])
def test_a_wrong_call_is_refused(lab, shop, arguments, expected):
    shop.open(["orders"])
    outcome = lab.call(*arguments)
    assert outcome.code == 2 and expected in outcome.err


@pytest.fixture
def alertmanager(lab):
    """Debian's own, with a receiver that goes nowhere. Gives its URL, and a function that lists what is firing."""
    url = f"http://127.0.0.1:{free_port()}"
    (lab.folder / "alertmanager.yml").write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    process = subprocess.Popen(["prometheus-alertmanager", "--config.file=alertmanager.yml", "--storage.path=.",
                                f"--web.listen-address={url.removeprefix('http://')}", "--cluster.listen-address="],
                               cwd=lab.folder, stderr=subprocess.DEVNULL)

    def firing():
        try:
            with build_opener(ProxyHandler({})).open(f"{url}/api/v2/alerts") as reply:
                return json.load(reply)
        except URLError:
            assert process.poll() is None

    try:
        wait_until(lambda: firing() is not None, "Alertmanager to start")
        yield url, firing
    finally:
        process.terminate()
        process.wait()


def test_a_real_alertmanager_shows_it_firing_then_resolved(lab, shop, alertmanager):
    url, firing = alertmanager
    shop.open(["orders"], f'{{ name = "am"; type = "alertmanager"; url = "{url}/"; }}', defaults='owner = "payments";')
    labels = {"alertname": "OdsreconTable", "table": "orders", "partition": DAY, "owner": "payments"}
    for rows, severity in ((1, "warning"), (50, "critical")):
        shop.lose(rows, "orders")
        lab.run()
        (alert,) = firing()
        assert alert["labels"] == {**labels, "severity": severity} and alert["status"]["state"] == "active"
        assert f"target {100 - rows}" in alert["annotations"]["summary"]
    shop.fix("orders")
    lab.run()
    assert firing() == []
