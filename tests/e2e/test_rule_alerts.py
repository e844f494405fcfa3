"""What a broken rule does to incidents, gates and acceptances."""

import pytest

from lab import DAY
from receivers import channels
from ruled_shop import NULLS, ODD_NAME, SELDOM_CRITICAL, configure, events, odd_rule, stock
from shop import NIGHT, at, signal

REPAIR = "update t set v = 1 where v is null"
BREAK_RANGE = "update t set v = 101 where id = 9"


def accept(shop):
    assert shop.lab.call("accept", "t", "--date", DAY, "--reason", "known").code == 0
    assert shop.gate("t").code == 0


def mail_to(shop, receivers, *languages):
    mailboxes = [receivers.smtp() for _ in languages]
    shop.lab.replace_in_config(channels(shop.hook.channel("hook")), channels(
        *(box.channel(language, f'language = "{language}";') for box, language in zip(mailboxes, languages))))
    return mailboxes


def test_a_broken_rule_is_worded_in_each_language_and_resolves(shop, lab, receivers):
    english, chinese = mail_to(stock(shop), receivers, "en", "zh")
    lab.run()
    shop.target.sql(BREAK_RANGE)
    lab.run()
    shop.both(f"{REPAIR}; update t set v = 9 where id = 9")
    lab.run()
    assert [mail["Subject"] for mail in english.mails] == [
        f"odsrecon WARNING: t {DAY} breaks rule not_null:v",
        f"odsrecon CRITICAL: t {DAY} differs, and breaks 2 rules (worse than before)",
        f"odsrecon RECOVERED: t {DAY} now matches, and passes its rules"]
    assert english.texts[0].count(NULLS) == 1 and "differ" not in english.texts[0]
    assert "range:v is broken: 1 row whose v is out of range (10%); the sync is at fault" in english.texts[1]
    assert chinese.mails[0]["Subject"] == f"odsrecon 警告：t {DAY} 违反规则 not_null:v"
    assert "规则 not_null:v 未通过：2 行的 v 为空（20%）；源端存在同样的问题" in chinese.texts[0]
    assert "规则 range:v 未通过：1 行的 v 超出范围（10%）；问题出在同步" in chinese.texts[1]
    assert "is broken" not in chinese.texts[1] and "规则均已通过" in chinese.mails[2]["Subject"]


def test_a_table_of_rules_alone_has_no_source_in_its_alerts_or_gate(shop, lab, receivers):
    stock(shop, '{ check = "rows"; min = 11; }', settings='baseline = "none";')
    english, chinese = mail_to(shop, receivers, "en", "zh")
    lab.run()
    assert "Rows: target 10\n" in english.texts[0] and "source" not in english.texts[0]
    assert "规则 rows 未通过：共 10 行，而要求至少 11 行" in chinese.texts[0] and "源端" not in chinese.texts[0]
    shop.target.sql(f"{REPAIR}; insert into t values (11, '{DAY}', 1)")
    lab.run()
    assert english.mails[1]["Subject"] == f"odsrecon RECOVERED: t {DAY} now passes its rules"
    assert shop.gate("t").out == f"t {DAY}: open (match; its rules pass)\n"


def test_a_rules_name_stays_text_in_mail_and_chat(shop, lab, receivers):
    stock(shop, odd_rule()).both(REPAIR)
    mailbox, slack = receivers.smtp(), receivers.http("slack")
    lab.replace_in_config(channels(shop.hook.channel("hook")),
                          channels(mailbox.channel("mail"), slack.channel("slack")))
    assert lab.run().table["rules"][2]["name"] == ODD_NAME
    (mail,) = mailbox.mails
    assert "=1+1" in mail["Subject"]
    assert "&lt;!here&gt;" in slack.texts[0] and "<!here>" not in slack.texts[0]


def test_an_alert_has_room_for_many_rules(shop, lab, receivers):
    stock(shop, *(f'{{ check = "range"; column = "v"; max = "{n + 3}"; name = "r{n}"; }}' for n in range(150)))
    lab.run()
    assert [rule["name"] for rule in shop.hook.tables()[0]["rules"]] == ["not_null:v", *(f"r{n}" for n in range(7))]
    (mailbox,) = mail_to(shop, receivers, "en")
    lab.run()
    assert mailbox.texts[0].count("is broken") == 5 and "Also broken (3): r4, r5, r6\n" in mailbox.texts[0]


def test_a_further_rule_is_news_even_after_an_ack(any_shop, lab):
    shop = stock(any_shop)
    lab.run()
    (table,) = shop.hook.tables()
    assert NULLS in shop.hook.texts[0] and "keys" not in table["rules"][0]
    assert [metric for metric in table["metrics"] if metric["name"].startswith("nulls:")] == []
    lab.call("ack", "t")
    shop.both("update t set v = null where id = 3")
    lab.run()
    assert events(shop.hook) == [("opened", "warning")]
    for change, heard in ((BREAK_RANGE, True), (BREAK_RANGE, False), ("update t set v = 9 where id = 9", False),
                          (BREAK_RANGE, True)):
        lab.call("ack", "t")
        shop.both(change)
        lab.run()
        assert events(shop.hook) == [("worsened", "warning")] * heard
        assert shop.history.sql("select count(acknowledged_by) from open_incidents") == [(int(not heard),)]


def test_sides_that_begin_to_differ_are_news_too(shop, lab):
    stock(shop, settings=SELDOM_CRITICAL)
    lab.run()
    shop.target.sql("update t set v = 50 where id = 9")
    lab.run()
    assert events(shop.hook) == [("opened", "warning"), ("worsened", "warning")]


def test_news_that_a_silence_held_back_is_told_at_its_end(shop, lab):
    stock(shop)
    lab.run(**at(NIGHT))
    lab.call("silence", "t", "--for", "1h", **at(NIGHT))
    shop.both(BREAK_RANGE)
    lab.run(**at(NIGHT))
    assert events(shop.hook) == [("opened", "warning")]
    shop.tick("2026-12-25T02:30:00Z")
    assert events(shop.hook) == [("worsened", "warning")]


def test_a_rule_that_a_shallower_check_finds_is_added_to_the_incident(shop, lab):
    stock(shop).target.sql("update t set v = 50 where id = 8")
    lab.run()
    shop.both(BREAK_RANGE)
    for _ in range(2):
        assert lab.run("--level", "L1").table["severity"] == "warning"
    told = shop.hook.tables()[-1]
    assert (told["rows"]["changed"], [rule["passed"] for rule in told["rules"]]) == (1, [False, False])
    assert events(shop.hook) == [("opened", "critical"), ("worsened", "critical")]


@pytest.mark.parametrize("less", [("--level", "L1"), ("--sample", "0.5")])
def test_incident_and_gate_agree_after_a_shallow_rerun(any_shop, lab, less):
    shop = stock(any_shop)
    lab.run()
    shop.both(REPAIR)
    assert "the last verdict still stands" in str(lab.run(*less).table["notes"])
    assert (events(shop.hook), shop.gate("t").code) == ([("opened", "warning")], 1)
    lab.run()
    assert (events(shop.hook), shop.gate("t").code) == ([("resolved", "warning")], 0)

    shop.both(BREAK_RANGE)
    lab.run(*less)
    assert (events(shop.hook), shop.gate("t").code) == ([("opened", "warning")], 1)
    shop.both("update t set v = 9 where id = 9")
    lab.run(*less)
    assert (events(shop.hook), shop.gate("t").code) == ([("resolved", "warning")], 75)


@pytest.mark.parametrize("other_rule_is_broken", [False, True])
def test_a_rule_that_only_waits_resolves_nothing(any_shop, lab, redis, other_rule_is_broken):
    shop = any_shop
    shop.create("t", "users")
    shop.both("delete from users where id = 3" + "; update t set v = null where id = 1" * other_rule_is_broken)
    shop.configure('{ name = "users"; }, { name = "t"; rules = ({ check = "not_null"; column = "v"; }, '
                   '{ check = "references"; column = "v"; table = "users"; to = "id"; severity = "critical"; }); }',
                   redis=redis, top='metrics_file = "m.prom";')
    for table in ("t", "users"):
        signal(redis, table)
    shop.tick()
    assert events(shop.hook) == [("opened", "critical")]

    signal(redis, "users", "running")
    lab.call("signal", "t", "--date", DAY, **at(NIGHT))
    waited = shop.tick("2026-12-25T02:30:00Z")["t", DAY]
    assert waited["rules"][1]["passed"] is None and events(shop.hook) == []
    assert lab.call("history", "t", "--format", "json").json["checks"][0]["rules"] == waited["rules"]
    assert "references:v" not in (lab.folder / "m.prom").read_text()
    gate = shop.gate("t", now="2026-12-25T02:30:00Z")
    code, reason = (1, "not_null:v is broken") if other_rule_is_broken else (75, "waits for the sync of users")
    assert gate.code == code and reason in gate.out

    shop.both(f"insert into users values (3, '{DAY}', 3); {REPAIR}")
    signal(redis, "users")
    shop.tick("2026-12-25T02:40:00Z")
    assert events(shop.hook) == [("resolved", "critical")]


def test_the_gate_says_which_rules_close_it(any_shop, lab):
    shop = stock(any_shop)
    shop.both(BREAK_RANGE)
    lab.run()
    gate = shop.gate("t")
    assert (gate.code, gate.out) == (1, f"t {DAY}: closed (warning; {NULLS}; also broken: range:v)\n")
    told = shop.gate("t", "--format", "json").table
    assert (told["open"], told["status"]) == (False, "match")
    assert [(rule["name"], rule["failing"], rule["share"], rule["origin"]) for rule in told["broken_rules"]] == [
        ("not_null:v", 2, 0.2, "source"), ("range:v", 1, 0.1, "source")]
    assert shop.gate("t", "--fail-on", "critical").code == 0
    shop.target.sql("delete from t where id = 5")
    lab.run()
    assert shop.gate("t").out.endswith("; broken rules: not_null:v, range:v)\n")


@pytest.mark.parametrize("settings", ['level = "L3";', 'baseline = "none";'])
@pytest.mark.parametrize("change, holds", [
    (f"insert into t values (11, '{DAY}', 1)", True),
    ("update t set v = 1 where id = 1", True),
    ("update t set v = null where id = 3", False),
    ("update t set v = 1 where id = 1; update t set v = null where id = 3", False),
    (BREAK_RANGE, False)])
def test_an_acceptance_names_the_rules_and_rows_that_were_accepted(any_shop, lab, settings, change, holds):
    shop = stock(any_shop, settings=settings)
    lab.run()
    accept(shop)
    shop.both(change)
    lab.run()
    assert (shop.gate("t").code, len(events(shop.hook))) == ((0, 1) if holds else (1, 2))


def test_an_accepted_rule_does_not_excuse_the_comparison(shop, lab):
    shop.create("t")
    configure(shop, '{ check = "sql"; name = "q"; query = "select 1 as one"; severity = "critical"; }')
    lab.run()
    accept(shop)
    shop.both("delete from t")
    assert "the partition is empty" in str(lab.run().table["findings"])
    assert shop.gate("t").code == 1
