"""With language = "zh", no English is left in a page or a message beyond names, commands and servers' words."""

import getpass
import shutil
import subprocess
import sys

import pytest

import rule_cases
from chinese import Page, english_in
from lab import DAY, ROOT
from planted import Planter
from receivers import Reply, channels
from shop import NIGHT, at, signal
from test_cases import CASES, databases, load  # noqa: F401 (a fixture)
from test_learning import SNAPSHOT, WEEK, Nights

CHINESE = 'language = "zh";'
TYPES = ("integer bigint smallint character varying without with time zone double precision numeric timestamp boolean "
         "int tinyint decimal")
METRICS = "rows sum nulls latest digest quantile"
CODES = "charset truncation frozen rewritten"
WORDY_CASES = [case for case in CASES if case.get("causes") or "error" in case or case.get("in_flight")
               or "severity" in case]


def page_of(lab, *arguments, **options):
    path = lab.folder / "page.html"
    outcome = lab.call(*arguments, "--html", path, **options)
    assert path.exists(), outcome
    return Page(path)


def assert_chinese(text, names=""):
    assert english_in(text, f"src dst {TYPES} {METRICS} {CODES} {names}") == [], text


def listen(shop, receivers, settings=""):
    """Puts a mailbox in place of the shop's webhook. Its language is the top-level one."""
    mailbox = receivers.smtp()
    shop.lab.replace_in_config(channels(shop.hook.channel("hook")),
                               channels(mailbox.channel("mail", f'group_wait = "0s"; {settings}')) + CHINESE)
    return mailbox


def assert_all_chinese(lab, mailbox, names, *expected, now=NIGHT, dates=DAY):
    """Of the mail, the report and the review. Each of `expected` is in the mail."""
    mail = "\n".join(mailbox.texts)
    for text in (mail, page_of(lab, "report", "--date", dates, **at(now)).text, page_of(lab, "trend", **at(now)).text):
        assert_chinese(text, names)
    assert [words for words in expected if words not in mail] == [], mail


@pytest.mark.parametrize("case", WORDY_CASES, ids=lambda case: case["name"])
def test_the_evidence_of_each_case_is_in_chinese(lab, databases, receivers, case):  # noqa: F811
    table = f"t_{CASES.index(case)}"
    source, target = load(databases, case, table)
    chat = receivers.http("dingtalk")
    zones = {f"{side}_settings": f'timezone = "{case[side + "_zone"]}";'
             for side in ("source", "target") if side + "_zone" in case}
    lab.configure(source, target, f'{{ name = "{table}"; {case.get("settings", "")} }}', defaults='level = "L3";',
                  top=case.get("top", "") + CHINESE + channels(chat.channel("chat")), **zones)
    result = lab.run(*case.get("args", []), date=case.get("date", DAY)).table
    assert len(chat.texts) == (result["severity"] in ("warning", "critical"))
    names = " ".join([case["source"][1], case["target"][1], case.get("settings", ""), case.get("top", "")])
    page = page_of(lab, "report")
    assert page.language == "zh-CN"
    assert_chinese("\n".join([page.text, *chat.texts]), names)


def test_each_kind_of_rule(lab, receivers):
    mailbox = receivers.smtp()
    rule_cases.configure(lab, rule_cases.load_pair(lab.database("sqlite"), lab.database("sqlite")),
                         top=CHINESE + channels(mailbox.channel("mail")))
    lab.run(**at(NIGHT))
    assert_all_chinese(lab, mailbox, f"{rule_cases.RULES} {rule_cases.COLUMNS} clean alone", "问题出在同步")


def test_what_the_history_teaches(shop, lab, receivers):
    nights = Nights(shop)
    mailbox = listen(shop, receivers)
    nights.sizes(WEEK)
    nights.play(7, rows=25, amount="null")
    assert_all_chinese(lab, mailbox, "id dt amount fee", "大部分为 NULL", "而周一通常约有 300 行",
                       now="2026-11-17T12:00:00Z", dates="2026-11-16")


def test_a_frozen_and_a_rewritten_snapshot(shop, lab, receivers):
    nights = Nights(shop, SNAPSHOT)
    mailbox = listen(shop, receivers)
    nights.snapshots([0, 1, 2, 3, 4, 5, 6, 6, 6])
    shop.target.sql("update t set fee = 2 where dt = '2026-11-15'")
    nights.check(6, now=8)
    assert_all_chinese(lab, mailbox, "id dt amount fee", "源端同样没有变化", "按摘要判断",
                       now="2026-11-18T12:00:00Z", dates="2026-11-15..2026-11-17")


def test_syncs_errors_reminders_and_recoveries(shop, lab, receivers, redis):
    late = [f"late_{number}" for number in range(6)]
    shop.create("t_failed", "t_garbled", "t_short", "t_typo", *late)
    shop.configure('{ name = "t_typo"; levle = "L3"; }, { name = "t_gone"; }, { name = "*"; }', redis=redis,
                   defaults='partition = "dt"; level = "L3"; deadline = "00:30"; owner = "支付";')
    mailbox = listen(shop, receivers)
    signal(redis, "t_failed", "failed")
    signal(redis, "t_garbled", "{")
    signal(redis, "t_gone")
    signal(redis, "t_short", {"status": "success", "rows": 5})
    lab.call("tick", **at(NIGHT))
    lab.call("tick", **at("2026-12-25T06:00:00Z"))
    signal(redis, "t_short", {"status": "success", "rows": 3, "id": "again"})
    lab.call("ack", "t_failed", "--close", **at("2026-12-25T06:01:00Z"))
    lab.call("tick", **at("2026-12-25T06:02:00Z"))
    lab.call("alert", "test", "mail")
    assert_all_chinese(lab, mailbox, f"id dt sync levle mail {lab.config_path} {getpass.getuser()}", "仍未收到同步信号", "同步失败",
                       "不是合法的 JSON", "中没有表", "同步任务上报 5 行", "未知的配置项。是否想写 level？", "已恢复",
                       "关闭：t_failed", "已持续", "测试", now="2026-12-25T07:00:00Z")


def test_outages_keep_the_servers_own_words(shop, lab, receivers):
    shop.create("t")
    shop.configure('{ name = "t"; }')
    mailbox, chat = receivers.smtp(), receivers.http("wecom")
    chat.always = Reply(403, "the sync is over quota")
    lab.replace_in_config(channels(shop.hook.channel("hook")), CHINESE + channels(
        mailbox.channel("mail"), chat.channel("chat", 'report_after = "0s";')))
    lab.replace_in_config(shop.source.url, "sqlite:absent.db")
    for minute in range(3):
        lab.run(**at(f"2026-12-25T01:{minute}0:00Z"))
    said = "unable to open database file", "the sync is over quota"
    assert_all_chinese(lab, mailbox, f"absent.db chat {' '.join(said)}", f"{said[0]}；请检查路径及其权限",
                       f"{said[1]}；请检查凭据")


def test_an_added_column_its_waiver_and_the_waivers_end(shop, lab, receivers, redis):
    shop.create("t", days=("2026-12-23", DAY))
    shop.source.sql("alter table t add column tax int")
    shop.configure('{ name = "t"; level = "L3"; }', redis=redis)
    mailbox = listen(shop, receivers)
    reason = "the sync failed; the target lacks it"
    signal(redis, "t", date="2026-12-23")
    lab.call("tick", **at("2026-12-24T01:00:00Z"))
    signal(redis, "t")
    lab.call("tick", **at(NIGHT))
    lab.call("waive", "t", "--column", "tax", "--reason", reason, "--by", "小王", "--for", "10d", **at(NIGHT))
    lab.call("tick", **at("2026-12-25T01:05:00Z"))
    assert f"目标端缺少列 tax：已由 小王 豁免（{reason}）" in page_of(lab, "report").texts
    assert f"：{reason}" in page_of(lab, "trend", **at("2026-12-25T02:00:00Z")).text
    lab.call("tick", **at("2027-01-03T12:00:00Z"))
    assert_all_chinese(lab, mailbox, f"id dt tax {reason}", "第 2 天", "已豁免：列 tax", "豁免即将到期")


def test_the_review_and_the_digest_in_each_channels_language(shop, lab, receivers, redis):
    chinese, english = receivers.smtp(), receivers.smtp()
    tables = ", ".join(f'{{ name = "t_{number}"; }}' for number in range(1, 9))
    lab.configure(shop.source, shop.target, f'{{ name = "t_0"; owner = "支付"; }}, {tables}', top=f"""{CHINESE}
        signals = {{ url = "{redis.url}"; }};
        {channels(chinese.channel("zh"), english.channel("en", 'language = "en";'))}
        weekly_digest = {{ channels = ["zh", "en"]; weekday = "friday"; at = "01:30"; }};""")
    history = Planter(shop)
    history.clean("t_1", range(28))
    for back in reversed(range(7)):
        history.check("t_0", back, "critical", missing=100, cause="missing_tail" if back % 2 else None)
        history.check("t_2", back, "minor", missing=30 - 4 * back, rows=100000)
        history.check("t_3", back)
        history.sync("t_3", back, 400 - 50 * back)
    history.check("t_4", 0, "warning", rows=9000, usual_rows=2000)
    history.incident("t_0", 2)
    history.incident("t_0", 5, closed="05:00")
    history.plant()
    lab.call("tick", **at("2026-12-25T01:31:00Z"))
    (digest,) = [text for text in chinese.texts if "对账周报" in text]
    assert_chinese(digest)
    assert "• t_0 (支付)：修复其同步任务" in digest and "不断扩大" in digest and "超过截止时间" in digest
    assert any("• t_0 (支付): Fix its sync" in text for text in english.texts)
    page = page_of(lab, "trend", **at("2026-12-25T12:00:00Z"))
    assert page.language == "zh-CN"
    assert_chinese(page.text)


def test_json_the_history_and_the_terminal_stay_in_english(shop, lab):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; level = "L3"; }', top=CHINESE)
    finding = "1 missing against 3 rows at the source (33.3%)"
    assert lab.run().table["findings"] == [finding]
    assert finding in lab.call("report").out and finding.encode() in lab.history_path.read_bytes()
    assert "缺失 1 行，源端共 3 行（33.3%）" in page_of(lab, "report").texts
    lab.replace_in_config(CHINESE, "")
    page = page_of(lab, "report")
    assert finding in page.texts and page.language == "en" and "[[" not in page.text


def test_a_name_that_is_also_a_word_is_kept_and_stays_text(shop, lab):
    shop.source.sql('create table "the sync failed" (id int primary key, missing int, "<i>source" int); '
                    'insert into "the sync failed" values (1, 1, 1)')
    shop.target.sql('create table "the sync failed" (id int primary key); insert into "the sync failed" values (1)')
    page = page_of(lab, "diff", shop.source.url, shop.target.url, "--language", "zh")
    assert {"the sync failed", "目标端缺少列 missing, <i>source", "目标端没有列 missing"} <= set(page.texts)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for top in ("alerting", "checks", "common", "service"):
        shutil.copytree(ROOT / top, folder / top)
    return folder


def test_the_check_of_the_catalogue_finds_each_kind_of_gap(sources):
    changes = [
        ("checks/plan/digest_layout.c", "made under other settings", "made with other settings"),
        ("common/zh/findings.json", "目标端缺少列 %{1}", "目标端缺少列"),
        ("service/reports/pages/report.html", "[[Signature]]", "Signature"),
        ("service/reports/pages/report.html", "[[Date]]", "[[When signed]]")]
    for path, old, new in changes:
        (sources / path).write_text((sources / path).read_text().replace(old, new))
    checked = subprocess.run([sys.executable, ROOT / "scripts/check_catalogue.py", sources],
                             capture_output=True, text=True)
    assert checked.returncode == 1
    for words in ('no entry for "its record was made with', 'no code writes "its record was made under',
                  "drops argument 1", '"Signature" is not within', 'no page has "Signature"',
                  'no entry for "When signed"'):
        assert words in checked.stderr
