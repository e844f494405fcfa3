"""Broken rules in the terminal, the metrics, `trend` and `report`."""

import csv
import html
import re

from lab import DAY
from ruled_shop import NULLS, ODD_NAME, odd_rule, stock

DAYS = [f"2026-12-{day}" for day in range(21, 25)]


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", " ", page.read_text())).split())


def test_the_terminal_shows_no_pass(shop, lab):
    stock(shop)
    for out in (lab.call("run", "--date", DAY).out, lab.call("report").out):
        assert re.search(rf"(?m)^warning +t +{DAY} +L3 .* 1 broken rule$", out)
        assert f"  found    {NULLS}\n    keys   id=1; id=2\n" in out
        assert out.splitlines()[-1].startswith("1 warning; 1 broken rule")
    out = lab.call("history", "t").out
    assert re.search(r"(?m) warning +t .* 1 broken rule$", out) and "  passed   range:v\n" in out


def test_null_counts_show_only_where_values_changed(shop, lab):
    stock(shop).target.sql("delete from t where id = 1")
    assert lab.run().metric("nulls:v") == ["2", "1"]
    assert "nulls:" not in lab.call("report", "--verbose", "--html", "r.html").out + text_of(lab.folder / "r.html")
    shop.target.sql("update t set v = null where id > 7")
    assert "nulls:" not in lab.call("run", "--date", DAY).out
    assert re.findall("nulls:.*", lab.call("report", "--verbose").out) == ["nulls:v: 2 → 4"]


def test_a_table_of_rules_alone_shows_no_source_or_level(shop, lab):
    stock(shop, days=DAYS, settings='baseline = "none"; level = "L3";').target.sql("update t set v = 1")
    outs = [lab.call("run", "--date", f"{DAYS[0]}..{DAY}", "--verbose").out, lab.call("report", "--html", "r.html").out,
            lab.call("trend", "--until", DAY, "--html", "t.html").out]
    assert re.search(rf"(?m)^match +t +{DAY} +rules +10 ", outs[0])
    assert [out for out in outs if re.search(r"(?i)source|NULL →|\bL[123]\b", out)] == []
    assert re.search(rf"{DAY} +rules ", lab.call("history").out)
    report = text_of(lab.folder / "r.html")
    assert "No broken rules in 4 partitions" in report and "with no source to compare with" in report
    assert not re.search(r"source rows|Not compared|row count|\bL[123]\b", report)
    assert f'title="{DAY}: match; 10 rows"' in (lab.folder / "t.html").read_text()
    day = lab.call("trend", "--until", DAY, "--format", "json").table["days"][-1]
    assert (day["source_rows"], day["target_rows"], day["differing_rows"]) == (None, 10, None)


def test_each_rule_has_metrics(any_shop, lab):
    stock(any_shop, odd_rule(), top='metrics_file = "m.prom";')
    lab.run()
    metrics = (lab.folder / "m.prom").read_bytes().decode()
    escaped = ODD_NAME.replace("\\", "\\\\").replace('"', '\\"')
    assert [line for line in metrics.split("\n") if line.startswith("odsrecon_rule_")] == [
        f'odsrecon_rule_{family}{{table="t",owner="",rule="{rule}"}} {value}'
        for family, values in (("passed", (0, 1, 0)), ("failing_rows", (2, 0, 1)))
        for rule, value in zip(("not_null:v", "range:v", escaped), values)]
    assert "nulls" not in metrics


def test_trend_follows_each_broken_rule_over_the_days(any_shop, lab):
    shop = stock(any_shop, days=DAYS)
    shop.both(f"update t set v = 1 where dt = '{DAYS[0]}'; update t set v = null where v = 3 and dt = '{DAY}'")
    lab.run(date=f"{DAYS[0]}..{DAY}")
    shop.both(f"update t set v = 1 where dt = '{DAYS[1]}'")
    lab.run(date=DAYS[1])
    review = lab.call("trend", "--until", DAY, "--format", "json").json
    (rule,) = review["rules"]
    assert [rule[name] for name in ("table", "rule", "check", "broken_days", "unfixed_days", "origin")] == [
        "t", "not_null:v", "not_null", 3, 2, "source"]
    assert [(day["day"], day["passed"], day["fixed"], day["failing"], day["share"]) for day in rule["days"]] == list(
        zip(DAYS, (True, False, False, False), (False, True, False, False), (0, 2, 2, 3), (0, 0.2, 0.2, 0.3)))
    assert rule["text"] == (f"not_null:v broke on 3 of 4 days, 1 since fixed; last on {DAY}: 3 rows (30%), "
                            "from the source; by day 0 → 2 → 2 → 3")
    assert review["alerts"][0]["causes"] == [{"code": "broken_rule", "alerts": 3}] and review["differing"] == []
    assert [advice["advice"] for advice in review["advice"]] == ["Fix what breaks its rules, or change the rules"]
    assert rule["text"] in lab.call("trend", "--until", DAY, "--html", "t.html").out
    assert rule["text"] in text_of(lab.folder / "t.html")
    assert lab.call("trend", "--until", DAYS[0], "--format", "json").json["rules"] == []


def test_a_report_with_a_broken_rule_is_no_sign_off(any_shop, lab):
    shop = stock(any_shop, '{ check = "rows"; min = 11; }')
    lab.run()
    assert lab.call("report", "--format", "json", "--html", "r.html").json["broken_rules"] == 2
    assert '<section class="verdict warning">' in (lab.folder / "r.html").read_text()
    page = text_of(lab.folder / "r.html")
    assert "2 rules are broken in 1 of 1 table" in page and "No differences" not in page
    assert "broken not_null:v 2 of 10 rows (20%) · origin: source id 1 id 2" in page and "passed range:v" in page

    shop.target.sql("update t set v = 50 where id = 9")
    lab.run()
    lab.call("report", "--html", "r.html", "--csv", "r.csv")
    assert "1 of 1 table differs, and 2 rules are broken" in text_of(lab.folder / "r.html")
    with open(lab.folder / "r.csv", encoding="utf-8-sig", newline="") as file:
        assert [[line[name] for name in ("kind", "key", "column", "rule", "failing", "share", "origin")]
                for line in csv.DictReader(file)] == [
            ["changed", "id=9", "v", "", "", "", ""],
            *(["broken_rule", f"id={key}", "", "not_null:v", "2", "0.2", "source"] for key in (1, 2)),
            ["broken_rule", "", "", "rows", "1", "", "source"]]


def test_names_and_keys_stay_text(shop, lab):
    key = "<img src=y>;=2+2\x1b[31m"
    stock(shop, odd_rule()).both("drop table t; create table t (id text primary key, dt text, v int);"
                                 f"insert into t values ('{key}', '{DAY}', 10)")
    outs = [lab.call("run", "--date", DAY).out, lab.call("report", "--html", "r.html", "--csv", "r.csv").out,
            lab.call("history", "t").out, lab.call("trend", "--until", DAY, "--html", "t.html").out]
    assert all("=1+1 <img" in out and "\x1b" not in out for out in outs)
    for name in ("r.html", "t.html"):
        assert "<img" not in (lab.folder / name).read_text() and "<img src=x>" in text_of(lab.folder / name)
    assert "&#60;img src=y" in (lab.folder / "r.html").read_text().split('class="plain keys"')[1]
    with open(lab.folder / "r.csv", encoding="utf-8-sig", newline="") as file:
        (line,) = csv.DictReader(file)
    assert (line["rule"], line["key"]) == ("'" + ODD_NAME, "id=" + key.replace(";", ";'"))
