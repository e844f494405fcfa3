"""Full disks, histories that cannot be written, input past a limit, secrets, and hostile text."""

import csv
import ctypes
import io
import json
import re
import resource
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from lab import DAY, PROGRAM, ROOT, SANITIZERS
from servers import free_port, wait_until
from shop import NIGHT, at, signal

MANY = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000) select i from n"


def disk_of(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def capped(megabytes):
    """A cap on memory and CPU time. A sanitizer maps too much for the kernel's cap on memory, and has its own."""
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if "san/" not in PROGRAM:
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    return {"preexec_fn": limit, "env": {"ASAN_OPTIONS": f"{SANITIZERS['ASAN_OPTIONS']}:hard_rss_limit_mb={megabytes}"}}


def obey_file_modes():
    """Root gives up CAP_DAC_OVERRIDE with PR_CAPBSET_DROP; anyone else has nothing to give up."""
    ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)


@pytest.fixture
def bad_shop(shop):
    shop.create("t")
    shop.target.sql("delete from t where id = 1")
    shop.configure('{ name = "t"; }')
    return shop


def test_a_full_spill_disk_is_an_error_and_leaves_no_file(lab):
    database = lab.database("sqlite", f"create table t as {MANY}")
    spill = lab.folder / "spill"
    arguments = (database, database, "--memory", "64KB", "--spill-dir", spill)
    outcome = lab.diff(*arguments, **disk_of(4096))
    assert outcome.code == 2 and f"cannot keep rows in {spill}" in outcome.table["error"], outcome
    assert lab.diff(*arguments).code == 0 and not list(spill.iterdir())


@pytest.mark.parametrize("size", [0, 40 << 10])
def test_a_full_history_disk_is_an_error_and_loses_nothing(bad_shop, lab, size):
    assert lab.run(date="2026-12-23").code == 1
    earlier = bad_shop.checks()
    outcome = lab.run(**disk_of(size))
    assert outcome.code == 2 and "history" in outcome.out + outcome.err and bad_shop.checks() == earlier, outcome
    assert bad_shop.history.sql("select * from pragma_integrity_check") == [("ok",)]
    assert lab.run().code == 1 and bad_shop.checks()[0] == earlier[0] and ("t", DAY) in bad_shop.alerts()


@pytest.mark.parametrize("command", ["run", "run --format json", "repair t"])
def test_a_full_output_is_an_error_but_the_alert_goes_out(bad_shop, lab, command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, *command.split(), "--date", DAY], env=lab.env, stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "write" in done.stderr, done
    assert bad_shop.alerts() == ([("t", DAY)] if "run" in command else [])


@pytest.mark.parametrize("ending", ["released", "interrupted"])
def test_a_locked_history_is_waited_for(bad_shop, lab, ending):
    assert lab.call("history").code == 0
    with closing(bad_shop.history.connect()) as holder:
        holder.execute("begin immediate")
        assert lab.call("history").code == 0, "readers are not held up"
        process = lab.start("run", "--date", DAY)
        wait_until(lambda: "history.db-shm" in Path(f"/proc/{process.pid}/maps").read_text(), "the history to open")
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        if ending == "interrupted":
            process.terminate()
            wait_until(lambda: process.poll() is not None, "the run to give up")
    outcome = lab.finish(process)
    assert (outcome.code, len(bad_shop.checks())) == ((1, 1) if ending == "released" else (2, 0)), outcome


def test_a_read_only_history_is_an_error(any_shop, lab):
    any_shop.create("t")
    any_shop.configure('{ name = "t"; }')
    assert lab.run().code == 0
    if any_shop.history.engine == "sqlite":
        lab.history_path.chmod(0o400)
    else:
        any_shop.history.sql(f"alter database {any_shop.history.name} set default_transaction_read_only = on")
    outcome = lab.run(preexec_fn=obey_file_modes)
    assert outcome.code == 2 and re.search("history.*read-?only", outcome.out + outcome.err), outcome
    assert re.search(r"error +history", lab.call("validate", preexec_fn=obey_file_modes).out)
    assert len(any_shop.checks()) == 1


@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
def test_a_damaged_history_opens_no_gate_and_is_not_replaced(bad_shop, lab, damage):
    assert lab.run().code == 1
    whole = lab.history_path.read_bytes()
    damaged = whole[:20000] if damage == "cut short" else whole[:12288].ljust(len(whole), b"\xa5")
    lab.history_path.write_bytes(damaged)
    for command in (["run", "--date", DAY], ["gate", "t", "--date", DAY], ["history"], ["tick"], ["validate"]):
        outcome = lab.call(*command, **at(NIGHT))
        assert outcome.code == 2 and re.search("malformed|damaged", outcome.out + outcome.err), (command, outcome)
    assert lab.history_path.read_bytes() == damaged


@pytest.mark.parametrize("text", [None, "a = " + "(" * 1000000, '@include "odsrecon.conf"'],
                         ids=["endless", "deep", "includes itself"])
def test_a_config_past_a_limit_is_refused_under_a_cap(lab, text):
    lab.config_path.write_text(text or "")
    outcome = lab.run("-c", lab.config_path if text else "/dev/zero", **capped(400))
    assert outcome.code == 2 and "the limit of" in outcome.err, outcome


def test_a_huge_signal_is_refused_without_being_read(shop, lab, redis):
    shop.create("t")
    shop.configure('{ name = "t"; }', redis=redis)
    redis.cli("setrange", f"odsrecon:sync:t:{DAY}", str(450 << 20), "x")
    outcome = lab.run(**capped(400))
    redis.cli("flushall")
    assert outcome.code == 2 and "limit of 4096 bytes" in outcome.table["error"], outcome


@pytest.mark.parametrize("depth, accepted", [(200, True), (201, False), (1000000, False)])
def test_json_is_compared_to_its_limit_and_refused_past_it(lab, depth, accepted):
    source = lab.database("postgresql", f"create table t as select 1 id, '{'[' * 200}{']' * 200}'::json v")
    target = lab.database("sqlite", f"create table t (id int, v text); "
                                    f"insert into t values (1, '{'[ ' * depth}{']' * depth}')")
    outcome = lab.diff(source, target, **capped(600))
    assert outcome.code == 0 if accepted else "limit of 200 levels" in outcome.table["error"], outcome


def test_a_value_past_the_limit_is_refused_under_a_cap(lab):
    source = lab.database("sqlite", "create view t as select 1 id, zeroblob(257 << 20) v")
    target = lab.database("sqlite", "create table t (id int, v blob)")
    outcome = lab.diff(source, target, "t", **capped(1000))
    assert outcome.code == 2 and "over the limit of 256 MB" in outcome.table["error"], outcome


def everything_shown(lab, table):
    """What each command prints, by command."""
    day = ("--date", DAY)
    commands = [("run", *day, "--verbose"), ("tick",), ("validate",), ("history", table, *day), ("alert", "list"),
                ("explain", table, *day), ("gate", table, *day), ("repair", table, *day),
                ("report", "--html", "report.html", "--csv", "report.csv"), ("trend", "--html", "trend.html")]
    return {(command[0], form): lab.call(*command, "--format", form, **at(NIGHT))
            for command in commands for form in ("text", "json")}


def test_a_marked_secret_is_in_no_output_and_no_stored_file(pg_shop, lab, redis):
    shop, mark = pg_shop, "m4rked"
    shop.create("t", "far")
    shop.target.sql("delete from t where id = 1")
    signal(redis, "t"), signal(redis, "far")
    (lab.folder / "dst.secret").write_text(f"{mark}-file\n")
    shop.configure('{ name = "t"; }, { name = "far"; source = "down"; }, { name = "*"; source = "odbc"; }',
                   top=f'signals = {{ url = "{redis.url}"; }}; metrics_file = "m.prom"; '
                       f'tick = {{ heartbeat = "http://127.0.0.1:{free_port()}/{mark}-beat"; }};',
                   target_settings='password = "${file:dst.secret}";')
    more = (f'connections = {{ down = {{ url = "{lab.servers["mysql"].url("mysql")}"; password = "{mark}-wrong"; }};'
            f'odbc = {{ url = "odbc:Driver=Absent;Pwd={mark}-odbc"; }};')
    deaf = f'channels = ( {{ name = "deaf"; type = "slack"; url = "http://127.0.0.1:{free_port()}/{mark}-hook"; }},'
    lab.config_path.write_text(lab.config_path.read_text().replace("postgres@", f"postgres:{mark}%2Furl@")
                               .replace("connections = {", more).replace("channels = (", deaf))
    shown = everything_shown(lab, "t")
    assert {table["table"]: table["status"] for table in shown["run", "json"].json["tables"]} == \
        {"t": "differ", "far": "error", "*": "error"}
    assert not [command for command, outcome in shown.items() if mark in outcome.out + outcome.err]
    stored = [path for path in lab.folder.rglob("*") if path.is_file() and path.suffix not in (".conf", ".secret")]
    assert {"history.db", "report.html", "report.csv", "trend.html", "m.prom"} <= {path.name for path in stored}
    assert not [path for path in stored if mark.encode() in path.read_bytes()]
    values = [redis.cli("get", key) for key in redis.cli("keys", "*").split()]
    assert shop.hook.bodies and mark not in json.dumps([shop.hook.bodies, values])


@pytest.mark.parametrize("control", ["", "\x1b[2J\u202e"], ids=["markup", "escapes"])
def test_hostile_names_and_values_stay_text_in_every_output(pg_shop, lab, control):
    shop = pg_shop
    name, column = "=1+1'; drop table x; --<img src=x>\"\\" + control, '@c"<script>x</script>' + control
    value = "=cmd|' /c'!A1\r\n<svg onload=x>\x1b]0;title\x07'); drop table x; --\\"
    table, field = ('"' + text.replace('"', '""') + '"' for text in (name, column))
    shop.both(f"create table x (id int); insert into x values (1); "
              f"create table {table} (id text primary key, {field} text); insert into {table} values ('1', 'a')")
    shop.source.sql(f"update {table} set {field} = $v${value}$v$; insert into {table} values ($v${value}$v$, 'b')")
    shop.configure('{ name = "*"; level = "L3"; }', defaults="", top='metrics_file = "m.prom";')
    shown = everything_shown(lab, name)
    for command, outcome in shown.items():
        assert (outcome.code == 2) == (command[0] == "repair" and control != ""), (command, outcome)
        assert not re.search("[\x1b\x07\r]", outcome.out + outcome.err), (command, outcome)
        assert command[1] == "json" or "\u202e" not in outcome.out + outcome.err, command
    worst = shown["run", "json"].json["tables"][0]
    assert worst["table"] == name and value in [row.get("columns", {}).get(column, {}).get("source")
                                                for row in worst["differences"]]
    for page in ("report.html", "trend.html"):
        html = (lab.folder / page).read_text()
        assert "img src=x" in html and not re.search("<img src=x|<svg onload|<script>x", html)
    rows = csv.reader(io.StringIO((lab.folder / "report.csv").read_text("utf-8-sig")))
    cells = [cell for row in rows for cell in row]
    assert any("cmd|" in cell for cell in cells) and not [cell for cell in cells if cell.startswith(("=", "@"))]
    with open(lab.folder / "m.prom") as metrics:
        subprocess.run(["promtool", "check", "metrics"], stdin=metrics, check=True)
    assert "cmd|" not in json.dumps(shop.hook.bodies) and shop.alerts()[0] == (name, DAY)
    shop.target.sql(shown["repair", "text"].out or "select 1")
    assert lab.run().code == (1 if control else 0)


def test_the_example_config_as_people_save_it(lab, redis, receivers):
    orders = "order_id int, shop_id int, amount numeric, created_at timestamp, updated_at timestamp"
    row = "1, 1, 5, '2026-12-24 23:59:59', null, null"
    source = lab.database("postgresql", f"create table orders ({orders}, paid_at timestamp); "
                                        f"insert into orders values ({row}), (2, 1, 5, '{DAY}', null, null)")
    target = lab.database("postgresql", f"create schema ods; create table ods.ods_orders ({orders}, pay_time timestamp,"
                                        f" dt date); insert into ods.ods_orders values ({row}, '{DAY}')")
    text, hook = (ROOT / "conf/odsrecon.conf").read_text(), receivers.http("anything")
    for scheme, url in (("mysql", source.url), ("postgresql", target.url), ("redis", redis.url),
                        ("sqlite", lab.history), ("smtp", receivers.smtp().url)):
        text, count = re.subn(rf'(?<== )"{scheme}:(?!//postgres@)[^"]*"', f'"{url}"', text)
        assert count == 1, scheme
    saved = "\ufeff# 每晚核对“订单”表\n" + text.replace('"L3"', '"l3"').replace("priority = 1;", "priority = 1;  // 最先")
    (lab.folder / "my configs").mkdir()
    env = {"SHOP_PASSWORD": "x", "DW_PASSWORD": "x", "ONCALL_URL": hook.url, "ONCALL_SECRET": "whsec_" + "ZmFr" * 8}
    results = []
    for content, odd in ((text, {}), (saved.rstrip().replace("\n", "\r\n"), {"LANG": "C", "TZ": "Pacific/Chatham"})):
        (lab.folder / "my configs/a b.conf").write_bytes(content.encode())
        table = lab.run("-c", "my configs/a b.conf", "--tables", "orders", "--force", env={**env, **odd}).table
        results.append([table[field] for field in ("level", "severity", "rows", "metrics", "differences")])
    assert results[0] == results[1] and results[0][:2] == ["L3", "critical"] and results[0][2]["missing"] == 1
