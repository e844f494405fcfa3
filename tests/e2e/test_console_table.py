"""The console's page of a table, and its review."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from lab import DAY
from planted import Planter, day
from servers import free_port, wait_until
from shop import NIGHT, Blocker, Shop, at, signal

ODD = 'a/b "订单" <i>'
KEY = "7654321"


def path_of(table):
    return "/tables/" + quote(table, safe="")


def calendar(page):
    assert page.status == 200, page
    return dict(re.findall(r'<a class="tile [^>]* aria-label="([\dT-]+): ([^"]*)"', page.text))


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", re.sub(r"(?s)<(style|script).*?</\1>", "", markup))).split())


def section(page, name):
    return text_of(re.search(rf'(?s)<section id="{name}">(.*?)</section>', page.text)[1])


def charts(page):
    return dict(re.findall(r'(?s)<article class="card" data-metric="([^"]*)">(.*?)</article>', page.text))


def test_a_tables_page(any_shop, lab, redis, console):
    shop = any_shop
    shop.create("orders", "gone", "shops", "mended", "dim_a", "weekly", days=[day(back) for back in range(8)])
    shop.both(f"insert into orders values ({KEY}, '{DAY}', -100); "
              "create table hits (id int primary key, dt text); insert into hits values (1, '2026122413');")
    shop.target.sql(f"delete from orders where v = 2 and dt in ('{day(1)}', '{day(2)}')")
    lab.env.update(SHOP_FILTER="v <> 555000555", ODS="main")
    tables = """
        { name = "orders"; profile = "money"; owner = "sales"; source_where = "${SHOP_FILTER}"; deadline = "00:30";
          target_where = "id <> 8880888"; target_table = "${ODS}.{name}";
          job_url = "https://jobs.example/{table}/{date}";
          rules = ( { check = "references"; column = "v"; table = "shops"; severity = "minor"; allow = "100%"; } ); },
        { name = "shops"; signal = false; }, { name = "dim_*"; signal = false; }, { name = "gone"; signal = false; },
        { name = "mended"; signal = false; level = "L2"; }, { name = "weekly"; signal = false; every = "week"; },
        { name = "hits"; signal = false;
          partition = { source = "dt"; target = "dt"; format = "%Y%m%d%H"; grain = "hour"; }; },
        { name = "shops"; signal = false; id = "ODD"; }""".replace("ODD", ODD.replace('"', r'\"'))
    shop.configure(tables, redis=redis, top='profiles = { money = { level = "L3"; sums = ["v"]; }; };')
    for back in range(4):
        signal(redis, "orders", date=day(back))
    lab.call("run", "--tables", "orders,shops,gone,mended,dim_a", "--date", f"{day(3)}..{DAY}", **at(NIGHT))
    lab.call("run", "--tables", "hits", "--date", f"{DAY}T13", **at(NIGHT))
    for command in (["accept", "orders", "--date", day(2)], ["waive", "orders", "--key", f"id={KEY}", "--for", "9d"],
                    ["waive", "orders", "--column", "v", "--for", "1s"], ["silence", "ord*", "--for", "1d"]):
        outcome = lab.call(*command, "--reason", "<b>known", **at("2026-12-25T01:10:00Z"))
        assert outcome.code == 0, outcome
    signal(redis, "orders", "running", date=day(3))
    signal(redis, "orders", "nonsense", date=day(4))
    lab.replace_in_config('{ name = "gone"; signal = false; },', "")
    lab.replace_in_config('level = "L2"', 'level = "L9"')
    console.start(now="2026-12-25T02:00:00Z")

    page = console.get("/tables/orders")
    days = calendar(page)
    assert [days[day(back)] for back in range(-1, 6)] == [
        "waiting", "match", "critical", "accepted", "syncing", "error", "never checked"]
    assert (min(days), max(days)) == ("2026-11-23", "2026-12-25")
    assert f'href="/tables/orders/partitions/{DAY}"' in page.text and 'rel="prev"' not in page.text
    assert "style=" not in page.text and 'href="https://jobs.example/orders/2026-12-24"' in page.text
    assert list(charts(page))[:2] == ["rows", "sum:v"] and "digest" not in charts(page)
    assert f"{DAY} -94 -94 {day(1)} 6 ≠ 4" in text_of(charts(page)["sum:v"])
    assert 'class="ticks" d="M29 0h1M30 0h1"' in charts(page)["rows"]
    assert "7,654,321" in charts(page)["max_key"]
    assert f"in force one row by id id {KEY} <b>known" in section(page, "waivers")
    assert "ended column v <b>known" in section(page, "waivers")
    assert section(page, "silences").startswith("Silences ord* <b>known")
    assert day(1) in section(page, "incidents")
    assert 'href="/tables/shops"' in page.text and "minor if broken" in section(page, "rules")
    for setting in ("level L3 profile money", "partition dt from defaults", "source_where ${SHOP_FILTER}",
                    "target_where id <> 8880888", "deadline 00:30", "escalate_after 3"):
        assert setting in section(page, "settings")
    assert "dst: ${ODS}.orders" in page.text and "555000555" not in page.text and "sqlite:" not in page.text

    plain = console.get("/tables/ORDERS", user="operator")
    assert calendar(plain) == days and "sum:v" in charts(plain) and "one row by id" in section(plain, "waivers")
    assert not re.search("7,?654,?321|8880888|max_key", plain.text)

    chinese = console.get("/tables/orders", lang="zh")
    assert calendar(chinese)[day(5)] == "从未校验" and "按 id 指定的一行" in section(chinese, "waivers")

    earlier = console.get("/tables/orders", until="2026-11-22")
    assert max(calendar(earlier)) == "2026-11-22" and 'rel="next" href="?until=2026-12-27"' in earlier.text
    assert "1900-01-01" in calendar(console.get("/tables/orders", until="1900-01-01"))
    assert console.get("/tables/orders", until="soon").status == 400
    assert calendar(console.get("/tables/orders", until="9999-12-31")) == days

    hours = calendar(console.get("/tables/hits"))
    assert (hours[f"{DAY}T13"], hours[f"{day(3)}T13"], max(hours)) == ("match", "never checked", "2026-12-25T02")
    weekly = console.get("/tables/weekly")
    assert (calendar(weekly)["2026-12-20"], calendar(weekly)["2026-12-21"]) == ("never checked", "not due")
    assert "This table has never been checked" in weekly.text
    assert calendar(console.get("/tables/dim_a"))[DAY] == "match"
    assert f"Table {ODD}" in text_of(console.get(path_of(ODD)).text)
    for table, words in (("gone", "no longer in the config"), ("mended", '"L9" is not one of')):
        page = console.get(path_of(table))
        assert calendar(page)[DAY] == "matched then" and words in text_of(page.text) and "rows" in charts(page)
    for table, words in (("ordres", "Did you mean orders?"), ("dim_zzzzzz", "has a table dim_zzzzzz")):
        page = console.get(path_of(table))
        assert page.status == 404 and words in page.text, page

    review = console.get("/review", until=DAY)
    assert f'href="/tables/hits?until={DAY}#day-{DAY}"' in review.text and f'href="{path_of(ODD)}"' in review.text
    assert f'href="/tables/orders/partitions/{day(1)}"' in review.text and KEY not in review.text
    assert "cannot be checked" not in console.log.read_text()


def test_a_pass_is_not_green_without_redis_and_charts_are_capped(shop, lab, console):
    shop.configure('{ name = "wide"; mask_columns = ["c0"]; }',
                   top=f'signals = {{ url = "redis://127.0.0.1:{free_port()}"; }};')
    history = Planter(shop)
    check = history.check("wide", 0)
    for number in range(15):
        history.insert("metrics", check_id=check, ordinal=number, name=f"sum:c{number}", source_value="4242.5",
                       target_value="1" if number == 14 else "4242.5")
    history.plant()
    shop.history.sql("update partitions set verdict_id = check_id; update watched_tables set check_count = 1")
    page = console.start().get("/tables/wide")
    assert "Redis cannot be read" in page.text and calendar(page)[DAY] == "matched then"
    assert list(charts(page)) == ["sum:c14"] + [f"sum:c{number}" for number in range(1, 12)]
    assert section(page, "metrics").endswith("with no chart sum:c12 sum:c13")


def test_the_review(lab, receivers, console):
    shop = Shop(lab, receivers.http("webhook"), "postgresql")
    shop.configure('{ name = "ledger"; owner = "Finance, EU"; sums = ["v"]; }, { name = "calm"; owner = "growth"; }')
    history = Planter(shop)
    history.clean("calm", range(7))
    check = history.check("ledger", 0, "warning", status="differ", in_flight_rows=1)
    history.insert("metrics", check_id=check, ordinal=0, name="sum:v", source_value="900", target_value="100")
    history.insert("metrics", check_id=check, ordinal=1, name="graded_gap:v", source_value="431.77", holds_row_value=1)
    history.plant()
    console.start()

    page = console.get("/review")
    assert lab.call("trend", "--html", "t.html", **at(NIGHT)).code == 0
    in_file, served = (text_of(markup[markup.index('<ul class="figures">'):markup.index("</main>")])
                       for markup in ((lab.folder / "t.html").read_text(), page.text))
    assert re.sub("Target tables that nothing checks .*? Tables", "Tables", in_file) == served
    assert "style=" not in page.text and len(re.findall("<(?:style|script)(?! nonce=)", page.text)) == 0
    assert "431.77" in page.text and "431.77" not in console.get("/review", user="operator").text

    for query, window in (({"from": day(2), "until": day(1), "days": 7}, (2, 1)),
                          ({"from": day(9), "days": 3}, (9, 7)),
                          ({"from": day(3), "until": "", "days": "", "owner": "", "tables": ""}, (3, 0)),
                          ({"days": 2, "until": "yesterday"}, (1, 0))):
        assert f"<h1>{day(window[0])} to {day(window[1])}</h1>" in console.get("/review", **query).text
    for query, tables in (({"owner": "Finance, EU"}, ["ledger"]), ({"tables": "c*, led*", "owner": "gr*"}, ["calm"])):
        assert re.findall('data-table="([^"]*)"', console.get("/review", **query).text) == tables
    for query, words in (({"days": 367}, "from 1 to 366"), ({"from": "2020-01-01"}, "limit of 366 days"),
                         ({"from": DAY, "until": day(1)}, "ends before it begins"),
                         ({"from": "9999-12-31", "days": 366}, "after the year 9999"),
                         ({"until": '"><b>'}, '""><b>" is not one day'), ({"owner": "growht"}, "Did you mean growth?")):
        page = console.get("/review", **query)
        assert page.status == 400 and words in text_of(page.text) and 'name="owner"' in page.text, page

    for edge in ({"until": "1900-01-01"}, {"until": "9999-12-31"}):
        assert console.get("/review", **edge).status == 200
    assert "没有负责人为 growht 的表。是否想写 growth？" in console.get("/review", owner="growht", lang="zh").text

    blocker = Blocker(shop.history, "syncs")
    with ThreadPoolExecutor() as pool:
        try:
            held = [pool.submit(console.get, "/review") for _ in range(2)]
            wait_until(lambda: len(blocker.has_a_reader_waiting()) == 2, "two reviews")
            refused = console.get("/review")
            assert (refused.status, refused.headers["Retry-After"]) == (429, "5")
            assert console.get("/tables/calm").status == 200
        finally:
            blocker.release()
        assert [review.result().status for review in held] == [200, 200]
    assert console.get("/review").status == 200
