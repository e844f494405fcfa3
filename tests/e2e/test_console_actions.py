"""The POSTs of the API."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from lab import DAY
from servers import Redis, wait_until
from shop import NIGHT, Blocker, at, verdict

RULE = 'rules = ( { name = "v is set"; check = "not_null"; column = "v"; } );'
ODD = "订单 'a'/b"


def post(console, what, user="operator_rows", **members):
    return console.post(f"/api/v1/{what}", members, user)


def logged(shop):
    columns = "kind, subject, partition_id, detail, reason, acted_by, via"
    return shop.history.sql(f"select {columns} from actions order by id")


def test_an_operator_acts_as_the_commands_do_and_each_action_is_recorded(any_shop, console):
    shop = any_shop
    shop.create("t", "u")
    shop.target.sql("delete from t where id = 2; delete from u where id = 3")
    shop.configure(f'{{ name = "t"; {RULE} }}, {{ name = "u"; id = "{ODD}"; }}')
    assert shop.lab.run(**at(NIGHT)).code == 1
    console.start(now="2026-12-25T02:00:00Z")

    acked = post(console, "acks", table="T", date=20261224, reason="on it", close=False)
    assert (acked.status, acked.json["by"], acked.json["closed"]) == (200, "operator_rows", False), acked
    assert [(each["subject"], each["partition"]) for each in acked.json["incidents"]] == [("t", DAY)]
    assert post(console, "acks", table=ODD, close=True, date=None).json["closed"]

    silenced = post(console, "silences", table="t*", reason="<b>'; --", **{"for": "2h"})
    assert silenced.status == 200 and silenced.json["until"].startswith("2026-12-25T04:0"), silenced
    assert post(console, "silences", table="t*", **{"for": 0}).status == 200

    accepted = post(console, "acceptances", "operator", table="t", date="yesterday", reason=" tests ", by="ann")
    gate = shop.gate("t", "--format", "json", now="2026-12-25T02:05:00Z")
    assert (accepted.status, gate.code, accepted.json) == (200, 0, gate.json)
    assert gate.json["tables"][0]["accepted_by"] == "operator (for ann)"

    terms = {"reason": "known", "for": "30d"}
    waived = post(console, "waivers", table=ODD, column=["V", "dt"], **terms)
    assert [(each["kind"], each["name"]) for each in waived.json["waivers"]] == [("column", "v"), ("column", "dt")]
    assert post(console, "waivers", "operator", table="t", rule="v is set", **terms).status == 200
    assert post(console, "waivers", table="t", key="id=424242", **terms).json["waivers"][0]["key"] == "id=424242"
    ended = post(console, "waivers", "operator", table="t", key=["id=424242"], **{"for": 0})
    assert (ended.status, ended.json["partitions_to_check"], ended.json["waivers"][0]["key"]) == (200, 0, None), ended

    for command in (["ack", "*", "--reason", "mine"], ["silence", "t", "--for", "1h", "--date", DAY],
                    ["accept", ODD, "--date", DAY, "--reason", "fine"], ["waive", ODD, "--column", "v", "--for", "0"]):
        outcome = shop.lab.call(*command, env={"SUDO_USER": "bo", "ODSRECON_NOW": "2026-12-25T02:10:00Z"})
        assert outcome.code == 0, outcome
    assert logged(shop) == [
        ("ack", "t", DAY, None, "on it", "operator_rows", "api"),
        ("close", ODD, DAY, None, None, "operator_rows", "api"),
        ("silence", "t*", "", None, "<b>'; --", "operator_rows", "api"),
        ("end_silence", "t*", "", None, None, "operator_rows", "api"),
        ("accept", "t", DAY, "verdict", "tests", "operator (for ann)", "api"),
        ("waive", ODD, "", "column v", "known", "operator_rows", "api"),
        ("waive", ODD, "", "column dt", "known", "operator_rows", "api"),
        ("waive", "t", "", "rule v is set", "known", "operator", "api"),
        ("waive", "t", "", "key id", "known", "operator_rows", "api"),
        ("end_waiver", "t", "", "key id", None, "operator", "api"),
        ("ack", "t", DAY, None, "mine", "bo", "command"),
        ("silence", "t", DAY, None, None, "bo", "command"),
        ("accept", ODD, DAY, "verdict", "fine", "bo", "command"),
        ("end_waiver", ODD, "", "column v", None, "bo", "command")]

    # An action that cannot be recorded is not done.
    shop.history.sql("alter table actions rename to hidden")
    assert post(console, "silences", table="t", reason="lost", **{"for": "1h"}).status == 503
    assert post(console, "acceptances", table="t", date="2026-12-23", reason="lost").status == 503
    assert shop.history.sql("select reason from silences union select reason from acceptances").count(("lost",)) == 0


ON_DAY = {"table": "t", "date": DAY}
SYNCED = {**ON_DAY, "status": "success"}
WAIVED = {"table": "t", "for": "1d", "reason": "r"}
REFUSED = [
    ("acks", b"", 400, "must be a JSON object"),
    ("acks", b'["t"]', 400, "must be a JSON object"),
    ("acks", b"table=t", 400, "not valid JSON, at line 1"),
    ("acks", b'{"table": "t"} {}', 400, "not valid JSON"),
    ("acks", b'{"table": "t"}\0', 400, "the body"),
    ("acks", b'{"table": "t", "table": "*"}', 400, "a member twice"),
    ("acks", b'{"table": "t\\u0000"}', 400, "NUL"),
    ("acks", b'{"table": "\xff"}', 400, "not UTF-8"),
    ("acks", b'{"table": ' + b"[" * 5000, 400, "nested too deeply"),
    ("acks", {}, 400, "needs `table`"),
    ("acks", {"table": ["t"]}, 400, "`table` must be a string"),
    ("acks", {"table": "t" * 1001}, 400, "`table`: at most 1000 bytes"),
    ("acks", {"table": "t", "close": "false"}, 400, "`close` must be true or false"),
    ("acks", {"table": "t", "reasn": "r"}, 400, "Did you mean reason?"),
    ("acks", {"table": "t", "reason": "é" * 501}, 400, "`reason`: at most 500 characters"),
    ("acks", {"table": "t", "by": "b" * 101}, 400, "`by`: at most 100 characters"),
    ("acks", {"table": "t", "date": f"{DAY}..{DAY}"}, 400, "`date`: ack takes one day or hour"),
    ("acks", {"table": "nothing"}, 404, "has no table nothing"),
    ("silences", {"table": "t"}, 400, "say for how long"),
    ("silences", {"table": "t", "for": "a --b"}, 400, '`for`: "a --b" is not a duration'),
    ("silences", {"table": "t", "for": 60}, 400, '`for`: "60" is not a duration'),
    ("silences", {"table": "t", "for": "400d"}, 400, "at most a year"),
    ("silences", {"table": "nothing", "for": "1h"}, 404, "has no table"),
    ("acceptances", {**ON_DAY, "reason": " "}, 400, "accept needs `reason`"),
    ("acceptances", {"table": "t", "reason": "r"}, 400, "accept needs `date`"),
    ("acceptances", {"table": "t", "date": f"{DAY}T13", "reason": "r"}, 400, "its partitions are days"),
    ("acceptances", {"table": "t", "date": f"2020-01-01..{DAY}", "reason": "r"}, 400, "one request is 1000"),
    ("acceptances", {"table": "broken", "date": DAY, "reason": "r"}, 503, "has a mistake"),
    ("acceptances", {"table": "*", "date": DAY, "reason": "r"}, 404, "has no table"),
    ("waivers", WAIVED, 400, "just one of `column`, `key` and `rule`"),
    ("waivers", {**WAIVED, "column": []}, 400, "just one of"),
    ("waivers", {**WAIVED, "column": [["v"]]}, 400, "`column` must be a string, or an array of strings"),
    ("waivers", {**WAIVED, "column": ["v"] * 1001}, 400, "at most 1000 values"),
    ("waivers", {**WAIVED, "column": "v; drop table t"}, 400, "`column`: the source of t has no column"),
    ("waivers", {**WAIVED, "column": "v", "for": 0}, 400, "no such waiver is in force"),
    ("waivers", {**WAIVED, "column": "v", "table": "nothing"}, 404, "has no table"),
    ("checks", {"table": "t"}, 400, "needs `date`"),
    ("checks", {**ON_DAY, "sql": "select 1"}, 400, 'no member "sql"'),
    ("checks", {**ON_DAY, "table": "nothing"}, 404, "has no table"),
    ("signals", {**ON_DAY, "status": "done"}, 400, "must be success, running or failed"),
    ("signals", {"table": "t", "status": "success"}, 400, "signal needs `date`"),
    ("signals", {**SYNCED, "rows": -1}, 400, "rows is not a count"),
    ("signals", {**SYNCED, "rows": 1.5}, 400, "rows is not a count"),
    ("signals", {**SYNCED, "as_of": "late"}, 400, "as_of is not a time"),
    ("signals", {**SYNCED, "as_of": DAY, "as-of": DAY}, 400, "`as_of` twice"),
    ("signals", {**SYNCED, "alert": "false"}, 400, "`alert` must be true or false"),
    ("signals", {**SYNCED, "alert": True, "no-alert": True}, 400, "not both"),
    ("signals", {**SYNCED, "settled": True}, 400, 'no member "settled"'),
    ("signals", {**SYNCED, "date": f"2026-12-23..{DAY}", "rows": 3}, 400, "`rows` is the count of one partition"),
    ("signals", {**SYNCED, "table": "timed"}, 400, "signal = false"),
    ("signals", {**SYNCED, "table": "nothing"}, 404, "has no table"),
]


def test_a_wrong_request_says_why_and_changes_nothing(shop, redis, console):
    shop.create("t")
    shop.configure('{ name = "t"; }, { name = "timed"; signal = false; }, { name = "broken"; level = "L9"; }',
                   redis=redis)
    console.start()
    for what, body, status, words in REFUSED:
        reply = console.request("POST", f"/api/v1/{what}", body if isinstance(body, bytes) else json.dumps(body))
        assert reply.status == status and words in reply.json["error"], (what, str(body)[:200], reply)
    described = console.get("/api/v1/openapi.json").json["paths"]
    for what in {case[0] for case in REFUSED}:
        schema = described[f"/api/v1/{what}"]["post"]["requestBody"]["content"]["application/json"]["schema"]
        taken = re.search(r"there are (.*)\)", post(console, what, unknown=1).json["error"])[1].split(", ")
        assert sorted(schema["properties"]) == sorted(taken)
    assert (logged(shop), redis.cli("keys", "*")) == ([], "")


def test_a_check_needs_a_table_that_is_known_and_an_acceptance_the_sync_that_it_saw(shop, redis, console):
    shop.create("dim_a")
    shop.configure('{ name = "dim_*"; }', redis=redis)
    console.start()
    assert post(console, "signals", table="dim_a", date=DAY).status == 202
    assert post(console, "checks", table="dim_a", date=DAY).status == 202
    shop.tick()
    for mistyped in ("dim_b", "DIM_A"):
        refused = post(console, "checks", table=mistyped, date=DAY)
        assert refused.status == 404 and "fits a glob" in refused.json["error"], refused
    assert console.get("/api/v1/gate", table="dim_*", date=DAY).status == 200
    assert post(console, "checks", table="dim_a", date="2026-12-23").status == 202

    # The second day is synced again once the gates have been read.
    shop.history.sql("create trigger sync after insert on acceptances begin "
                     f"update partitions set sync_id = 'another' where day = '{DAY}'; end")
    overtaken = post(console, "acceptances", table="dim_a", date=f"2026-12-23..{DAY}", reason="r")
    assert (overtaken.status, shop.history.sql("select * from acceptances")) == (409, []), overtaken


def test_a_signal_moves_the_gate_at_once_and_needs_only_redis(shop, servers, console):
    redis = Redis(servers.folder)
    try:
        shop.create("t")
        shop.configure('{ name = "t"; }, { name = "broken"; level = "L9"; }', redis=redis)
        console.start()
        body = b"\xef\xbb\xbf" + json.dumps({**ON_DAY, "rows": 3, "as-of": NIGHT, "no_alert": True}).encode()
        sent = console.request("POST", "/api/v1/signals", body, "scheduler",
                               {"Content-Type": "application/x-www-form-urlencoded"})
        held = json.loads(redis.cli("get", f"odsrecon:sync:t:{DAY}"))
        assert (sent.status, sent.json) == (202, {"recorded": True, "signals": [
            {"table": "t", "partition": DAY, "status": "success", "sync_id": held["sync_id"]}]})
        assert (held["rows"], held["alert"], held["as_of"]) == (3, False, "2026-12-25T01:00:00.000000Z")
        assert shop.tick()["t", DAY]["status"] == "match"
        assert shop.gate("t").code == 0

        asked = post(console, "checks", "scheduler", **ON_DAY, reason="patched")
        assert (asked.status, asked.json["checks"][0]["due"], shop.gate("t").code) == (202, True, 75), asked

        assert post(console, "signals", "scheduler", **ON_DAY, status="RUNNING").status == 202
        assert verdict(redis, "t") is None
        redis.cli("flushall")
        assert "the sync is running" in shop.gate("t").out
        hours = post(console, "signals", "scheduler", table="broken", date=f"{DAY}T01..{DAY}T02", status="failed")
        assert [each["partition"] for each in hours.json["signals"]] == [f"{DAY}T01", f"{DAY}T02"]
        assert logged(shop) == [(*line, "scheduler", "api") for line in (
            ("signal", "t", DAY, "success", None), ("check", "t", DAY, None, "patched"),
            ("signal", "t", DAY, "running", None), ("signal", "broken", f"{DAY}T01", "failed", None),
            ("signal", "broken", f"{DAY}T02", "failed", None))]

        history = shop.lab.history_path
        history.rename(history.with_name("away.db"))
        history.mkdir()
        unrecorded = post(console, "signals", "scheduler", **ON_DAY, status="failed")
        assert (unrecorded.status, unrecorded.json["recorded"]) == (202, False)
        assert json.loads(redis.cli("get", f"odsrecon:sync:t:{DAY}"))["status"] == "failed"
        assert f"scheduler signalled failed for t {DAY}, which is not recorded" in console.log.read_text()
        assert post(console, "acks", table="t").status == 503
    finally:
        redis.stop()
    assert post(console, "signals", "scheduler", **SYNCED).status == 503


def test_waivers_open_one_session_on_the_source_and_otherwise_go_by_the_history(pg_shop, console):
    shop = pg_shop
    shop.create("t", "unchecked")
    shop.configure('{ name = "t"; }, { name = "unchecked"; }')
    assert shop.lab.run("--tables", "t", **at(NIGHT)).code == 0
    console.start()
    blocker = Blocker(shop.source, "t")
    with ThreadPoolExecutor() as threads:
        try:
            first = threads.submit(post, console, "waivers", **WAIVED, column="v")
            wait_until(blocker.has_a_reader_waiting, "the first waiver to ask the source")
            assert post(console, "waivers", **WAIVED, column="dt").status == 200
            unseen = post(console, "waivers", **{**WAIVED, "table": "unchecked"}, column="v")
            assert unseen.status == 503 and "try again" in unseen.json["error"], unseen
        finally:
            blocker.release()
        assert first.result().status == 200
    assert post(console, "waivers", **{**WAIVED, "table": "unchecked"}, column="v").status == 200
    others = "select 1 from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
    wait_until(lambda: not shop.source.sql(others), "the console to leave the source")
