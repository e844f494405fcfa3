"""A partition's page and its CSV."""

import csv
import html
import io
import re
import subprocess
from urllib.parse import quote

from chinese import english_in
from lab import DAY
from servers import Redis
from shop import NIGHT, at, signal

ODD = "订单 'a/b\" <i>"
LATER = "2026-12-25T02:00:00Z"


def address(table, partition=DAY):
    return f"/tables/{quote(table, safe='')}/partitions/{partition}"


def markup(reply, section):
    assert reply.status == 200, reply
    found = re.search(f'(?s)<section id="{section}".*?</section>', reply.text)
    return found[0] if found else ""


def text(reply, section):
    """With [ and ] around the marked characters."""
    marked = re.sub(r"<mark[^>]*>", "[", markup(reply, section)).replace("</mark>", "]")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", marked)).split())


def snippets(reply):
    return [html.unescape(code) for code in re.findall(r'(?s)<code class="fix">(.*?)</code>', markup(reply, "sql"))]


def words(command):
    """As the shell reads them."""
    return subprocess.check_output(["bash", "-c", f"printf '%s\\n' {command}"], text=True).splitlines()


def links(reply, section):
    return [html.unescape(link) for link in re.findall(r'href="([^"]*)"', markup(reply, section))]


def test_the_page_tells_what_was_found_and_whom_it_may_tell(any_shop, lab, console):
    shop, long = any_shop, "x" * 900
    shop.both("create table t (id int primary key, dt timestamp, name text, note text, amount int);"
              f"insert into t values (1, '{DAY} 10:00:00', 'Müller', '{long}A{long}', 5),"
              f" (2, '{DAY}T11:00:00', '=planted()', '', -7), (3, '2026-12-25 10:00:00', 'later', '', 1)")
    shop.target.sql(f"update t set name = 'Muller', note = '{long}B{long}' where id = 1;"
                    "update t set name = '<b>x' where id = 2")
    shop.configure(f'''{{ name = "t"; id = "{ODD.replace('"', chr(92) + '"')}"; level = "L3"; owner = "pay";
        source_query = "select * from t where name <> '${{file:{lab.folder}/hidden}}'";
        target_where = "name <> 'filtered'";
        runbook = "https://wiki.example.com/{{date}}";
        rules = ( {{ check = "sql"; name = "paid"; query = "select id from t where amount < 0"; }} ); }}''')
    (lab.folder / "hidden").write_text("a-hidden-word")
    assert lab.run(**at(NIGHT)).code == 1
    assert lab.call("report", "--csv", "rows.csv").code == 0
    console.start()

    page = console.get(address(ODD))
    gate = shop.gate(ODD, "--format", "json").table
    assert text(page, "gate").startswith(f"The gate is closed critical {gate['detail']}")
    assert "Changed rows by column: name (2), note (1)" in text(page, "check")
    rows = text(page, "rows")
    assert "M[ü]llerM[u]ller" in rows and "[<b>x]" in rows and "<b>x" not in page.text and "<i> " not in page.text
    assert f"…{'x' * 50}[A]{'x' * 149}……{'x' * 50}[B]{'x' * 149}…" in rows
    assert f'href="https://wiki.example.com/{DAY}"' in page.text and "a-hidden-word" not in page.text
    assert f'rel="prev" href="{address(ODD, "2026-12-23")}"' in page.text
    ((incident,),) = shop.history.sql("select id from incidents")
    assert f"/incidents/{incident}" in links(page, "incidents") and "hook: sent" in text(page, "incidents")

    source, target, rule, explain, repair = snippets(page)
    assert [row[0] for row in shop.source.sql(source) + shop.target.sql(target)] == [1, 2, 3, 1, 2]
    assert shop.target.sql(rule) == [(2,)]
    assert lab.call(*words(explain)[1:]).out.startswith(f"{ODD} {DAY}")
    assert words(repair)[:2] == ["odsrecon", "repair"] and words(repair)[-1] == ODD

    download = console.get(address(ODD) + "/rows.csv", "viewer_rows")
    assert download.text == (lab.folder / "rows.csv").read_bytes().decode() and "'=planted()" in download.text
    assert re.fullmatch(r"attachment; filename=\"[\w.-]+\.csv\"; filename\*=UTF-8''%E8%AE%A2[\w%.-]+",
                        download.headers["Content-Disposition"], re.A)

    withheld = console.get(address(ODD), "operator")
    assert "The rows are withheld" in text(withheld, "rows") and "name (2)" in text(withheld, "check")
    for word in ("ller", "planted", "filtered", "amount &#60; 0", "rows.csv"):
        assert word in page.text and word not in withheld.text
    assert console.get(address(ODD) + "/rows.csv", "operator").status == 403

    assert text(console.get(address(ODD.upper(), "20261224")), "gate") == text(page, "gate")
    assert [console.get(path).status for path in (
        address("nothing"), address(ODD, "2026-13-01"), address(ODD, f"{DAY}T10"), address(ODD) + "?check=x",
        address(ODD, "2026-12-23") + "?check=1", address(ODD, "2026-12-23") + "/rows.csv?check=1",
        address(ODD, "2026-12-23") + "/rows.csv")] == [404, 404, 404, 400, 404, 404, 404]

    shop.history.sql("delete from differences; update checks set values_pruned = 1")
    assert "no longer kept" in text(console.get(address(ODD)), "rows")
    assert console.get(address(ODD) + "/rows.csv").status == 404


def test_rows_come_a_page_at_a_time(any_shop, lab, console):
    shop = any_shop
    shop.both("create table t (id int primary key, a int, b int, c int);"
              "with recursive n(i) as (select 1 union all select i + 1 from n where i < 130)"
              " insert into t select i, i, i, i from n")
    shop.target.sql("update t set a = -a, b = case when id % 3 = 0 then -b else b end,"
                    " c = case when id % 7 = 0 then -c else c end")
    shop.configure('{ name = "t"; level = "L3"; max_differences = 120; sums = ["a"]; group_by = ["id"]; }', defaults="")
    listed = lab.run(**at(NIGHT)).table["differences"]
    console.start()
    shown, following = [], [address("t")]
    while following:
        page = console.get(html.unescape(following[0]))
        assert "The check listed 120 of the 130 differing rows" in text(page, "rows")
        for row in markup(page, "rows").split('<div class="row">')[1:]:
            shown.append((re.search(r'"value">(\d+)', row)[1], re.findall(r"<span>([abc])</span>", row)))
        following = re.findall(r'rel="next" href="([^"]*)#rows', markup(page, "rows"))
    assert shown == [(row["key"]["id"], list(row["columns"])) for row in listed]
    assert "101 to 120 of 120" in text(page, "rows") and page.text.count("sum:a <span") == 20
    lines = list(csv.reader(io.StringIO(console.get(address("t") + "/rows.csv").text)))
    assert len(lines) == 1 + sum(len(row["columns"]) for row in listed)


def test_the_page_says_where_the_partition_stands(shop, lab, console, servers):
    names = ["good", "accepted", "resynced", "broken", "waived", "gone", "unseen"]
    shop.create(*names)
    shop.both(f"create table hourly (id int primary key, dt timestamp);"
              f"insert into hourly values (1, '{DAY} 13:30:00')")
    shop.source.sql("alter table waived add column coupon text")
    shop.target.sql("delete from accepted where id = 1; update broken set v = 9 where id = 1")
    redis = Redis(servers.folder)
    try:
        entries = {name: f'{{ name = "{name}"; level = "L3"; deadline = "06:00"; }}' for name in names}
        hourly = '{ name = "hourly"; partition = { source = "dt"; target = "dt"; grain = "hour"; }; }'
        shop.configure(", ".join([*entries.values(), hourly]), redis=redis)
        assert lab.call("waive", "waived", "--column", "coupon", "--for", "3d", "--reason", "on its way", "--by", "bo",
                        **at(NIGHT)).code == 0
        for name in names[:-1]:
            signal(redis, name)
        signal(redis, "hourly", date=f"{DAY}T13")
        shop.tick()
        lab.call("accept", "accepted", "--date", DAY, "--reason", "test rows; no signal yet", "--by", "ann",
                 **at(NIGHT))
        lab.run("--tables", "broken", "--level", "L1", **at("2026-12-25T01:30:00Z"))
        shop.target.sql("drop table broken; create view broken as select * from absent")
        assert lab.run("--tables", "broken", **at(LATER)).code == 2
        shop.history.sql("insert into discarded_checks (run_id, table_id, partition_id, day, reason, status, severity,"
                         " level, started_at) select run_id, table_id, partition_id, day, 'another sync began during"
                         " the check', status, severity, level, started_at from checks where table_id = 'resynced'")
        signal(redis, "resynced", "running")
        lab.replace_in_config(entries["gone"] + ", ", "")
        console.start(now=LATER)
        pages = {name: console.get(address(name)) for name in names}
        assert redis.cli("get", f"odsrecon:sync:resynced:{DAY}") == "running"

        for gate in shop.gate("*d", "broken", "unseen", "--format", "json", now=LATER).json["tables"]:
            banner = text(pages[gate["table"]], "gate")
            assert banner.startswith("The gate is open") == gate["open"] and gate["detail"] in banner
        assert "accepted by ann: test rows" in text(pages["accepted"], "gate")
        assert "ann" in text(pages["accepted"], "log")
        assert "deadline is 2026-12-25 06:00" in text(pages["unseen"], "gate") and not markup(pages["unseen"], "check")
        assert "A newer sync has signalled" in text(pages["resynced"], "check")
        assert "another sync began" in text(pages["resynced"], "checks")
        assert re.search("running.*success", text(pages["resynced"], "syncs"))
        assert "column coupon · bo" in text(pages["waived"], "waivers")
        assert text(pages["gone"], "gate").startswith("It has no gate match") and "no longer in" in pages["gone"].text

        assert "A later attempt gave no verdict: error" in text(pages["broken"], "gate")
        assert re.search("error.*set aside.*saw less.*critical current", text(pages["broken"], "checks"))
        error, shallow, verdict = (console.get(link.split("#")[0]) for link in links(pages["broken"], "checks"))
        for page in (error, shallow, verdict):
            assert ("not the current check" in text(page, "check")) == (page is not verdict)
        assert text(shallow, "gate").startswith("The gate is closed") and "only counted" in text(shallow, "check")

        hours = console.get(address("hourly"))
        assert text(hours, "hours").count("gate closed") == 23 and "13:00 match gate open" in text(hours, "hours")
        assert text(console.get(links(hours, "hours")[13]), "gate").startswith("The gate is open")

        for name in names:
            chinese = console.get(address(name), lang="zh")
            said = " ".join(text(chinese, section) for section in ("gate", "check", "checks", "waivers", "log"))
            data = f"{' '.join(names)} coupon on its way bo ann test rows no signal yet"
            assert english_in(said, data + " " + shop.checks("max(error)")[0][0]) == []
        assert "test rows; no signal yet" in text(console.get(address("accepted"), lang="zh"), "gate")
    finally:
        redis.stop()

    for name, verdict in (("good", "match"), ("accepted", "critical")):
        page = console.get(address(name))
        assert text(page, "gate").startswith(f"The gate cannot be read {verdict}")
        assert "signal cannot be read" in page.text
    assert "gate open" not in text(console.get(address("hourly")), "hours")
