"""The sign-off report: its files, and both pages in a browser."""

import csv
import os
import re
import resource
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By

from headless import chromium
from lab import DAY, PROGRAM, ROOT
from planted import Planter, literal
from servers import wait_until

SCRIPT = "</script><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">{{run}}"
PHONE = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
        yield driver


def texts(browser, selector):
    """The text of each element that the filter leaves."""
    return browser.execute_script("return [...document.querySelectorAll(arguments[0])]"
                                  ".filter(e => !e.closest('[hidden]')).map(e => e.textContent)", selector)


def visit(browser, path):
    browser.get(path.as_uri())
    assert browser.title != "ran" and len(browser.find_elements(By.CSS_SELECTOR, "script, img, link, [src]")) == 1
    assert "{{" not in path.read_text().replace("{{run}}", "")
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    return browser.find_element(By.ID, "filter")


def fill(shop, pairs, table="t"):
    shop.both(f'create table "{table}" (id int primary key, v text)')
    for side, values in zip((shop.source, shop.target), zip(*pairs)):
        side.sql(f'insert into "{table}" values ' + ", ".join(f"({i}, {literal(v)})" for i, v in enumerate(values)))


def diff(shop, *arguments, **options):
    return shop.lab.call("diff", shop.source.url, shop.target.url, *arguments, **options)


def test_the_report_filters_and_markup_stays_text(shop, lab, browser):
    fill(shop, [(SCRIPT, None)], table="<b>订单")
    fill(shop, [("a", "b" * 300)], table="payments")
    shop.create("calm")
    assert diff(shop, "--html", "r.html").code == 1
    box = visit(browser, lab.folder / "r.html")
    assert texts(browser, "h1") == ["2 of 3 tables differ"]
    assert SCRIPT in texts(browser, ".value")
    assert texts(browser, ".name b") == ["<b>订单", "payments", "calm"]
    browser.find_element(By.ID, "problems").click()
    assert texts(browser, ".name b") == ["<b>订单", "payments"]
    box.send_keys("PAY")
    assert [e.is_displayed() for e in browser.find_elements(By.CLASS_NAME, "result")] == [False, True, False]
    assert texts(browser, "#shown") == ["Showing 1 of 3"]


def test_the_review_filters_and_markup_stays_text(shop, lab, browser):
    shop.configure('{ name = "calm"; owner = "finance"; }')
    history = Planter(shop)
    history.clean("calm", range(7))
    history.check(SCRIPT, 1, "critical", missing=100, cause=SCRIPT, owner=SCRIPT, level_reason=SCRIPT)
    history.plant()
    assert lab.call("trend", "--until", DAY, "--html", "t.html").code == 0
    box = visit(browser, lab.folder / "t.html")
    assert texts(browser, ".line a") == [SCRIPT, "calm"]
    cells = browser.find_elements(By.CSS_SELECTOR, ".map i")
    grades = [cell.get_attribute("class") for cell in cells]
    assert grades == ["unchecked"] * 5 + ["critical", "unchecked"] + ["match"] * 7
    assert "100 of 1,000 rows" in cells[5].get_attribute("title")
    assert len(browser.find_elements(By.CSS_SELECTOR, "path.bars[d^='M5.']")) == 1
    box.send_keys("finance")
    assert texts(browser, ".line a") == ["calm"]
    assert (texts(browser, ".review-items li"), len(texts(browser, "article"))) == ([], 1)


def test_differing_characters_are_marked_even_if_invisible(shop, lab, browser):
    cases = {("Zoë Müller", "Zo? M?ller"): ["ë", "ü", "?", "?"], ("abc", "abc "): ["␣"],
             ("a b", "a\xa0b"): ["␣", "NBSP"],
             ("ab", "a\u200bb"): ["U+200B"], ("x\r\n", "x\n"): ["CR"], ("é", "e\u0301"): ["é", "e", "U+0301"],
             ("北京市朝阳区", "北京朝阳"): ["市", "区"], ("ab", "\u202eab"): ["U+202E"]}
    fill(shop, cases)
    diff(shop, "--html", "r.html")
    visit(browser, lab.folder / "r.html")
    marks = browser.execute_script("return [...document.querySelectorAll('.row:not(.heading)')]"
                                   ".map(row => [...row.querySelectorAll('mark')].map(mark => mark.textContent))")
    assert sorted(marks) == sorted(cases.values())


def test_the_report_says_what_it_does_not_cover(any_shop, lab, browser):
    shop = any_shop
    shop.create("whole", "part", "counted", "skipped")
    shop.configure('{ name = "whole"; }, { name = "part"; ignore_columns = ["v"]; },'
                   '{ name = "counted"; level = "L1"; }, { name = "skipped"; }, { name = "gone"; }',
                   defaults='level = "L3";')
    assert "no run yet" in lab.call("report").err
    first = lab.run("--tables", "whole,part,counted").json
    assert lab.run("--tables", "gone").code == 2
    report = lab.call("report", first["run"], "--format", "json", "--html", "r.html").json
    assert (report["tables"], report["absent"]) == (first["tables"], ["skipped", "gone"])
    visit(browser, lab.folder / "r.html")
    assert texts(browser, "h1") == ["No differences in 3 tables"]
    assert texts(browser, "#gaps .names span")[:4] == ["skipped", "gone", "part (v)", "counted"]

    assert [table["table"] for table in lab.call("report", "--format", "json").json["tables"]] == ["gone"]
    lab.call("report", "--date", DAY, "--html", "r.html")
    assert "<h1>1 of 4 tables could not be checked" in (lab.folder / "r.html").read_text()
    shop.history.sql("update runs set finished_at = null")
    lab.call("report", first["run"], "--html", "r.html")
    assert "<h1>The run did not finish" in (lab.folder / "r.html").read_text()
    unknown = lab.call("report", "nonesuch")
    assert unknown.code == 2 and "no run nonesuch" in unknown.err


def test_the_csv_opens_in_a_spreadsheet_and_runs_nothing(shop, lab):
    cells = {"张三,\"引\"\n行": "张三,\"引\"\n行", "=1+1": "'=1+1", "+cmd": "'+cmd", "-2+3": "'-2+3", "@SUM(1)": "'@SUM(1)",
             " =1": "' =1", "\t=1": "'\t'=1", "＝1": "'＝1", "a;=1": "a;'=1", "-12.5": "-12.5", "007": "'007",
             "1234567890123456789": "'1234567890123456789", "NULL": "'NULL", None: "NULL"}
    fill(shop, [(value, "x") for value in cells], table="=t")
    shop.source.sql('insert into "=t" values (99, 1)')
    diff(shop, "--csv", "r.csv")
    assert (lab.folder / "r.csv").read_bytes().startswith(b"\xef\xbb\xbftable,")
    with open(lab.folder / "r.csv", encoding="utf-8-sig", newline="") as file:
        rows = {row["key"]: row for row in csv.DictReader(file)}
    assert [rows[f"id={i}"]["source"] for i in range(len(cells))] == list(cells.values())
    assert [rows["id=99"][name] for name in ("table", "kind", "source", "target")] == ["'=t", "missing", "", ""]


def test_files_are_private_and_written_whole_or_not_at_all(shop, lab):
    fill(shop, [("a", "b")])
    page = lab.folder / "r.html"
    page.write_text("old")
    page.chmod(0o644)

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    full = diff(shop, "--html", page, preexec_fn=limit_file_size)
    assert full.code == 2 and f"cannot write {page}" in full.err
    assert page.read_text() == "old" and list(lab.folder.glob("r.html*")) == [page]

    (lab.folder / "link.html").symlink_to(page)
    assert diff(shop, "--html", "link.html", "--csv", "r.csv", umask=0).code == 1
    assert page.read_text().endswith("</html>\n")
    assert {path.stat().st_mode & 0o777 for path in (page, lab.folder / "r.csv")} == {0o600}

    os.mkfifo(lab.folder / "pipe")
    for arguments, complaint in [(("--csv", "no/r.csv"), "the folder no"), (("--html", "."), "plain file"),
                                 (("--html", "pipe"), "plain file"), (("--html", "x", "--csv", "./x"), "same file")]:
        refused = diff(shop, *arguments)
        assert (refused.code, refused.out) == (2, "") and complaint in refused.err


def test_a_large_report_shares_out_its_rows_and_says_so(shop, lab):
    shop.create("t", rows=5100)
    shop.target.sql("delete from t where id > 1")
    diff(shop, "--max-differences", 5050, "--html", "r.html", "--csv", "r.csv")
    assert "And 99 more, of which <code>--csv</code> lists 50." in (lab.folder / "r.html").read_text()
    assert len((lab.folder / "r.csv").read_text().splitlines()) == 1 + 5050


def test_the_demo_finds_its_faults_and_ends_with_both_pages_and_the_console(lab, console):
    played = subprocess.run([ROOT / "conf/demo/play", PROGRAM, lab.folder / "a demo"], env=lab.env,
                            capture_output=True, encoding="utf-8")
    assert (played.returncode, played.stderr) == (0, "")
    review, report = (Path(line.split(": ", 1)[1].strip()).read_text() for line in played.stdout.splitlines()[-5:-3])
    assert "{{" not in review + report
    for found in ("duplicate_load", "missing_tail", "precision_loss", "empty_partition", "growing:", "has_photo",
                  "are usual", "Could be checked"):
        assert found in review
    for found in ("missed_updates", "missed_deletes", "charset", "truncation", "NBSP", "column_emptied",
                  "range:quantity"):
        assert found in report

    (command,) = shlex.split(played.stdout.splitlines()[-1])
    with console.log.open("w") as log:
        console.process = subprocess.Popen([command, f"127.0.0.1:{console.port}"], env=lab.env, stdout=log, stderr=log)
    wait_until(console.is_up, "the demo's console")
    token = re.search(r"^  (\w{32})$", console.log.read_text(), re.M)[1]
    tonight = console.get("/", user=None, headers={"Authorization": f"Bearer {token}"})
    assert tonight.status == 200 and "stock_moves" in tonight.text
