"""What the API reads, held to the commands and to its OpenAPI document."""

import re
import subprocess
from urllib.parse import quote

from jsonschema import Draft202012Validator

from api_document import DOCUMENT, OPERATIONS, DocumentedApi
from lab import DAY, ROOT
from shop import NIGHT, at, signal

GATE = "/api/v1/gate"
ODD = "a/b 订单&x"
STATUS_OF_EXIT = {0: 200, 1: 409, 75: 425, 2: 503}


def open_shop(shop, redis):
    """A table in each state that a gate can show."""
    shop.create("dim_a", "dim_b", "differs", "waits", "ruled", "hourly", "found_1", "left", ODD)
    shop.target.sql("delete from differs where id = 1; update differs set v = 9 where id = 2")
    plain = ", ".join(f'{{ name = "{name}"; }}' for name in ("dim_a", "dim_b", "waits", "absent", "left", "found_*"))
    shop.configure(plain + f""",
        {{ name = "differs"; level = "L3"; owner = "trade"; }},
        {{ name = "ruled"; rules = ( {{ check = "range"; column = "v"; max = "2"; severity = "minor"; }} ); }},
        {{ name = "hourly"; partition = false; every = "hour"; }},
        {{ name = "{ODD}"; }},
        {{ name = "mistyped"; levl = 1; }}""", redis=redis)
    for table in ("dim_a", "dim_b", "differs", "absent", "ruled", "found_1", "left", ODD):
        signal(redis, table)
    checked = shop.tick()
    shop.lab.replace_in_config('{ name = "left"; }, ', "")
    return checked


def check_gates(api, lab):
    for tables, date, fail_on, status in [
            ("dim_a", DAY, "warning", 200), ("DIM_* found_*", "yesterday", "warning", 200),
            ("dim_a", "20261224", "minor", 200), ("dim_a", f"2026-12-23..{DAY}", "warning", 425),
            ("dim_? waits", DAY, "warning", 425), ("waits differs dim_a", DAY, "warning", 409),
            ("ruled", DAY, "warning", 200), ("ruled", DAY, "minor", 409), ("hourly", DAY, "warning", 425),
            ("h*", "last-hour", "warning", 425), ("differs absent", DAY, "warning", 503),
            ("dim_a mistyped", DAY, "warning", 503), ("found_9*", DAY, "critical", 425)]:
        reply = api.get(GATE, table=tables.split(), date=date, fail_on=fail_on)
        command = lab.call("gate", *tables.split(), "--date", date, "--fail-on", fail_on, "--format", "json",
                           **at(NIGHT))
        assert (reply.status, STATUS_OF_EXIT[command.code], reply.json) == (status, status, command.json), tables
    assert api.get(GATE, table=ODD, date=[DAY, DAY], wait="1h").status == 200


def check_refused_gates(api):
    for query, status, words in [
            ({"table": ["dim_a", "dim_c"]}, 404, "no table dim_c"), ({"table": "fact_*"}, 404, "matches fact_*"),
            ({"table": "left"}, 404, "no table left"), ({"table": "mistyped"}, 503, "levl"),
            ({"table": []}, 400, "needs `table`"), ({"table": ["", "dim_a"]}, 400, "`table` is empty"),
            ({"date": []}, 400, "needs `table` and `date`"), ({"date": "2026-02-30"}, 400, "`date`"),
            ({"date": f"{DAY}T03"}, 400, "its partitions are days"), ({"date": ["today", DAY]}, 400, "twice"),
            ({"fail-on": "minor"}, 400, "unknown parameter `fail-on`"), ({"fail_on": "none"}, 400, "not one of"),
            ({"fail_on": ""}, 400, "is empty"), ({"fail_on": ["minor", "critical"]}, 400, "twice"),
            ({"wait": "soon"}, 400, "`wait`"), ({"wait": "-1s"}, 400, "`wait`"), ({"wait": "61m"}, 400, "limit of 1h"),
            ({"table": "hourly", "date": f"2026-01-01..{DAY}"}, 400, "limit of 5000"),
            ({"table": "d*", "date": f"2020-01-01..{DAY}", "wait": "1h"}, 400, "limit of 5000")]:
        reply = api.get(GATE, **{"table": "dim_a", "date": DAY, **query})
        assert reply.status == status and words in reply.json["error"], (query, reply)
    assert api.get(GATE, user=None, table="dim_a", date=DAY).status == 401


def check_partitions(api, checked):
    for table in ("differs", "ruled", "absent", "left", ODD):
        assert api.get(f"/api/v1/tables/{quote(table, safe='')}/partitions/{DAY}").json == checked[table, DAY]
    hidden = api.get("/api/v1/tables/DIFFERS/partitions/yesterday", user="viewer").json
    assert (hidden["rows"], hidden["differences"]) == (checked["differs", DAY]["rows"], [])
    for path, status in [(f"waits/partitions/{DAY}", 404), (f"nothing/partitions/{DAY}", 404),
                         (f"dim_a/partitions/{DAY}T00", 404), ("dim_a/partitions/never", 400)]:
        assert api.get("/api/v1/tables/" + path).status == status, path


def newest(api):
    return {table["table"]: table for table in api.get("/api/v1/tables").json["tables"]}


def check_tables(api, checked):
    tables = newest(api)
    assert [(name, table["partition"], table["status"], table["open"]) for name, table in tables.items()] == [
        (ODD, DAY, "match", True), ("absent", DAY, "error", False), ("differs", DAY, "differ", False),
        ("dim_a", DAY, "match", True), ("dim_b", DAY, "match", True), ("found_1", DAY, "match", True),
        ("hourly", None, "waiting", False), ("mistyped", None, "error", False), ("ruled", DAY, "match", True),
        ("waits", None, "waiting", False)]
    assert (tables["differs"]["rows"], tables["differs"]["owner"]) == (checked["differs", DAY]["rows"], "trade")
    assert tables["absent"]["error"] == checked["absent", DAY]["error"] and "levl" in tables["mistyped"]["error"]


def check_metrics(api):
    text = api.get("/metrics", user="viewer").text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    assert 'odsrecon_table_status{table="differs",owner="trade",status="differ"} 1' in text
    assert "odsrecon_last_run" not in text and 'table="left"' not in text


def check_new_signals_close_gates_and_are_left_alone(api, shop, redis):
    assert shop.lab.run("--tables", "waits", "--force", **at(NIGHT)).code == 0
    assert api.get(GATE, table="waits", date=DAY).status == 200
    signal(redis, "waits")
    signal(redis, "dim_b", "running")
    signal(redis, "found_1", "done")

    def stored():
        keys = sorted(redis.cli("keys", "*").splitlines())
        return keys, redis.cli("mget", *keys), shop.history.sql("select * from partitions order by 1, 2")

    before = stored()
    for table, status, shown in [("waits", 425, "waiting"), ("dim_b", 425, "waiting"), ("found_1", 503, "error")]:
        assert api.get(GATE, table=table, date=DAY).status == status
        assert [newest(api)[table][name] for name in ("status", "open", "rows")] == [shown, False, None]
    assert api.get(GATE, table="waits", date=DAY, wait="100ms").json["tables"][0]["sync_id"] is None
    assert stored() == before


def check_actions(api):
    partition = {"table": "differs", "date": DAY}
    for path, members in [("acks", partition), ("silences", {**partition, "for": "2h", "reason": "known"}),
                          ("waivers", {"table": "differs", "column": "v", "for": "1d", "reason": "known"}),
                          ("acceptances", {**partition, "reason": "on purpose"}),
                          ("checks", {"table": "dim_a", "date": DAY}),
                          ("signals", {"table": "ruled", "date": DAY, "status": "success", "rows": 3})]:
        path = "/api/v1/" + path
        assert api.post(path, members).status < 300
        assert api.post(path, members, user="viewer").status == 403
        assert api.post(path, {**members, "table": "nothing"}).status == 404
        assert api.post(path, {}).status == 400
    tables = newest(api)
    assert [tables["differs"][name] for name in ("status", "open", "accepted_reason")] == ["differ", True, "on purpose"]
    assert (tables["dim_a"]["open"], api.get(GATE, table="dim_a", date=DAY).status) == (False, 425)


def test_replies_are_those_of_the_commands_and_of_the_document(any_shop, lab, redis, console):
    checked = open_shop(any_shop, redis)
    api = DocumentedApi(console.start())
    check_gates(api, lab)
    check_refused_gates(api)
    check_partitions(api, checked)
    check_tables(api, checked)
    check_metrics(api)
    check_new_signals_close_gates_and_are_left_alone(api, any_shop, redis)
    check_actions(api)
    incidents = lab.call("alert", "list", "--format", "json", **at(NIGHT)).json["incidents"]
    assert incidents and api.get("/api/v1/incidents").json == {"incidents": incidents}
    assert api.get("/api/v1/openapi.json").json == {**DOCUMENT, "servers": [{"url": "/"}]}
    api.get("/healthz", user=None)
    assert {(method, path) for method, path, status in api.seen if status < 300} == set(OPERATIONS)


def test_the_document_has_each_route_for_programs_with_its_role_and_no_other():
    lines = re.findall(r'\{"(\w+)", "([^"]+)", ROLE_(\w+), ROUTE_FOR_PROGRAMS,',
                       " ".join((ROOT / "service/console/routes.c").read_text().split()))
    routes = {(method, path): [] if role == "NOBODY" else [{"token": [role.lower()]}] for method, path, role in lines}
    assert routes == {key: operation["security"] for key, operation in OPERATIONS.items()}
    for schema in DOCUMENT["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
