"""What the history keeps of rules."""

import pytest

from lab import DAY, ROOT
from receivers import channels
from relay import Relay
from ruled_shop import SELDOM_CRITICAL, configure, stock
from shop import Shop, at

KEPT = ("rules", "severity_before_rules", "severity", "findings")


def test_rules_are_stored_plainly_and_read_back_whole(any_shop, lab):
    shop = stock(any_shop, '{ check = "rows"; min = 12; severity = "critical"; }',
                 '{ check = "range"; column = "v"; min = "4"; allow = "1"; name = "四"; }',
                 '{ check = "sql"; name = "q"; query = "select id, v from t where id in (1, 3) order by id"; }',
                 settings=SELDOM_CRITICAL)
    shop.target.sql("update t set v = 101 where id = 9")
    checked = lab.run().table
    assert (checked["severity_before_rules"], checked["severity"]) == ("warning", "critical")
    for stored in (lab.call("history", "--format", "json").json["checks"][0],
                   lab.call("report", "--format", "json").table):
        assert [stored[name] for name in KEPT] == [checked[name] for name in KEPT]
    assert shop.history.sql("select name, kind, status, severity, origin, failing_rows, target_rows "
                            "from current_rules where name <> '四' order by name") == [
        ("not_null:v", "not_null", "broken", "warning", "source", 2, 10),
        ("q", "sql", "broken", "warning", None, 2, 10),
        ("range:v", "range", "broken", "warning", "sync", 1, 10),
        ("rows", "rows", "broken", "critical", "source", 2, 10)]
    assert shop.history.sql("select row_key from rule_keys where rule_ordinal = 0 order by ordinal") == [
        ('{"id":"1"}',), ('{"id":"2"}',)]
    assert sorted(shop.history.sql("select cause from alert_causes")) == [("broken_rule",), ("unexplained",)]


def test_keys_are_pruned_as_row_values_and_rules_with_their_check(any_shop, lab):
    shop = stock(any_shop, days=("2026-12-23", DAY), top='retention = { row_values = "2d"; metrics = "5d"; };')
    lab.run("--no-alert", date="2026-12-23", **at("2026-12-24T01:00:00Z"))
    lab.run("--no-alert", **at("2026-12-27T01:00:00Z"))
    old = lab.call("report", "--date", "2026-12-23", "--format", "json").table
    assert (old["rules"][0]["failing"], old["rules"][0]["keys"]) == (2, [])
    assert any("keys" in note and "retention.row_values" in note for note in old["notes"])
    assert shop.history.sql("select distinct check_id from rule_keys") == [(2,)]
    lab.run("--no-alert", **at("2026-12-30T01:00:00Z"))
    assert shop.history.sql("select distinct check_id from rule_results order by 1") == [(2,), (3,)]


@pytest.mark.parametrize("masked", [False, True])
def test_a_key_reaches_no_alert_and_a_masked_one_nothing(any_shop, lab, receivers, masked):
    shop, secret = any_shop, "13812345678"
    others = [receivers.http(kind) for kind in ("slack", "teams", "dingtalk", "wecom", "feishu", "pagerduty",
                                                "alertmanager")]
    mailbox = receivers.smtp()
    shop.both(f"create table t (id text primary key, dt text, v int); insert into t values ('{secret}', '{DAY}', null)")
    configure(shop, '{ check = "sql"; name = "q"; query = "select id from t"; }', top='metrics_file = "m.prom";',
              settings='level = "L3";' + 'mask_columns = ["id"];' * masked)
    lab.replace_in_config(channels(shop.hook.channel("hook")), channels(
        shop.hook.channel("hook"), mailbox.channel("mail"), *(other.channel(other.kind) for other in others)))
    assert lab.run().table["rules"][0]["keys"] == [{"id": "***" if masked else secret}]

    assert all("not_null:v" in receiver.texts[0] for receiver in (shop.hook, mailbox, *others))
    lab.call("trend", "--until", DAY, "--html", "trend.html")
    never = [*(request.raw.decode() for hook in (shop.hook, *others) for request in hook.requests), *mailbox.texts,
             shop.gate("t", "--format", "json").out, lab.call("trend", "--until", DAY, "--format", "json").out,
             *((lab.folder / name).read_text() for name in ("m.prom", "trend.html")),
             *(str(shop.history.sql(f"select * from {table}"))
               for table in ("outbox", "incidents", "incident_tables", "rule_results", "remarks"))]
    assert [text for text in never if secret in text] == []

    shown = [lab.call("report", "--html", "r.html", "--csv", "r.csv").out, lab.call("history", "t").out,
             lab.call("history", "--format", "json").out, str(shop.history.sql("select * from rule_keys")),
             *((lab.folder / name).read_text() for name in ("r.html", "r.csv"))]
    assert [secret in text for text in shown] == [not masked] * len(shown)
    if shop.history.engine == "sqlite":
        assert (secret.encode() in b"".join(path.read_bytes() for path in lab.folder.glob("history.db*"))) != masked


def test_a_superseded_snapshot_is_judged_by_todays_rules_and_masks(any_shop, lab):
    shop, days = any_shop, ("2026-12-23", DAY)
    shop.source.sql("create table t (id int primary key, v int); insert into t values (7, null), (8, 1)")
    shop.target.sql("create table t (id int, v int, dt text); insert into t values "
                    + ", ".join(f"(7, null, '{day}'), (8, 1, '{day}')" for day in days))
    snapshot = 'key = "id"; partition = { target = "dt"; };'
    configure(shop, defaults=snapshot)
    for day in days:
        assert lab.run(date=day).table["rules"][0]["keys"] == [{"id": "7"}]
    configure(shop, defaults=snapshot + 'mask_columns = ["id"];')
    again = lab.run(date=days[0]).table
    assert (again["method"], len(again["findings"]), again["rules"][0]["keys"]) == ("history", 1, [{"id": "***"}])
    lab.replace_in_config('"not_null";', '"not_null"; allow = "1";')
    assert (lab.run(date=days[0]).table["severity"], shop.gate("t", date=days[0]).code) == ("none", 0)


def test_many_rules_cost_no_more_round_trips(lab, receivers):
    shop = Shop(lab, receivers.http("anything"), "postgresql")
    with Relay(shop.history) as relay:
        lab.history = relay.url
        stock(shop, *(f'{{ check = "range"; column = "v"; max = "0"; name = "r{n}"; }}' for n in range(60)))
        assert lab.run().code == 1
        assert relay.trips_to_record() <= 25
    assert shop.history.sql("select count(*) from rule_keys") == [(60 * 8 + 2,)]


def test_an_upgrade_keeps_a_users_view_of_alert_causes(lab, receivers):
    shop = stock(Shop(lab, receivers.http("anything"), "postgresql"))
    shop.history.sql("create table schema_versions (version integer primary key, applied_at timestamptz);"
                     + "".join(path.read_text() for path in sorted(ROOT.glob("schema/00[1-7]*.sql")))
                     + "insert into schema_versions values (7); create view mine as select cause from alert_causes")
    assert lab.run().code == 1
    assert shop.history.sql("select cause from mine") == [("broken_rule",)]
