"""What each release wrote and offered, as recorded in tests/release, still holds for today's build."""

import json
import re
import sys

import pytest

from lab import DAY, ROOT

sys.path.insert(0, str(ROOT / "tests/release"))

from scenario import HISTORIES, RELEASES, Site, columns_of, rows_of  # noqa: E402

EVE = "2026-12-23"
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)

# The release let an error replace a verdict that differed. The migration brings the verdict back.
DIFFERED_THEN_FAILED = {"differed_then_error", "differed_then_accepted_error"}

GATES = {  # table: (exit code, status, accepted by)
    "matched": (0, "match", None),
    "fixed": (0, "match", None),
    "revisited": (0, "match", None),
    "differs": (1, "differ", None),
    "acknowledged": (1, "differ", None),
    "silenced": (1, "differ", None),
    "queued": (1, "differ", None),
    "accepted": (0, "differ", "bo"),
    "accepted_unsignalled": (0, "differ", "ann"),
    "accepted_error": (0, "error", "ann"),
    "retried": (2, "error", None),
    "unreachable": (2, "error", None),
    "late": (75, "waiting", None),
    "failed": (75, "waiting", None),
    "running": (75, "waiting", None),
    "unseen": (75, "waiting", None),
    "shallow": (75, "waiting", None),
}

OPEN_INCIDENTS = {  # subject: (problem, acknowledged by)
    "differs": ("data", None),
    "acknowledged": ("data", "ann"),
    "silenced": ("data", None),
    "queued": ("data", None),
    "accepted": ("data", "bo"),
    "accepted_unsignalled": ("data", "ann"),
    "accepted_error": ("error", "ann"),
    "differed_then_error": ("data", None),
    "differed_then_accepted_error": ("data", "ann"),
    "retried": ("error", None),
    "cold": ("unreachable", None),
    "late": ("sync_late", None),
    "failed": ("sync_failed", None),
    "pager": ("channel", None),
}


@pytest.fixture(params=[(release, history) for release in RELEASES for history in HISTORIES],
                ids=lambda pair: f"{pair[0].name}-{pair[1]}")
def site(request, lab, redis, receivers):
    """As the release left it, with every receiver up. Today's build has not opened the history yet."""
    release, history = request.param
    site = Site(release, lab, redis, receivers, history)
    site.restore()
    site.step_at("2026-12-25T02:00:00Z")
    return site


def ask(site, *arguments):
    outcome = site.call(*arguments)
    assert outcome.code == 0, outcome
    return outcome.json


def tick(site, now):
    """What it checked, as {(table, partition): status}, and what it sent, as {channel: [(event, subject)]}."""
    site.step_at(now)
    before = {name: len(hook.requests) for name, hook in site.hooks.items()}
    outcome = site.call("tick")
    assert outcome.code == 0, outcome
    tables = outcome.json["tables"] if outcome.out else []
    sent = {name: [(request.json["data"]["event"], request.json["data"]["subject"])
                   for request in hook.requests[before[name]:]] for name, hook in site.hooks.items()}
    return {(table["table"], table["partition"]): table["status"] for table in tables}, sent


def gate(site, table, date=DAY):
    return site.call("gate", table, "--date", date)


def pick(members, names):
    return {name: members[name] for name in names}


def recorded(release, kind=""):
    return [line for line in (release / "interface.txt").read_text().splitlines() if line.startswith(kind)]


def test_there_is_a_release_to_hold_to():
    assert "1.0.0" in [folder.name for folder in RELEASES]


def test_opening_keeps_every_table_view_column_and_row(site, lab):
    columns = columns_of(site.history)
    before = rows_of(site.history, columns)
    assert [relation for relation, rows in before.items() if not rows] == [], "the recording leaves these untested"
    ask(site, "history")
    after = rows_of(site.history, columns)  # fails if a relation or a column is gone

    shows_the_latest_check = {"partition_status", "table_status", "daily_totals"}
    for relation, rows in before.items():
        lost = [row for row in rows if row not in after[relation]]
        if relation in shows_the_latest_check:
            lost = [row for row in lost if str(row[0]) not in {*DIFFERED_THEN_FAILED, DAY}]  # a table, or their day
        assert lost == [], relation

    fresh = lab.database(site.history.engine)
    assert lab.call("history", env={"HISTORY": fresh.url}).code == 0
    assert columns_of(site.history) == columns_of(fresh)


def test_history_report_and_trend_show_what_was_found(site):
    stored = site.history.sql("select id, run_id, kind, sync_id, table_id, partition_id, status, severity, level, "
                              "error from checks order by id")
    checks = ask(site, "history", "--limit", "100")["checks"]
    names = ("check", "run", "kind", "sync_id", "table", "partition", "status", "severity", "level", "error")
    assert sorted(tuple(check[name] for name in names) for check in checks) == stored and len(stored) == 26
    assert [check["status"] for check in checks if check["table"] == "differed_then_error"] == ["error", "differ"]

    (differs,) = ask(site, "history", "differs", "--date", DAY)["checks"]
    counts = {"source": 4, "target": 3, "missing": 2, "extra": 1, "changed": 1, "in_flight": 1}
    assert pick(differs["rows"], counts) == counts
    assert (differs["owner"], differs["as_of"], differs["differs_since"]) == ("sales", "2026-12-25T00:30:00Z", DAY)
    rows = {row["key"]["id"]: row for row in differs["differences"]}
    assert {key: row["kind"] for key, row in rows.items()} == {"4": "missing", "5": "changed", "7": "missing",
                                                               "9": "extra"}
    assert rows["7"]["in_flight"] and pick(rows["5"]["columns"]["amount"], ("source", "target")) == {
        "source": "50", "target": "49"}
    sums = {(metric["group"] or {}).get("shop"): (metric["source"], metric["target"])
            for metric in differs["metrics"] if metric["name"] == "sum:amount"}
    assert sums == {None: ("220", "199"), "east": ("120", "49"), "west": ("100", "60"), "it's 西": ("0", "90")}
    assert [cause["code"] for cause in differs["causes"]] == ["schema_drift", "missed_updates"]
    assert [finding["column"] for finding in differs["schema"]] == ["note"]

    of_the_run = {table["table"]: table for table in ask(site, "report", differs["run"])["tables"]}
    assert len(of_the_run) == 13 and of_the_run["differs"]["differences"] == differs["differences"]
    assert of_the_run["acknowledged"]["shard_rows"] == {"shop.acknowledged_0": 2, "shop.acknowledged_1": 1}
    latest = {table["table"]: table["status"] for table in ask(site, "report", "--date", DAY)["tables"]}
    checked = {table: status for table, (_, status, _) in GATES.items() if status != "waiting"}
    assert pick(latest, checked) == checked

    trend = ask(site, "trend", "--days", "2", "--until", DAY)
    days = {table["table"]: [(day["worst"], day["now"]) for day in table["days"]] for table in trend["tables"]}
    assert days["matched"] == [("match", "match")] * 2 and days["fixed"] == [("critical", "match")] * 2
    assert days["late"] == [("match", "match"), ("late", "late")]
    assert {table["table"]: (table["late_days"], table["failed"]) for table in trend["late"]} == {
        "late": (1, 0), "failed": (0, 1)}
    assert pick(trend["totals"]["incidents"], ("open", "closed")) == {"open": len(OPEN_INCIDENTS), "closed": 2}


def test_gates_answer_as_they_did(site):
    keys = site.redis_keys()
    for table, expected in GATES.items():
        outcome = gate(site, table)
        assert (outcome.code, outcome.table["status"], outcome.table["accepted_by"]) == expected, table
        verdict = json.loads(keys.get(f"odsrecon:verdict:{table}:{DAY}", "{}"))
        verdict.pop("waiting_for", None)  # wording
        assert pick(outcome.table, verdict) == verdict
    assert [gate(site, table).code for table in DIFFERED_THEN_FAILED] == [1, 1]

    # Only a signal that nothing had seen is rewritten.
    assert [key for key, value in site.redis_keys().items() if keys.get(key) != value] == [
        f"odsrecon:sync:unseen:{DAY}"]
    site.redis.cli("flushall")
    assert [gate(site, table).code for table in ("matched", "differs", "accepted", "accepted_error")] == [0, 1, 0, 0]
    assert [gate(site, table).code for table in DIFFERED_THEN_FAILED] == [1, 1]


def test_an_acceptance_holds_for_the_same_differences_until_the_next_sync(site):
    tables = ("accepted", "accepted_unsignalled")
    assert site.call("run", "--date", DAY, "--tables", ",".join(tables)).code == 1
    assert [gate(site, table).code for table in tables] == [0, 0]
    site.step_redis(f"set odsrecon:sync:accepted:{DAY} success")
    assert gate(site, "accepted").code == 75
    assert site.call("run", "--date", DAY, "--tables", "accepted").code == 1
    assert gate(site, "accepted").code == 1


def test_queued_alerts_are_delivered_once_and_owed_checks_are_made(site):
    queued = site.history.sql("select event, subject, incident_id, message_id from outbox "
                              "where finished_at is null order by id")
    overview = ask(site, "alert", "list")
    assert {incident["subject"]: (incident["problem"], incident["acknowledged_by"])
            for incident in overview["incidents"]} == OPEN_INCIDENTS
    assert [(channel["name"], channel["queued"], channel["error"]) for channel in overview["channels"]] == [
        ("team", 0, None), ("pager", 2, "HTTP 503")]
    assert [(silence["pattern"], silence["by"], silence["reason"], silence["until"][:16])
            for silence in overview["silences"]] == [("silenced", "ann", "being loaded again", "2026-12-25T04:00")]

    checked, sent = tick(site, "2026-12-25T02:00:00Z")
    assert checked == {("revisited", EVE): "match", ("unseen", DAY): "match", ("shallow", DAY): "match"}
    assert ask(site, "history", "revisited", "--date", EVE)["checks"][0]["kind"] == "revisit"
    assert sorted(sent["pager"]) == [("opened", "queued"), ("resolved", "fixed")]
    pager = site.hooks["pager"]
    assert [(body["data"]["event"], body["data"]["subject"], body["data"]["incident"])
            for body in pager.bodies] == [alert[:3] for alert in queued]
    assert pager.accepted[0].headers["webhook-id"] == queued[0][3], "a receiver drops a repeat by this id"
    assert [(table["table"], table["rows"]["missing"]) for table in pager.tables()] == [("queued", 1)]
    assert sent["team"] == [("resolved", "pager")]

    assert tick(site, "2026-12-25T02:20:00Z") == ({}, {"team": [], "pager": []})
    assert [channel["queued"] for channel in ask(site, "alert", "list")["channels"]] == [0, 0]


def test_retries_the_silence_and_acknowledgements_run_their_course(site):
    site.step_source("alter table retried_away rename to retried")
    assert ("retried", DAY) not in tick(site, "2026-12-25T02:55:00Z")[0]

    checked, sent = tick(site, "2026-12-25T03:55:00Z")
    assert (checked["retried", DAY], checked["unreachable", DAY]) == ("match", "error")
    assert sent == {"team": [("resolved", "retried")], "pager": []}
    assert gate(site, "retried").code == 0 and gate(site, "differed_then_error").code == 1

    assert tick(site, "2026-12-25T04:05:00Z")[1] == {"team": [("opened", "silenced")],
                                                     "pager": [("opened", "silenced")]}

    # Four hours after they were told, channels are reminded of all that nobody has acknowledged or accepted.
    assert sorted(tick(site, "2026-12-25T05:30:00Z")[1]["team"]) == [
        ("reminder", subject) for subject in ("cold", "differed_then_error", "differs", "failed", "late", "queued")]


@each_release
def test_the_same_scenario_shows_all_of_the_released_interface(release, lab, redis, receivers):
    today = Site(release, lab, redis, receivers).interface()
    assert [line for line in recorded(release) if line not in today] == []


@each_release
def test_every_released_flag_is_parsed(release, lab):
    """--help is acted on only once all the other options have been taken."""
    flags = "\n".join(recorded(release, "flag "))
    for command in (line.removeprefix("command ") for line in recorded(release, "command ")):
        words = [word for flag, value in re.findall(rf"(?m)^flag {command} (-\S+)( VALUE)?", flags)
                 for word in ([flag, "1"] if value else [flag])]
        outcome = lab.call(*command.split(), *words)
        assert outcome.code == 0 and f"odsrecon {command}" in outcome.out, outcome
    assert lab.call("run", "--help", "--no-such-flag").code == 2


@each_release
def test_a_config_with_every_released_setting_loads(release, lab, redis, receivers):
    site = Site(release, lab, redis, receivers)
    lab.config_path.write_text((release / "every_setting.conf").read_text())
    assert len(ask(site, "alert", "list")["channels"]) >= 9
    assert site.call("validate", "--offline").code == 0
    lab.replace_in_config("offset =", "no_such_setting =")
    assert site.call("validate", "--offline").code == 2, "so the command reads even the innermost settings"


def test_a_waiver_or_a_new_setting_has_the_releases_incidents_checked_again(site, lab):
    tick(site, "2026-12-25T02:00:00Z")
    listed = ask(site, "report", "--date", DAY)["tables"]
    (rows,) = [table["differences"] for table in listed if table["table"] == "differs"]
    keys = [part for row in rows for part in ("--key", f"id={row['key']['id']}")]
    ask(site, "waive", "differs", *keys, "--reason", "known", "--for", "30d")
    ask(site, "waive", "differs", "--column", "note", "--reason", "known", "--for", "30d")
    lab.replace_in_config('name = "acknowledged";', 'name = "acknowledged"; thresholds = { rows = { warning = "100%"; '
                                                    'critical = "100%"; }; };')
    checked, _ = tick(site, "2026-12-25T02:01:00Z")
    assert checked == {("differs", DAY): "match", ("acknowledged", DAY): "differ"}
    assert [gate(site, table).code for table in ("differs", "acknowledged", "silenced")] == [0, 0, 1]
