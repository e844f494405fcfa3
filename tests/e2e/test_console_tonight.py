"""The pages Tonight and Incidents."""

import html
import re

from lab import DAY
from receivers import Reply
from servers import Redis, wait_until
from shop import NIGHT, Blocker, at, signal
from visitor import Visitor, form_of

EARLIER = "2026-12-23"
ODD = "a/b <订单>"


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def main_text(page):
    return words(re.search(r"<main.*</main>", re.sub(r'<p [^>]* hidden>.*?</p>', "", page.text), re.S)[0])


def lines(page):
    """{table: (state, gate, text)}, in the page's order."""
    assert page.status == 200, page
    found = re.findall(r'<tr data-table="([^"]*)" data-state="([^"]*)">(.*?)</tr>', page.text, re.S)
    return {html.unescape(table): (state, re.search(r'"gate-(\w+)"', row)[1], words(row))
            for table, state, row in found}


def incidents(page):
    """{subject: (address, text)}, in the page's order."""
    assert page.status == 200, page
    found = re.findall(r'<tr data-incident="([^"]*)">(.*?)</tr>', page.text, re.S)
    return {words(re.search(r'"subject"><a.*?</a>', row)[0][10:]): (f"/incidents/{id}", words(row))
            for id, row in found}


def act(shop, *arguments):
    outcome = shop.lab.call(*arguments, **at(NIGHT))
    assert outcome.code == 0, outcome


def test_tonight_agrees_with_the_gate_and_writes_nothing(shop, redis, console):
    shop.create("good", "bad", "resynced", "forced", "accepted", "failed", "late", "awaited", "garbled", "plain",
                "weekly", "g_one", days=(EARLIER, DAY))
    shop.create(ODD)
    shop.both("create table hourly (id int primary key); insert into hourly values (1)")
    shop.target.sql("delete from bad; delete from accepted where id > 100000")
    shop.configure(f"""{{ name = "good"; owner = "ann"; }}, {{ name = "bad"; owner = "ann"; }},
        {{ name = "resynced"; }}, {{ name = "forced"; }}, {{ name = "accepted"; }}, {{ name = "failed"; }},
        {{ name = "garbled"; }},
        {{ name = "late"; deadline = "01:10"; }}, {{ name = "awaited"; deadline = "06:00"; }},
        {{ name = "plain"; signal = false; }}, {{ name = "weekly"; every = "week"; weekday = "monday"; }},
        {{ name = "g_*"; }}, {{ name = "{ODD}"; owner = "<b>"; }},
        {{ name = "hourly"; partition = false; every = "hour"; }},
        {{ name = "broken"; owner = "bo"; level = "L9"; }}""",
                   redis=redis)
    for table in ("good", "bad", "resynced", "accepted", "g_one", ODD):
        signal(redis, table)
    signal(redis, "failed", "failed")
    signal(redis, "bad", date=EARLIER)
    signal(redis, "good", date=EARLIER)
    signal(redis, "hourly", "failed", date="2026-12-25T00")
    shop.tick()
    act(shop, "run", "--tables", "forced", "--force")
    act(shop, "accept", "accepted", "--date", DAY, "--reason", "known <gap>")
    act(shop, "ack", "bad", "--date", DAY)
    act(shop, "silence", "failed", "--for", "5h")
    signal(redis, "resynced", "running")
    signal(redis, "forced")
    signal(redis, "garbled", "{")

    now = "2026-12-25T01:35:00Z"
    console.start(now=now)
    changes, stored = redis.cli("info", "persistence"), shop.history.sql("select * from partitions")
    page = console.get("/", user="viewer")
    shown = lines(page)
    assert [(table, line[0]) for table, line in shown.items()] == [
        (table, state) for state, tables in [
            ("critical", ["bad"]), ("error", ["broken", "garbled"]), ("sync-failed", ["failed", "hourly"]),
            ("late", ["late"]), ("syncing", ["resynced"]), ("waiting", ["awaited", "forced"]),
            ("accepted", ["accepted"]), ("match", [ODD, "g_one", "good", "plain"]), ("not-due", ["weekly"])]
        for table in tables]
    for table, text in {"bad": "acknowledged by", "broken": "its entry has a mistake", "garbled": "signal is not valid",
                        "failed": "silenced until 2026-12-25 06:00",
                        "hourly": "2026-12-25T00 closed 0 of 25 hours open",
                        "late": "deadline 2026-12-25 01:10", "accepted": "known <gap>", "good": "3 rows",
                        ODD: "<b>"}.items():
        assert text in shown[table][2]
    assert 'href="/tables/a%2Fb%20%3C' in page.text and "<订单>" not in page.text
    assert "gates open: 5 of 15" in main_text(page) and "Other incidents still open: 1" in main_text(page)
    assert "No tick or run has recorded anything for 3" in main_text(page)

    assert list(lines(console.get("/", owner="ann"))) == ["bad", "good"]
    assert list(lines(console.get("/", owner="bo"))) == ["broken"]
    assert list(lines(console.get("/", name="G*", state="passed"))) == ["g_one", "good"]
    assert list(lines(console.get("/", name=" 订单"))) == [ODD]
    assert "No table matches" in console.get("/", name="good", state="wrong", page=9).text
    before = lines(console.get("/", date=EARLIER))
    assert (before["bad"][0], before["good"][0], before["late"][0]) == ("critical", "match", "not-checked")
    assert [console.get("/", **query).status for query in ({"date": "soon"}, {"state": "green"})] == [400, 400]
    assert "同步正在运行" in lines(console.get("/", lang="zh"))["resynced"][2]
    dated = lines(console.get("/", date=DAY))

    def changed(info):
        return re.search(r"rdb_changes_since_last_save:(\d+)", info)[1]

    assert changed(redis.cli("info", "persistence")) == changed(changes)
    assert shop.history.sql("select * from partitions") == stored
    gates = shop.gate("*", "--format", "json", now=now).json["tables"]
    assert {table: line[1] == "open" for table, line in dated.items()} == {
        gate["table"]: all(each["open"] for each in gates if each["table"] == gate["table"]) for gate in gates}


def test_with_redis_down_no_gate_is_called_open(shop, console, tmp_path):
    redis = Redis(tmp_path)
    try:
        shop.create("t")
        shop.configure('{ name = "t"; }', redis=redis)
        console.start()
        assert "Nothing has been checked yet" in console.get("/").text
        assert "No incident is open" in console.get("/incidents").text
        signal(redis, "t")
        shop.tick()
        assert lines(console.get("/"))["t"][:2] == ("match", "open")
    finally:
        redis.stop()
    page = console.get("/")
    assert lines(page)["t"][:2] == ("match", "unknown")
    assert "Redis cannot be read" in page.text and "gates open" not in page.text


def test_a_check_that_is_running_is_shown(any_shop, lab, console):
    source, target = lab.pair("id int primary key", "values (1)", "values (1)")
    lab.configure(source, target, '{ name = "t"; }, { name = "u"; }')
    console.start()
    blocker = Blocker(source, "t")
    run = lab.start("run", "--tables", "t", **at(NIGHT))
    try:
        wait_until(blocker.has_a_reader_waiting, "the check")
        shown = lines(console.get("/"))
        assert (shown["t"][:2], shown["u"][:2]) == (("checking", "closed"), ("waiting", "closed"))
    finally:
        blocker.release()
        assert lab.finish(run).code == 0
    assert lines(console.get("/"))["t"][:2] == ("match", "open")


def test_incidents_say_what_was_sent_and_an_outage_is_acknowledged_alone(any_shop, lab, console):
    shop = any_shop
    shop.create("fixed", "src", "refused")
    shop.target.sql("delete from fixed where id = 1; delete from src; delete from refused where id = 1")
    shop.configure('{ name = "fixed"; }, { name = "src"; owner = "ann"; }, { name = "refused"; }, { name = "held"; }')
    lab.run("--tables", "fixed,src", **at(NIGHT))
    shop.target.sql(f"insert into fixed values (1, '{DAY}', 1)")
    lab.run("--tables", "fixed", **at(NIGHT))
    shop.hook.always = Reply(503, "<busy>")
    lab.run("--tables", "refused", **at(NIGHT))
    lab.replace_in_config(shop.source.url, f"sqlite:{lab.folder}/absent.db")
    lab.run("--tables", "held", **at(NIGHT))
    act(shop, "silence", "refused", "--for", "1h", "--reason", "reloading")
    console.start(now="2026-12-25T01:10:00Z")

    outage = incidents(console.get("/incidents", name="src", state="open", user="viewer"))
    pages = {kind: f"/incidents/{id}" for id, kind in shop.history.sql(
        "select id, kind || ' ' || subject from incidents")}
    assert list(outage) == ["src"] and pages["connection src"] in console.get("/").text
    assert "hook: sent" in incidents(console.get("/incidents", owner="ann"))["src"][1]
    assert list(incidents(console.get("/incidents", state="ended"))) == ["fixed"]
    assert list(incidents(console.get("/incidents", state="silenced"))) == ["refused"]
    assert list(incidents(console.get("/incidents")))[-1] == "fixed"
    assert re.search("Ended at.*sent hook resolved.*sent hook opened", main_text(console.get(pages["table fixed"])))
    assert re.search("reloading.*failing hook opened .*503", main_text(console.get(pages["table refused"])))
    assert "发送失败" in console.get(pages["table refused"], lang="zh").text
    gone = console.get("/incidents/0123")
    assert gone.status == 404 and "retention" in gone.text

    assert "/ack" not in Visitor(console).sign_in("viewer").get(pages["connection src"]).text
    operator = Visitor(console).sign_in("operator")
    page = operator.get(pages["connection src"])
    assert f'href="/tables/held/partitions/{DAY}"' in page.text
    assert operator.post(form_of(page)).status == 400
    assert operator.post(form_of(page), reason="the <DBA> knows").headers["Location"] == pages["connection src"]
    assert "by operator the <DBA> knows" in main_text(operator.get(pages["connection src"]))
    assert shop.history.sql("select kind from incidents where acknowledged_by is not null") == [("connection",)]


def test_an_hourly_table_shows_its_worst_hour(any_shop, redis, console):
    any_shop.both("create table log (id int primary key); insert into log values (1)")
    any_shop.configure('{ name = "log"; every = "hour"; }', redis=redis, defaults="")
    act(any_shop, "accept", "log", "--date", f"{DAY}..2026-12-25T00", "--reason", "a backfill")
    signal(redis, "log", "running", date=f"{DAY}T07")
    console.start()
    assert f"syncing log {DAY}T07 closed 24 of 25 hours open" in lines(console.get("/"))["log"][2]
    assert "23 of 24 hours open" in lines(console.get("/", date=DAY))["log"][2]
    assert "1 of 24 hours open" in lines(console.get("/", date="today"))["log"][2]


def test_without_tick_only_a_whole_idle_day_is_warned_of(shop, console):
    shop.create("t")
    shop.configure('{ name = "t"; }')
    act(shop, "run")
    for now, warned in (("2026-12-26T00:50:00Z", False), ("2026-12-26T04:00:00Z", True)):
        page = console.start(now=now).get("/")
        assert lines(page)["t"][0] == "waiting" and ("No tick or run has recorded" in page.text) == warned
        console.stop()


def test_a_long_list_is_paged_with_its_filter(shop, console):
    shop.configure(", ".join(f'{{ name = "t{number:03}"; owner = "a&b"; }}' for number in range(105)),
                   top='timezone = "America/New_York";')
    console.start()
    first = console.get("/", owner="a&b")
    assert f"data of {EARLIER}" in main_text(first) and "updated at 20:00" in main_text(first)
    following = html.unescape(re.search(r'rel="next" href="([^"]*page=[^"]*)"', first.text)[1])
    assert following == "?owner=a%26b&page=2"
    assert [*lines(first), *lines(console.get("/" + following))] == [f"t{number:03}" for number in range(105)]
