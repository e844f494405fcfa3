"""The forms of a partition's page, filled in as a browser would, and checks that are asked for."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from urllib.parse import quote, urlencode

from lab import DAY
from servers import free_port, wait_until
from shop import NIGHT, Blocker, at, signal, verdict

EVE = "2026-12-23"
ASKED = "no verdict since a check was asked for"


class Page(HTMLParser):
    """`forms` has each form's address and first values by its last word, and `choices` each list's values."""

    def __init__(self, reply):
        super().__init__()
        self.reply, self.forms, self.choices = reply, {}, {}
        self.feed(reply.text)
        self.forms.pop("sign-out", None)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self.form, self.fields = attributes["action"].rsplit("/", 1)[1], {}
            self.forms[self.form] = (attributes["action"], self.fields)
        elif tag == "input" and "name" in attributes:
            self.fields[attributes["name"]] = attributes.get("value", "")
        elif tag == "select":
            self.select = attributes["name"]
        elif tag == "option":
            self.choices.setdefault((self.form, self.select), []).append(attributes["value"])
            if "selected" in attributes or self.select not in self.fields:
                self.fields[self.select] = attributes["value"]

    def notice(self, name):
        found = re.search(f'(?s)id="{name}"[^>]*>(.*?)</p>', self.reply.text)
        return found and " ".join(html.unescape(re.sub("<[^>]*>", " ", found[1])).split())


def address(table, date=DAY):
    return f"/tables/{quote(table, safe='')}/partitions/{date}"


def load(console, table, date=DAY, **options):
    reply = console.get(address(table, date), **options)
    assert reply.status == 200, reply
    return Page(reply)


def post(console, path, fields, user="operator_rows"):
    return console.request("POST", path, urlencode(fields), user, {"Content-Type": "application/x-www-form-urlencoded"})


def send(console, page, form, user="operator_rows", **typed):
    """The page that the browser ends on."""
    path, fields = page.forms[form]
    reply = post(console, path, {**fields, **typed}, user)
    return Page(console.get(reply.headers["Location"], user) if reply.status == 303 else reply)


def ask(console, table, date=DAY):
    return post(console, address(table, date) + "/check", {"reason": "reloaded"}, "scheduler")


def logged(shop, where="1 = 1"):
    return shop.history.sql(f"select kind, acted_by, reason from actions where via = 'page' and {where} order by id")


def test_each_form_does_what_it_says(any_shop, lab, redis, console):
    shop, name, reason = any_shop, "a/b 表", '<b>"seen"</b> 已看'
    shop.create("t", "good")
    shop.target.sql("update t set v = 9 where id = 1; delete from t where id = 2")
    rule = '{ check = "range"; column = "v"; max = "5"; name = "small"; }'
    shop.configure(f'{{ name = "t"; id = "{name}"; level = "L3"; rules = ( {rule} ); }}, {{ name = "good"; }}',
                   redis=redis)
    for table in (name, "good"):
        signal(redis, table)
    shop.tick()
    console.start(now="2026-12-25T01:01:00Z")

    offered = {user: set(load(console, name, user=user).forms) for user in ("viewer_rows", "scheduler", "operator")}
    assert offered == {"viewer_rows": set(), "scheduler": {"check"},
                       "operator": {"ack", "silence", "accept", "waive", "check"}}
    assert set(load(console, "good").forms) == {"check"}
    assert set(load(console, "good", EVE).forms) == {"silence", "accept"}
    assert load(console, name, user="operator").choices["waive", "subject"] == ["", "column v", "rule small"]
    page = load(console, name)
    assert sorted(page.choices["waive", "subject"]) == ["", "column v", "key id=1", "key id=2", "rule small"]

    # No link can claim an outcome, and no refusal loses what was typed.
    assert load(console, name, done="accept").notice("outcome") is None
    for form in page.forms:
        refused = send(console, page, form, reason=" ")
        assert refused.reply.status == 400 and "give a reason" in refused.notice("refusal")
    refused = send(console, page, "waive", reason=reason, subject="rule small", **{"for": "999d"})
    assert refused.reply.status == 400 and "at most a year" in refused.notice("refusal")
    assert [refused.forms["waive"][1][field] for field in ("reason", "subject")] == [reason, "rule small"]
    assert post(console, address(name, f"{EVE}..{DAY}") + "/check", {"reason": "r"}).status == 404
    path, fields = page.forms["waive"]
    for subject, words in {"": "只选择一项", "rule gone": "没有规则", "column id": "属于", "column vv": "没有列",
                           "key v=1": "的主键是"}.items():
        refused = Page(post(console, path + "?lang=zh", {**fields, "reason": "r", "subject": subject}))
        assert words in refused.notice("refusal")
    assert logged(shop) == []

    assert re.findall('id="(rules|rows|metrics)"', page.reply.text) == ["rules", "rows", "metrics"]

    acknowledged = send(console, page, "ack", reason=reason)
    assert acknowledged.notice("outcome").startswith("Acknowledged") and "ack" not in acknowledged.forms
    assert shop.history.sql("select acknowledged_by from open_incidents") == [("operator_rows",)]
    assert load(console, name, user="operator", done="ack").notice("outcome") is None

    silenced = send(console, page, "silence", reason="reloading", scope="table")
    assert "The whole table is silenced until 2026-12-25 05:01" in silenced.notice("outcome")
    assert "has ended" in send(console, silenced, "silence", reason="done", **{"for": "0"}).notice("outcome")
    assert "0" not in load(console, name).choices["silence", "for"]

    # Another check has come since the page was drawn.
    shop.target.sql("delete from t where id = 3")
    lab.run(**at(NIGHT))
    stale = send(console, page, "accept", reason=reason)
    assert stale.reply.status == 409 and "since you loaded the page" in stale.notice("refusal")
    assert shop.gate(name).code == 1 and "key id=3" in stale.choices["waive", "subject"]
    assert post(console, address(name) + "/accept", {"reason": "unseen"}).status == 409
    with ThreadPoolExecutor() as pool:
        twice = list(pool.map(lambda _: send(console, stale, "accept").notice("outcome"), range(2)))
    assert twice == ["Accepted. The gate is open."] * 2 and shop.gate(name).code == 0
    assert logged(shop, "kind = 'accept'") == [("accept", "operator_rows", reason)]

    # The acceptance waits for a check, and holds again since that finds nothing new.
    asked = send(console, load(console, name, user="scheduler"), "check", "scheduler", reason="to be sure")
    assert "The next tick checks it" in asked.notice("outcome") and not asked.forms
    assert shop.gate(name).code == 75
    assert [verdict(redis, name)[member] for member in ("accepted", "waiting_for")] == [False, ASKED]
    assert list(shop.tick()) == [(name, DAY)]
    assert shop.gate(name).code == 0 and verdict(redis, name)["accepted"]
    assert "It has been made" in load(console, name, user="scheduler", done="check").notice("outcome")

    waived = send(console, load(console, name), "waive", reason="erased", subject="key id=2")
    assert "until 2027-01-01 01:01" in waived.notice("outcome")
    assert "id=2" in lab.call("waive", "--list", **at(NIGHT)).out
    assert "id=2" not in str(shop.history.sql("select * from actions"))
    assert [line[0] for line in logged(shop)] == ["ack", "silence", "end_silence", "accept", "check", "waive"]

    # The form has gone with the differences.
    shop.target.sql(f"update t set v = 1 where id = 1; insert into t values (2, '{DAY}', 2), (3, '{DAY}', 3)")
    lab.run(**at(NIGHT))
    for form in ("accept", "ack"):
        assert "You had written: <late>" in send(console, page, form, reason="<late>").notice("refusal")


def test_a_request_ends_in_a_check_or_says_why_not(shop, lab, redis, console):
    names = "expired running unsignalled invalid timed weekly old aged gone dim_a".split()
    shop.create(*names, days=("2026-06-01", DAY))
    shop.create("snapshot")
    shop.configure(", ".join(f'{{ name = "{name}"; }}' for name in ("expired", "running", "invalid", "gone", "dim_*"))
                   + ', { name = "unsignalled"; deadline = "+1m"; }, { name = "timed"; signal = false; at = "09:00"; }'
                   ', { name = "weekly"; every = "week"; weekday = "monday"; }, { name = "old"; signal = false; }'
                   ', { name = "aged"; signal = false; max_age = "7d"; }'
                   ', { name = "snapshot"; signal = false; partition = { target = "dt"; }; }', redis=redis)
    for table in ("expired", "running", "weekly", "gone", "dim_a"):
        signal(redis, table)
    shop.tick()
    redis.cli("del", f"odsrecon:sync:expired:{DAY}")
    signal(redis, "running", "running")
    signal(redis, "invalid", "nonsense")
    shop.source.sql("drop table gone")
    console.start()

    for table, date, why in [("timed", "2026-12-26", "has not begun yet"), ("invalid", DAY, "signal it again"),
                             ("aged", "2026-06-01", "older than max_age"), ("snapshot", EVE, "old snapshot")]:
        refused = Page(ask(console, table, date))
        assert refused.reply.status == 400 and why in refused.notice("refusal")

    due = [("expired", DAY), ("timed", DAY), ("weekly", DAY), ("old", "2026-06-01"), ("dim_a", DAY), ("snapshot", DAY),
           ("gone", DAY)]
    held = {("running", DAY): "the sync is running", ("unsignalled", "2026-06-01"): "no signal yet"}
    for table, date in [*due, *due, *held]:
        assert ask(console, table, date).status == 303
    for (table, date), why in {**dict.fromkeys(due, ASKED), **held}.items():
        assert [verdict(redis, table, date)[member] for member in ("status", "waiting_for")] == ["waiting", why]
    assert shop.gate("expired").code == 75
    assert set(shop.tick()) == {*due, ("invalid", DAY)}
    assert shop.tick() == {}
    assert [verdict(redis, *each)["status"] for each in due] == ["match"] * 6 + ["error"]
    assert [shop.gate(table).code for table in ("expired", "gone", "running")] == [0, 2, 75]

    signal(redis, "running")
    assert list(shop.tick()) == [("running", DAY)] and shop.gate("running").code == 0

    # A range is asked for whole, or not at all.
    assert console.post("/api/v1/checks", {"table": "old", "date": f"{DAY}..2026-12-26"}).status == 400
    assert shop.gate("old").code == 0
    assert console.post("/api/v1/checks", {"table": "expired", "date": f"{EVE}..{DAY}"}).json["checks"] == [
        {"table": "expired", "partition": EVE, "due": False, "waiting_for": "no signal yet"},
        {"table": "expired", "partition": DAY, "due": True, "waiting_for": ASKED}]

    # A superseded snapshot is held against its record, and not against today's source.
    shop.source.sql("update snapshot set dt = '2026-12-25'; delete from snapshot where id = 1")
    shop.target.sql("insert into snapshot select id + 10, '2026-12-25', v from snapshot")
    lab.run("--tables", "snapshot", date="2026-12-25", **at(NIGHT))
    assert ask(console, "snapshot").status == 303
    assert [shop.tick()["snapshot", DAY]["method"], shop.gate("snapshot").code] == ["history", 0]

    # With Redis down nothing is asked for, unless the table needs no signal.
    console.stop()
    lab.replace_in_config(redis.url, f"redis://127.0.0.1:{free_port()}")
    console.start()
    assert ask(console, "expired").status == 503
    assert "the check is asked for, but Redis" in Page(ask(console, "timed")).notice("refusal")
    assert shop.history.sql(f"select table_id from partitions where requested_at is not null and day = '{DAY}'"
                            " order by 1") == [("gone",), ("timed",)]


def test_a_check_that_began_before_the_request_does_not_answer_it(pg_shop, lab, console):
    shop = pg_shop
    shop.create("t")
    shop.configure('{ name = "t"; }')
    console.start()
    blocker = Blocker(shop.source, "t")
    process = lab.start("run", "--date", DAY, **at(NIGHT))
    wait_until(blocker.has_a_reader_waiting, "the check")
    assert ask(console, "t").status == 303
    blocker.release()
    assert lab.finish(process).code == 0 and shop.gate("t").code == 75
    assert lab.run("--level", "L1", **at(NIGHT)).code == 0 and shop.gate("t").code == 75
    assert list(shop.tick()) == [("t", DAY)] and shop.gate("t").code == 0
