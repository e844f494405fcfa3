"""From install to a config that works: make install, init and validate."""

import re
import subprocess

import pytest

from lab import DAY, PROGRAM, ROOT
from servers import free_port


def init(lab, source, target, *arguments):
    outcome = lab.call("init", getattr(source, "url", source), getattr(target, "url", target), *arguments)
    assert outcome.code == 0, outcome
    lab.config_path.write_text(outcome.out)
    return outcome.out


def entry(config, name):
    return re.search(rf'\{{ name = "{name}";.*', config)[0]


def findings(outcome):
    return {(check["kind"], check["name"]): check for check in outcome.json["checks"]}


def test_init_proposes_a_config_that_works_as_printed(lab):
    orders = "(1, 9.5, 1, '2026-12-24 10:00:00', '2026-12-24 11:00:00'"
    source = lab.database("mysql", f"""
        create table Orders (OrderId int primary key, PayAmount decimal(9,2), FeeType int, CreatedAt datetime,
                             UpdatedAt datetime);
        insert into Orders values {orders}), (2, 1, 1, '2026-12-23 10:00:00', null);
        create table users (id int primary key, created_at datetime); insert into users values (1, '2020-01-01');
        create table log (line text); insert into log values ('a'); create table forgotten (id int)""")
    target = lab.database("postgresql", f"""create schema ods;
        create table ods.ods_orders (order_id int, pay_amount numeric, fee_type int, created_at timestamp,
                                     updated_at timestamp, dt text);
        insert into ods.ods_orders values {orders}, '20261224');
        create table ods.ods_users (id int, created_at timestamp, ds date);
        insert into ods.ods_users values (1, '2020-01-01', '2026-12-23'), (1, '2020-01-01', '{DAY}');
        create table ods_log (line text); insert into ods_log values ('a')""")
    config = init(lab, source, target)
    for setting in ('level = "L3"; reason = "holds money (PayAmount)"', 'key = ["OrderId"]', 'sums = ["PayAmount"];',
                    'updated_column = "UpdatedAt"', 'source = "CreatedAt"; target = "dt"; format = "%Y%m%d"'):
        assert setting in entry(config, "Orders")
    assert '"L2"' in entry(config, "users") and 'partition = { target = "ds"; }' in entry(config, "users")
    assert 'target_table = "ods_log"; level = "L1"' in entry(config, "log")
    assert "#   forgotten: the target has no such table" in config
    assert lab.call("validate").code == 0
    outcome = lab.run()
    assert outcome.code == 0 and [table["rows"]["source"] for table in outcome.json["tables"]] == [1, 1, 1], outcome


def test_init_quotes_odd_names(lab):
    names = ["a.b", 'say "x"', "${HOME}", "back\\u0041", "st*r", "订单", "x\"; }, { name = \"y", "line\n@include"]
    source, target = lab.database("sqlite"), lab.database("sqlite")
    for database, prefix in ((source, ""), (target, "ods_")):
        for name in names:
            quoted = '"' + (prefix + name).replace('"', '""') + '"'
            database.sql(f'create table {quoted} ("i""${{d}}" int primary key); insert into {quoted} values (1)')
    assert "#   line\\n@include: " in init(lab, source, target)
    outcome = lab.run()
    assert outcome.code == 0 and len(outcome.json["tables"]) == len(names) - 1, outcome
    outcome = lab.diff(source, target, "--target-table", "ods_{name}")
    assert outcome.code == 0 and len(outcome.json["tables"]) == len(names), outcome


@pytest.mark.parametrize("spelling", ["user", "option", "odbc", "flag"])
def test_init_prints_no_password(lab, spelling):
    database = lab.database("postgresql", "create table t (id int); create table ods_t (id int); "
                                          "insert into t values (1); insert into ods_t values (1)")
    url, *flags = {"user": [database.url.replace("postgres@", "postgres:s3cret%40x@")],
                   "option": [database.url + "?password=s3cret&sslmode=disable&sslpassword=s3cret"],
                   "odbc": [database.odbc + "; PWD = {s3cret;}}s3cret};ReadOnly=1"],
                   "flag": [database.url, "--source-password", "s3cret"]}[spelling]
    config = init(lab, url, database, *flags)
    assert "s3cret" not in config and 'password = "${SOURCE_PASSWORD}"' in config and "TARGET_PASS" not in config
    assert lab.call("validate", env={"SOURCE_PASSWORD": "x", "SOURCE_SSLPASSWORD": "x"}).code == 0


def test_init_says_why_it_has_nothing_to_print(lab):
    empty, full = lab.database("sqlite"), lab.database("sqlite", "create table t (id int)")
    for source, target, message in ((empty.url, full.url, "has no tables"), (full.url, empty.url, "no such table"),
                                    (full.url, full.url, "no such table"), ("oracle", full.url, "the source URL")):
        outcome = lab.call("init", source, target)
        assert (outcome.code, outcome.out) == (2, "") and message in outcome.err, outcome


def test_validate_reports_every_problem_at_once(pg_shop, lab):
    shop, user = pg_shop, pg_shop.source.name
    shop.create("good", "columns", "filtered", "denied")
    shop.source.sql(f"create user {user}; grant select on good, columns, filtered to {user}")
    shop.configure('{ name = "good"; }, { name = "columns"; key = ["di"]; sums = ["nope"]; }, { name = "denied"; }, '
                   '{ name = "filtered"; target_where = "w > 1"; }, { name = "absent"; }, { name = "x"; levle = 1; }, '
                   '{ name = "far"; source = "down"; }',
                   top=f'signals = {{ url = "redis://127.0.0.1:{free_port()}"; }}; spill_dir = "/dev/null/nowhere";',
                   hook='ca_file = "absent.pem";')
    config = lab.config_path.read_text().replace(shop.source.url, shop.source.url.replace("postgres@", f"{user}@"))
    down = f'connections = {{ down = {{ url = "mysql://x@127.0.0.1:{free_port()}/x"; }};'
    lab.config_path.write_text(config.replace("connections = {", down))
    outcome = lab.call("validate", "--format", "json")
    found, text = findings(outcome), lab.call("validate").out
    assert (outcome.code, outcome.json["valid"]) == (2, False)
    expected = {("config", str(lab.config_path)): ["levle"], ("connection", "down"): ["check the host"],
                ("table", "columns"): ["'di'", "'nope'"], ("table", "denied"): ["grant SELECT"],
                ("table", "filtered"): ['"w"'], ("table", "absent"): ["no table 'absent'"],
                ("signals", "Redis"): ["cannot reach"], ("folder", "spill_dir"): ["nowhere"],
                ("channel", "hook"): ["absent.pem"]}
    assert {key for key, check in found.items() if check["status"] == "error"} == set(expected)
    for key, words in expected.items():
        assert all(word in " ".join(found[key]["problems"]) and word in text for word in words), found[key]
    assert (found["table", "good"]["status"], found["table", "far"]["status"]) == ("ok", "skipped")


def test_validate_reads_no_row_and_changes_nothing(any_shop, lab, redis):
    database = lab.database("postgresql", "create table rows (id int); insert into rows values (0); "
                                          "create view t as select 1 / id as id from rows")
    any_shop.source = any_shop.target = database
    any_shop.configure('{ name = "t"; level = "L3"; }', redis=redis, defaults="")
    outcome = lab.call("validate")
    assert outcome.code == 0 and "No problems" in outcome.out, outcome
    assert not any_shop.hook.bodies and not redis.cli("keys", "*") and not lab.history_path.exists()
    if any_shop.history.engine == "postgresql":
        assert not any_shop.history.sql("select 1 from pg_tables where schemaname = 'public'")
    assert "division by zero" in lab.run("--force").table["error"]
    assert lab.call("validate").code == 0 and len(any_shop.checks()) == 1


def test_validate_names_a_config_that_cannot_be_parsed_or_checks_nothing(shop, lab):
    shop.configure('{ name = "*"; }')
    assert "globs match none" in lab.call("validate").out
    lab.config_path.write_text("tables = (")
    outcome = lab.call("validate", "--format", "json")
    assert outcome.code == 2 and "odsrecon.conf:" in outcome.json["checks"][0]["problems"][0]


@pytest.mark.parametrize("line, expected", [
    ("val", "validate"), ("alert ", "test list drop"), ("run --le", "--level"), ("run --level ", "L1 L2 L3"),
    ("-c x alert list --form", "--format"), ("run -c ", "")])
def test_bash_completes_commands_options_and_choices(lab, line, expected):
    script = lab.call("generate", "bash").out + """
        COMP_WORDS=(odsrecon "$@"); COMP_CWORD=$#
        _odsrecon odsrecon "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    assert subprocess.check_output(["bash", "-c", script, "-", *line.split(" ")], text=True).strip() == expected


def test_install_and_uninstall(lab):
    stage = lab.folder / "a stage"

    def make(target):
        subprocess.run(["make", "-s", "-C", ROOT, target, f"DESTDIR={stage}", "PREFIX=/opt/recon",
                        f"PROGRAM={PROGRAM}"], check=True, env=lab.env)

    make("install-files")
    root = stage / "opt/recon"
    assert subprocess.check_output([root / "bin/odsrecon", "--version"], env=lab.env).startswith(b"odsrecon ")
    assert "ExecStart=/opt/recon/bin/odsrecon tick" in (root / "lib/systemd/system/odsrecon.service").read_text()
    assert "=/opt/recon/bin/odsrecon serve" in (root / "lib/systemd/system/odsrecon-serve.service").read_text()
    assert r"\-\-fail\-on SEVERITY" in (root / "share/man/man1/odsrecon.1").read_text()
    assert "max_connections" in (root / "share/man/man5/odsrecon.conf.5").read_text()
    assert (root / "share/doc/odsrecon/conf/odsrecon.conf").exists()
    for page in (root / "share/doc/odsrecon").rglob("*.md"):
        for link in re.findall(r"\]\(([^#:)]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)
    make("uninstall")
    assert not [path for path in stage.rglob("*") if path.is_file()]
