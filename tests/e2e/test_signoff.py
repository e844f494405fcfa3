"""What an auditor needs of the sign-off page: which databases, when, with which options, and what was left out."""

import re
import shlex
from datetime import datetime
from html import unescape
from urllib.parse import quote

import pytest

from fake_clusters import FakeHive, FakeTrino
from servers import free_port

TABLE = "create table t (id int primary key, a text); insert into t values (1, 'x')"
SECRET = "s3cr/et;Pa55 w@rd"


def part(lab, pattern):
    """The text of the page within the element that `pattern` opens, up to the end of its section."""
    markup = re.search(rf"{pattern}[^>]*>(.*?)</section>", (lab.folder / "r.html").read_text(), re.S)[1]
    return " ".join(unescape(re.sub("<[^>]*>", " ", markup)).split())


def section(lab, name):
    return part(lab, f'id="{name}"')


def sign(lab, source, target, *arguments, **options):
    return lab.diff(source, target, "--html", "r.html", "--csv", "r.csv", *arguments, **options)


def everything_written(lab, outcome):
    files = (unescape((lab.folder / name).read_text()) for name in ("r.html", "r.csv"))
    return "".join([outcome.out, outcome.err, *files])


def facts_by_sql(database):
    if database.engine == "sqlite":
        return {"engine": "SQLite", "version": database.sql("select sqlite_version()")[0][0],
                "database": database.name, "host": "here", "port": None}
    engine, version, account = {
        "postgresql": ("PostgreSQL", "split_part(current_setting('server_version'), ' ', 1)", "current_user"),
        "mysql": ("MariaDB", "@@version", "current_user()")}[database.engine]
    ((version, account),) = database.sql(f"select {version}, {account}")
    return {"engine": engine, "version": version, "account": account, "database": database.name, "host": "127.0.0.1",
            "port": str(database.server.port)}


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_each_side_is_named_as_its_server_names_itself(lab, engine):
    source, target = (lab.database(engine, TABLE) for _ in "ab")
    found = sign(lab, source.url, target.odbc, env={"ODSRECON_HOST": "here"}).json
    for side, database in (("source", source), ("target", target)):
        facts = facts_by_sql(database)
        assert {name: found[side][name] for name in facts} == facts
        assert all(value in section(lab, side) for value in facts.values() if value)
        assert "unknown" not in section(lab, side)
        assert engine == "sqlite" or found[side]["server"].endswith(f":{database.server.port}")
    assert found["source"]["driver"] is None and "odbc" in found["target"]["driver"]


def test_what_a_url_leaves_unsaid_is_learnt(lab):
    source, target = lab.database("postgresql", TABLE), lab.database("mysql", TABLE)
    socket = f"{target.server.folder}.sock"
    env = {"PGHOST": "127.0.0.1", "PGPORT": str(source.server.port), "PGUSER": "postgres", "PGDATABASE": source.name}
    found = sign(lab, "postgresql:///", f"mysql://root@localhost/{target.name}?socket={socket}", env=env).json
    assert facts_by_sql(source).items() <= found["source"].items()
    assert (found["target"]["host"], found["target"]["port"]) == (socket, None)


@pytest.mark.parametrize("kind, facts", [(FakeTrino, {"engine": "Trino", "version": "434", "database": "hive"}),
                                         (FakeHive, {"engine": "Spark SQL", "version": "3.5.1", "database": "dw"})])
def test_a_cluster_is_named(lab, request, kind, facts):
    fake = kind({"id": "bigint", "a": "varchar(9)"}, [[1, "x"]])
    request.addfinalizer(fake.stop)
    url = fake.url + ("&" if "?" in fake.url else "?") + "session=s3.secret=in-the-session"
    outcome = sign(lab, lab.database("sqlite", TABLE), url, "t", "--method", "stream")
    expected = {**facts, "host": "127.0.0.1", "port": str(fake.port), "account": "recon_mapped"}
    assert outcome.code == 0 and expected.items() <= outcome.json["target"].items(), outcome
    assert "in-the-session" not in everything_written(lab, outcome)


def test_what_cannot_be_learnt_is_unknown_and_fails_nothing(lab):
    source, target = (lab.database("postgresql", TABLE) for _ in "ab")
    source.sql("""create user auditor; grant select on t to auditor;
                  revoke execute on function inet_server_addr() from public""")
    outcome = sign(lab, source.url.replace("//postgres@", "//auditor@"), target)
    assert (outcome.code, outcome.json["source"]["server"], outcome.json["source"]["account"]) == (0, None, "auditor")

    nowhere = f"postgresql://recon@127.0.0.1:{free_port()}/dw"
    outcome = sign(lab, source, nowhere, "t")
    assert outcome.code == 2 and {value for value in outcome.json["target"].values()} == {None, nowhere}
    assert section(lab, "target").count("unknown") == 5


def test_the_times_the_version_and_every_option_are_stated(lab):
    source, target = (lab.database("sqlite", TABLE) for _ in "ab")
    given = "t --date yesterday --timezone Asia/Shanghai --ignore-columns x --ignore-columns y --strict -j 3 --key ''"
    found = sign(lab, source, target, *shlex.split(given), env={"ODSRECON_NOW": "2026-12-24T20:00:00Z"}).json
    start, end = (datetime.fromisoformat(found[name]) for name in ("started_at", "finished_at"))
    assert datetime.fromisoformat("2026-12-24T20:00:00Z") <= start < end
    assert re.match(r"Started 2026-12-25 04:00:\d\d UTC\+08:00 Ended 2026-12-25 04:00:\d\d UTC\+08:00",
                    section(lab, "run"))
    assert f"odsrecon {found['version']}\n" == lab.call("--version").out
    assert f"odsrecon {found['version']} diff" in section(lab, "run")

    offered = set(re.findall(r"^  (?:-\w, )?--([\w-]+)", lab.call("diff", "--help").out, re.M))
    assert set(found["options"]) == offered - {"config", "verbose", "help"}
    assert set(found["options"]) == set(re.findall(r"--([\w-]+)", section(lab, "options")))
    assert {name: found["options"][name] for name in found["options_given"]} == {
        "html": "r.html", "csv": "r.csv", "format": "json", "date": "2026-12-24", "timezone": "Asia/Shanghai",
        "ignore-columns": "x,y", "strict": "true", "jobs": "3", "key": ""}
    defaults = {"level": "L3", "fail-on": "minor", "source-timezone": "Asia/Shanghai", "allow-empty": "false",
                "schema": "compatible", "sample": "100%", "thresholds-rows-critical": "1",
                "thresholds-sums-critical": "1%", "source-where": None, "schema-only": "false"}
    assert defaults.items() <= found["options"].items() and found["tables_given"] == ["t"]
    assert lab.diff(source, target, "--level", "L2").json["options"]["thresholds-rows-critical"] == "5%"


def test_no_secret_is_written(lab):
    source, target = (lab.database("postgresql", TABLE) for _ in "ab")
    target.sql("update t set a = 'y'")
    (lab.folder / "secret").write_text("in-a-file\n")
    encoded = quote(SECRET, safe="")
    rule = """({ name = "a"; source_sql = "replace(a, '${file:secret}', '${KEY}')"; })"""
    calls = [
        (source.url.replace("@", f":{encoded}@") + "?sslpassword=for-a-key&options=-capp.token%3Din-options",
         target.odbc + f";PWD={{{SECRET}}};Vendor_Credential=unforeseen", "--columns", rule),
        (f"{source.url}?password={encoded}", target.url.replace("@", ":q7@"), "--source-token", "a-bearer",
         "--target-password", "${KEY}", "--source-password=${file:secret}", "--source-where", "a <> 'a-bearer'")]
    for call in calls:
        outcome = sign(lab, *call, "-v", env={"KEY": "in-the-environment"})
        assert outcome.counts == [0, 0, 1]
        written = everything_written(lab, outcome)
        secrets = [SECRET, encoded, "for-a-key", "in-options", "unforeseen", "in-a-file", "in-the-environment", "q7",
                   "a-bearer"]
        assert [secret for secret in secrets if secret in written] == []
        assert "***" in section(lab, "source") and "***" in section(lab, "target")


def test_a_servers_error_does_not_spell_out_a_variable_in_an_options_sql(lab):
    source = lab.database("postgresql", TABLE)
    rule = """({ name = "a"; source_sql = "${KEY}(a)"; })"""
    outcome = sign(lab, source, lab.database("sqlite", TABLE), "--columns", rule, env={"KEY": "in_the_environment"})
    assert "function ***" in outcome.json["tables"][0]["error"]
    assert "in_the_environment" not in everything_written(lab, outcome)


def test_a_password_that_is_a_common_word_changes_nothing_else(lab):
    source, target = (lab.database("postgresql", TABLE) for _ in "ab")
    outcome = sign(lab, source.url.replace("@", ":postgres@"), target, "--target-password", "a", "--key", "a")
    assert (outcome.json["source"]["account"], outcome.json["options"]["key"]) == ("postgres", "a")
    assert outcome.json["source"]["url"] == source.url.replace("@", ":***@")
    assert (lab.folder / "r.html").read_text().count("***") == 2


def test_all_that_was_left_out_or_allowed_is_listed(lab):
    source = lab.database("sqlite", """
        create table t (id int primary key, a text, b real, c text); create index i on t (a);
        insert into t values (1, '', 0, 'x'), (2, 'a', 1.0, 'x'); create view v as select 1; create table tmp_1 (id)""")
    target = lab.database("sqlite", """
        create table t (id int primary key, a text, b real, c text, loaded text);
        insert into t values (1, null, 0, 'y', 'z'), (2, 'a', 1.2, 'y', 'z'); create table audit (id)""")
    outcome = sign(lab, source, target, "--ignore-tables", "tmp_*", "--ignore-columns", "c", "--source-where", "id < 9",
                   "--columns", '({ name = "b"; tolerance = "0.5"; })')
    assert outcome.code == 0
    for words in ("t (c)", "t (loaded)", "the view v was not compared", "only the target has the table audit",
                  "tmp_1 was left out", "outside this filter --source-where id < 9",
                  "only the source has the index (a)",
                  "NULL was taken to equal the empty string", "within the tolerance of 0.5", "diff --migration"):
        assert words in section(lab, "gaps")
    assert "grants" in section(lab, "never")
    assert all(words in section(lab, "allowed") for words in ('tolerance = "0.5"', "NULL against", "or index"))
    assert "were not compared. Not everything was covered." in part(lab, 'class="verdict match"')

    sign(lab, source, source, "t", "--strict", "--schema", "exact", "--large-columns", "full")
    assert not re.search("NULL against|or index|large", section(lab, "allowed") + section(lab, "gaps"))


def test_a_runs_page_has_what_the_history_knows(shop, lab):
    shop.create("t")
    shop.configure('{ name = "t"; }')
    assert lab.run(env={"ODSRECON_HOST": "nightly"}).code == 0
    shop.history.sql("""update runs set version = '0.9', started_at = '2026-12-25T00:30:00.000000Z',
                                        finished_at = '2026-12-25T00:41:07.000000Z'""")
    lab.call("report", "--html", "r.html")
    assert section(lab, "run").startswith("Started 2026-12-25 00:30:00 UTC+00:00 Ended 2026-12-25 00:41:07 UTC+00:00 "
                                          "Program odsrecon 0.9 run Run on nightly")
    shop.history.sql("update runs set finished_at = null")
    lab.call("report", "--html", "r.html")
    assert "Ended unknown" in section(lab, "run")


def test_a_runs_partition_is_no_gap_but_another_filter_is(shop, lab):
    shop.create("daily", "some")
    shop.configure('{ name = "daily"; level = "L3"; }')
    assert lab.run().code == 0
    lab.call("report", "--html", "r.html")
    assert "partition that was checked daily" in section(lab, "covered")
    assert "Not everything" not in part(lab, 'class="verdict match"')

    shop.configure('{ name = "some"; level = "L3"; source_where = "v > 0"; }')
    assert lab.run().code == 0
    lab.call("report", "--html", "r.html")
    assert "a filter or a query some" in section(lab, "gaps") and "Not everything" in part(lab, 'class="verdict match"')


def test_a_migrations_objects_are_in_the_verdict(lab):
    numbered = "create table t (id serial primary key); insert into t values (7)"
    source, target = (lab.database("postgresql", numbered) for _ in "ab")
    source.sql("select setval('t_id_seq', 7)")
    outcome = sign(lab, source, target, "--migration")
    (behind,) = [found for found in outcome.json["objects"] if found["status"] == "differ"]
    assert part(lab, 'class="verdict warning"').startswith("1 table matches; 1 object is missing or differs")
    assert behind["fix"] in section(lab, "objects") and "--migration" not in section(lab, "gaps")

    target.sql(behind["fix"])
    assert sign(lab, source, target, "--migration").code == 0
    assert part(lab, 'class="verdict match"').startswith("No differences in 1 table and 2 objects")
