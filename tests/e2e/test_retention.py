"""What the history keeps, what it never sees, and its views."""

import re

from lab import DAY, ROOT
from receivers import Reply
from shop import at, signal

DAYS = ["2026-12-21", "2026-12-22", "2026-12-23", DAY]


def count(shop, rows):
    return shop.history.sql(f"select count(*) from {rows}")[0][0]


def test_row_values_go_before_metrics_and_nothing_owed_is_lost(any_shop, lab, redis):
    shop = any_shop
    shop.create("t", days=DAYS)
    shop.target.sql(f"update t set v = 777 where v = 1 and dt = '{DAYS[1]}'")
    shop.configure('{ name = "t"; level = "L3"; sums = ["v"]; }', redis=redis,
                   top='retention = { row_values = "5d"; metrics = "20d"; }; tick = { retry_after = "1d"; };')
    shop.hook.always = Reply(503, "")
    for date in DAYS:
        signal(redis, "t", date=date)
    assert len(shop.tick()) == 4

    shop.tick("2026-12-29T12:00:00Z")
    assert count(shop, "differences") == 1
    shop.tick("2026-12-31T12:00:00Z")
    assert count(shop, "differences") == count(shop, "metrics where holds_row_value = 1") == 0
    assert count(shop, "metrics where name = 'sum:v'") == 4
    assert "no longer kept" in lab.call("report").out

    assert shop.tick("2027-01-20T12:00:00Z") == {}
    assert sorted(shop.checks("partition_id")) == [(DAYS[1],), (DAY,)]  # the open incident's, and the newest
    assert count(shop, "metrics where name = 'sum:v'") == count(shop, "syncs") == 2
    assert count(shop, "open_incidents where subject = 't'") == 1
    assert shop.gate("t", date=DAYS[1]).code == 1

    shop.hook.always = None
    assert shop.tick("2027-01-21T12:00:00Z") == {}
    assert ("t", DAYS[1]) in shop.alerts()


def test_a_schedule_does_not_come_back_to_pruned_days(shop, lab):
    shop.create("t", days=DAYS)
    shop.configure('{ name = "t"; }', top='retention = { metrics = "1d"; };')
    for checked, date in zip(DAYS, [*DAYS[1:], "2026-12-25"]):
        assert list(shop.tick(f"{date}T01:00:00Z")) == [("t", checked)]
    assert shop.tick("2026-12-25T02:00:00Z") == {}
    assert (DAYS[0],) not in shop.checks("partition_id") and count(shop, "runs") == len(shop.checks())


def test_run_prunes_too_and_zero_keeps_for_ever(shop, lab):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    for retention, now, kept in [("", "2026-12-25", 1), ("row_values = 0;", "2036-01-01", 2), ("", "2036-01-02", 2)]:
        shop.configure('{ name = "t"; }', top=f"retention = {{ {retention} }};")
        lab.run(**at(f"{now}T12:00:00Z"))
        assert count(shop, "differences") == kept
    assert len(shop.checks()) == 3


def test_run_prunes_though_the_metrics_file_cannot_be_written(shop, lab):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; }', top='metrics_file = "odsrecon.conf/m.prom";')
    lab.run(**at("2026-12-25T12:00:00Z"))
    lab.run(date="2035-12-30", **at("2035-12-31T12:00:00Z"))  # the first run after a long gap deletes nothing
    assert "m.prom" in lab.run(**at("2036-01-01T12:00:00Z")).err
    assert count(shop, "differences") == 1


def test_masked_values_are_compared_and_appear_nowhere(shop, lab):
    shop.both("create table t (card text primary key, dt text, pin int, phone text); create table loose (phone text)")
    shop.source.sql(f"insert into t values ('SECRET-a', '{DAY}', 7654321, 'SECRET-b'), ('SECRET-c', '{DAY}', 1, 'x');"
                    "insert into loose values ('SECRET-d')")
    shop.target.sql(f"insert into t values ('SECRET-a', '{DAY}', 7654329, 'SECRET-e'), ('SECRET-f', '{DAY}', 1, 'x');"
                    "insert into loose values ('SECRET-g')")
    shop.configure('{ name = "t"; partition = "dt"; sums = ["pin"]; group_by = ["phone"]; }, { name = "loose"; }',
                   defaults='level = "L3"; mask_columns = ["card", "p*"];')
    run = lab.run("--tables", "t")
    assert run.counts == [1, 1, 1]
    calls = [("run", "--date", DAY, "--verbose"), ("history", "t"), ("history", "--format", "json"),
             ("report", "--verbose", "--html", "r.html", "--csv", "r.csv"),
             ("trend", "--until", DAY, "--html", "t.html"),
             ("diff", shop.source.url, shop.target.url, "--mask-columns", "card,p*",
              "--html", "d.html", "--csv", "d.csv")]
    texts = {call: outcome.out + outcome.err for call in calls for outcome in [lab.call(*call)]}
    files = [*lab.folder.glob("*.html"), *lab.folder.glob("*.csv"), *lab.folder.glob("history.db*")]
    texts |= {path.name: re.sub("</?(mark|span)[^>]*>", "", path.read_text("latin-1")) for path in files}
    texts |= {"json": run.out, "alerts": str(shop.hook.bodies)}
    assert shop.alerts() and all("***" in texts[name] for name in ("r.html", "r.csv", "d.html", "d.csv"))
    assert [name for name, text in texts.items() if re.search("SECRET|76543[23]", text)] == []


def test_the_views_answer_as_the_manual_says(any_shop, lab, redis):
    shop = any_shop
    shop.create("t", "counted", days=DAYS[2:])
    shop.target.sql("delete from t where v = 1; delete from counted where v > 1 and id > 100")
    shop.configure('{ name = "t"; level = "L3"; }, { name = "counted"; level = "L1"; }', redis=redis)
    for table in ("t", "counted"):
        for date in DAYS[2:]:
            signal(redis, table, date=date)
    shop.tick()
    shop.target.sql(f"insert into t values (1, '{DAYS[2]}', 1)")
    lab.run("--tables", "t", date=DAYS[2], **at("2026-12-25T02:00:00Z"))

    ask = shop.history.sql
    assert ask("select table_id, partition_id, differing_rows from table_status order by 1") == [
        ("counted", DAY, 2), ("t", DAY, 1)]
    assert ask("select partitions, matching, differing, differing_rows from daily_totals order by day") == [
        (2, 2, 0, 0), (2, 0, 2, 3)]
    assert ask("select partition_id, kind, row_key from current_differences") == [(DAY, "missing", '{"id":"100001"}')]
    assert ask("select target_value from current_metrics where table_id = 't' and name = 'rows' order by day") == [
        ("3",), ("2",)]
    assert count(shop, "(select distinct table_id, partition_id from alert_causes) a") == 3
    assert ask("select subject from open_incidents order by 1") == [("counted",), ("t",)]
    assert ask(f"select delay_seconds / 600 from sync_times where day = '{DAY}'") == [(6,), (6,)]

    manual = (ROOT / "docs/history.md").read_text()
    views = re.findall(r"CREATE VIEW (\w+)", (ROOT / "schema/003_reports.sql").read_text())
    assert views and [view for view in views if f"| `{view}` |" not in manual] == []
