"""A mistake in one table's entry is that table's error, and nobody else's."""

import pytest

from lab import DAY
from receivers import channels
from shop import NIGHT, at, signal

LATER = "2026-12-25T01:10:00Z"
SOUND = '{ name = "orders"; owner = "ann"; level = "L3"; }'
MISTAKES = {
    "unknown-setting": '{ name = "orders"; owner = "ann"; levl = "L3"; }',
    "wrong-value": '{ name = "orders"; owner = "ann"; deadline = "25:00"; }',
    "misspelt-name": '{ nmae = "orders"; owner = "ann"; }',
    "other-word-for-name": '{ owner = "ann"; tablename = "orders"; }',
    "misspelt-owner": '{ name = "orders"; onwer = "ann"; }',
    "misspelt-id": '{ name = "elsewhere"; idd = "orders"; owner = "ann"; }',
    "unknown-profile": '{ name = "orders"; owner = "ann"; profile = "nightly"; }',
    "broken-profile": '{ name = "orders"; profile = "broken"; }',
    "unknown-connection": '{ name = "orders"; owner = "ann"; source = "shop"; }',
    "missing-secret": '{ name = "orders"; owner = "ann"; source_where = "v <> ${NOT_SET}"; }',
    "unknown-reference": '{ name = "orders"; owner = "ann"; '
                         'rules = ( { check = "references"; column = "v"; table = "x_bak"; } ); }',
    "shared-id": SOUND + ", " + SOUND,
    "shared-id-with-a-broken-one": SOUND + ', { name = "orders"; owner = "ann"; levl = 1; }',
    "bare-word": '{ name = "orders"; owner = "ann"; strict = yes; }',
    "single-quotes": "{ name = 'orders'; owner = 'ann'; }",
    "curly-quotes": "{ name = “orders”; owner = “ann”; }",
    "missing-comma": '{ name = "orders"; owner = "ann"; key = ["id" "dt"]; }',
    "setting-twice": '{ name = "orders"; owner = "ann"; level = "L1"; level = "L3"; }',
    "missing-include": '{ name = "orders"; owner = "ann";\n@include "gone.conf"\n}',
}
# After these, the entry's end cannot be found.
FILE_MISTAKES = {
    "missing-brace": '{ name = "orders"; owner = "ann"; columns = ( { name = "users"; scale = 0; } );',
    "extra-brace": '{ name = "orders"; owner = "ann"; }; level = "L3"; }',
    "missing-quote": '{ name = "orders; owner = "ann"; }',
    "missing-parenthesis": '{ name = "orders"; owner = "ann"; columns = ( { name = "users"; scale = 0; };',
    "extra-parenthesis": SOUND + " );",
    "open-comment": SOUND + " /* for now",
}
TOP = 'ignore_tables = "*_bak"; profiles = { broken = { owner = "ann"; sample = 7; }; };'


def incidents(shop):
    return shop.history.sql("select subject, owner from incidents where closed_at is null order by subject")


def gates(shop, *tables):
    return [shop.gate(table, now=LATER).code for table in tables]


def live_through(shop, lab, write, mistake):
    """`write` puts the entry for orders before a glob that would take it too."""
    shop.create("orders", "users", "items")
    write(SOUND)
    assert lab.run("--tables", "orders,users", **at(NIGHT)).code == 0
    write(mistake)
    assert ("items", DAY) in shop.tick() and shop.tick(LATER) == {}
    assert len(shop.history.sql("select 1 from checks where table_id = 'orders'")) == 1
    assert incidents(shop) == [("orders", "ann")] and shop.alerts() == [("orders", None)]
    assert gates(shop, "orders", "ORDERS", "users", "items", "*", "u*") == [2, 2, 0, 0, 2, 0]
    assert lab.run("--tables", "users", **at(LATER)).code == 0
    outcome = lab.run(**at(LATER))
    assert {t["table"]: t["status"] for t in outcome.json["tables"]} == {
        "orders": "error", "users": "match", "items": "match"} and outcome.code == 2
    assert lab.call("validate", "--offline").code == 2
    write(SOUND)
    shop.tick(LATER)
    assert incidents(shop) == [] and gates(shop, "orders", "*") == [0, 0]
    assert len(shop.hook.requests) == 2


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_an_entry_stops_only_its_table(shop, lab, mistake):
    live_through(shop, lab, lambda entry: shop.configure(entry + ', { name = "*"; level = "L1"; }', top=TOP),
                 MISTAKES[mistake])


@pytest.mark.parametrize("wrapper", ["{}", "tables = (\n{}\n);"], ids=["entries", "list"])
@pytest.mark.parametrize("mistake", FILE_MISTAKES)
def test_a_file_that_does_not_parse_stops_only_its_tables(shop, lab, mistake, wrapper):
    (lab.folder / "tables.d").mkdir()
    (lab.folder / "tables.d/z.conf").write_text(wrapper.format('{ name = "*"; level = "L1"; }'))
    include = '\n@include "tables.d/*.conf"\n'
    shop.configure(*((include, "") if wrapper == "{}" else ("", include)))
    live_through(shop, lab, lambda entry: (lab.folder / "tables.d/a.conf").write_text(wrapper.format(entry)),
                 FILE_MISTAKES[mistake])


def test_each_table_of_a_broken_file_is_told_to_its_owner(any_shop, lab):
    any_shop.create("a", "b", "c")
    (lab.folder / "team.conf").write_bytes(
        '{ name = "a"; owner = "ann"; },\n# { name = "old"; },\n{ name = "b"; profile = ["bobs"]; }'.encode("utf-16"))
    any_shop.configure('{ name = "c"; },\n@include "team.conf"\n', top='profiles = { bobs = { owner = "bob"; }; };')
    assert list(any_shop.tick()) == [("c", DAY)]
    assert incidents(any_shop) == [("a", "ann"), ("b", "bob")]
    assert "team.conf holds NUL bytes" in any_shop.gate("b").err


def test_a_file_that_cannot_be_read_holds_back_the_globs_but_no_named_table(shop, lab):
    shop.create("orders", "users")
    (lab.folder / "tables.d").mkdir()
    shop.configure('{ name = "*"; }, { name = "users"; },\n@include "tables.d/*"\n')
    assert len(shop.tick()) == 2
    (lab.folder / "tables.d/a.conf").symlink_to("gone")
    shop.tick(LATER)
    assert gates(shop, "orders", "users") == [2, 0] and "a.conf" in incidents(shop)[0][0]


def test_a_file_with_other_settings_is_never_dropped(shop, lab):
    (lab.folder / "more.conf").write_text('tables = ( { name = "a"; );\nignore_tables = ["x"];')
    shop.configure('{ name = "b"; }', top='@include "more.conf"')
    outcome = lab.call("tick")
    assert outcome.code == 2 and "more.conf:1: syntax error" in outcome.err


def test_a_broken_glob_keeps_its_tables_from_later_globs(shop, lab):
    shop.create("dim_a", "dim_b", "dim_first", "orders")
    entries = '{ name = "*first"; }, { name = "dim_*"; owner = "ann"; level = "L3"; }, { name = "dim_b"; }, ' \
              '{ name = "*"; }'
    shop.configure(entries)
    shop.tick()
    shop.configure(entries.replace("L3", "L4"))
    assert {t["table"]: t["status"] for t in lab.run().json["tables"]} == {
        "dim_*": "error", "dim_b": "match", "dim_first": "match", "orders": "match"}
    assert incidents(shop) == [("dim_*", "ann")]
    assert gates(shop, "dim_a", "dim_b", "dim_first", "orders", "?im_a", "o*") == [2, 0, 0, 0, 2, 0]
    assert lab.run("--tables", "dim_a").table["status"] == "error"


def test_an_earlier_glob_does_not_answer_for_the_ids_of_a_broken_one(shop, lab):
    shop.create("t")
    entries = '{ name = "*"; }, { name = "*"; id = "copy.{name}"; source = "dst"; level = "L3"; }'
    shop.configure(entries)
    assert len(shop.tick()) == 2
    shop.configure(entries.replace("L3", "L4"))
    assert gates(shop, "t", "copy.t") == [0, 2]


@pytest.mark.parametrize("glob", ['mask_columns = "v"; levl = 1;', 'mask_colums = "v";', "mask_columns = 'v';"])
def test_what_a_broken_glob_masks_stays_hidden(shop, lab, glob):
    shop.create("t")
    shop.target.sql("update t set v = 987654 where id = 1")
    shop.configure(f'{{ name = "t"; level = "L3"; }}, {{ name = "*"; {glob} }}')
    outcome = lab.run("--tables", "t")
    assert outcome.counts == [0, 0, 1] and "987654" not in outcome.out


def test_an_entry_with_no_name_is_told_by_its_place(shop, lab):
    shop.create("orders", "users")
    shop.configure('{ name = "orders"; }, { name = "users"; }')
    shop.tick()
    shop.configure('{ owner = "ann"; }, { name = "users"; }')
    shop.tick(LATER)
    assert incidents(shop) == [(f"{lab.config_path}:7", "ann")]
    assert gates(shop, "orders", "o*", "?????s", "users") == [2, 2, 2, 0]


def test_both_owners_of_one_id_are_told(shop, lab):
    shop.create("users")
    shop.configure('{ name = "t"; owner = "ann"; },\n{ name = "t"; owner = "bob"; }, { name = "users"; }')
    shop.tick()
    assert incidents(shop) == [("t", "ann"), ("t (bob)", "bob")]
    assert "conf:8: tables: another entry has the id t, at " in shop.gate("t").err


def test_a_mistake_that_no_channel_would_take_goes_to_all(shop, lab):
    shop.create("users")
    shop.configure('{ name = "orders"; owner = ["ann"]; }, { name = "users"; }', hook='owners = "ann";')
    shop.tick()
    (request,) = shop.hook.requests
    assert b"orders" in request.raw and b"owner: this must be" in request.raw


def test_a_connection_without_its_secret_is_one_incident(any_shop, lab):
    any_shop.create("a", "b", "users")
    any_shop.configure('{ name = "a"; source = "erp"; }, { name = "b"; source = "erp"; }, { name = "users"; }')
    lab.replace_in_config("  src =", '  erp = { url = "${ERP_URL}"; };\n  src =')
    assert list(any_shop.tick()) == [("users", DAY)] and any_shop.tick(LATER) == {}
    assert incidents(any_shop) == [("erp", None)] and len(any_shop.hook.requests) == 1
    assert b"ERP_URL is not set" in any_shop.hook.requests[0].raw
    lab.env["ERP_URL"] = any_shop.source.url
    assert sorted(any_shop.tick(LATER)) == [("a", DAY), ("b", DAY)] and incidents(any_shop) == []


def test_a_signal_for_a_broken_entry_is_kept_until_it_is_mended(shop, lab, redis):
    shop.create("orders", "users")
    shop.configure(SOUND + ', { name = "users"; }', redis=redis)
    signal(redis, "orders")
    shop.tick()
    lab.replace_in_config('level = "L3"', "level = L3")
    shop.target.sql("delete from orders where id = 1")
    outcome = lab.call("signal", "orders", "--date", DAY, **at(LATER))
    assert outcome.code == 0 and "until its entry is mended" in outcome.err
    assert shop.tick(LATER) == {}
    assert lab.call("accept", "orders", "--date", DAY, "--reason", "no").code == 2
    assert lab.call("ack", "orders", **at(LATER)).code == 0
    lab.replace_in_config("level = L3", 'level = "L3"')
    assert gates(shop, "orders") == [75]
    assert shop.tick(LATER)["orders", DAY]["status"] == "differ"


def test_a_report_names_a_broken_entry_as_not_checked(shop, lab):
    shop.create("users")
    shop.configure(MISTAKES["wrong-value"] + ', { name = "users"; }')
    shop.tick()
    outcome = lab.call("report", "--html", "page.html")
    page = (lab.folder / "page.html").read_text()
    assert "orders" in page.split("with no check in this report")[1] and "25:00" in outcome.err


def test_another_config_on_the_history_leaves_the_incident_alone(shop, lab):
    shop.create("users", days=(DAY, "2026-12-25"))
    shop.configure('{ name = "users"; }')
    other = lab.folder / "other.conf"
    other.write_text(lab.config_path.read_text())
    shop.configure(MISTAKES["wrong-value"] + ', { name = "users"; }')
    shop.tick()
    assert lab.call("tick", "-c", other, **at(LATER)).code == 0
    shop.tick("2026-12-26T00:00:00Z")
    shop.tick("2026-12-26T23:00:00Z")
    assert incidents(shop) == [("orders", "ann")] and len(shop.hook.requests) == 1
    shop.configure('{ name = "users"; }')
    shop.tick("2026-12-26T23:01:00Z")
    assert incidents(shop) == []


def test_a_tick_with_no_sound_entry_alerts_and_fails(shop, lab):
    shop.configure(MISTAKES["wrong-value"])
    shop.tick(code=2)
    assert shop.alerts() == [("orders", None)]


def test_a_mistake_in_the_defaults_stops_everything(shop, lab):
    shop.create("users")
    shop.configure('{ name = "users"; }', defaults='mask_colums = "v";')
    assert shop.tick(code=2) == {} and gates(shop, "users") == [2]


def test_validate_lists_every_mistake_however_many(lab):
    entries = "".join(f'{{ name = "t{i}"; levl = 1; }}\n' for i in range(1200))
    lab.configure("sqlite:a.db", "sqlite:b.db", entries + '{ name = "u"; strict = yes; }, { name = "v"; }',
                  top=TOP)
    (config,) = lab.call("validate", "--offline", "--format", "json").json["checks"]
    assert len(config["problems"]) == 1202 and "conf:1207: syntax error" in config["problems"][-1]
    assert lab.call("gate", "t1199", "--date", DAY).code == 2


TEAM_FILE = """
{ name = "orders"; level = "L3"; source_where = "v in (1, 2, 3)"; key = ["id"];
  columns = ( { name = "v"; scale = 0; } ); },
{
  name = "items"; thresholds = { rows = { warning = "1%"; }; };
} # payments
"""


def test_no_lost_mark_gives_a_table_to_a_glob_or_stops_another(shop, lab):
    shop.create("orders", "items", "users")
    path = lab.folder / "team.conf"
    path.write_text(TEAM_FILE)
    shop.configure('{ name = "*"; level = "L1"; },\n@include "team.conf"\n')
    shop.tick()
    for lost in (i for i, mark in enumerate(TEAM_FILE) if mark in '{}()[]"=,#'):
        text = TEAM_FILE[:lost] + TEAM_FILE[lost + 1:]
        path.write_text(text)
        levels = {t["table"]: t["level"] for t in lab.run("--no-alert").json["tables"] if t["status"] != "error"}
        assert levels.get("orders") != "L1" and levels.get("items") != "L1" and "users" in levels, text


def test_a_url_in_place_of_a_connection_is_not_repeated_and_its_mending_is_told(shop, lab):
    shop.create("orders", "users")
    shop.configure('{ name = "users"; }, { name = "orders"; source = "mysql://recon:hunter2@db/shop"; }')
    shop.tick()
    (body,) = shop.hook.bodies
    assert "is a name from `connections`" in body["data"]["tables"][0]["error"]
    assert "hunter2" not in str(body) + lab.call("validate", "--offline").out
    shop.configure('{ name = "users"; }, { name = "orders"; }')
    shop.tick(LATER)
    assert shop.hook.bodies[1]["data"]["summary"] == "RECOVERED: the config no longer has a mistake for orders"


def test_a_url_is_not_taken_for_a_missing_name(shop):
    shop.configure('{ name = "users"; }, { url = "mysql://recon:hunter2@db/shop"; }')
    shop.create("users")
    shop.tick()
    (body,) = shop.hook.bodies
    assert "url: unknown setting" in body["data"]["summary"] and "hunter2" not in str(body)


def test_a_broken_profile_is_one_page_until_its_last_table_is_mended(shop, lab, receivers, redis):
    pager = receivers.http("pagerduty")
    top = f'profiles = {{ core = {{ levl = 1; }}; }}; signals = {{ url = "{redis.url}"; }};'
    tables = '{ name = "a"; profile = "core"; }, { name = "b"; profile = "core"; }, { name = "c"; }'
    lab.configure(shop.source, shop.target, tables, top + channels(pager.channel("pager")))
    shop.tick()
    lab.replace_in_config('"a"; profile = "core";', '"a";')
    shop.tick(LATER)
    assert [body["event_action"] for body in pager.bodies] == ["trigger", "trigger"]
    lab.replace_in_config("levl = 1;", "")
    shop.tick(LATER)
    assert [body["event_action"] for body in pager.bodies[2:]] == ["resolve"]
    assert len({body["dedup_key"] for body in pager.bodies}) == 1
