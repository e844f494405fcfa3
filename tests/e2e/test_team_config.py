"""A config that many people write: profiles, included files, and `validate --offline`."""

import re
import select
import socket

import pytest

from test_manual import assert_replays

BASE = """connections = { a = { url = "sqlite:a.db"; }; };
defaults = { source = "a"; target = "a"; };
"""
PROFILES = """profiles = {
  deep = { level = "L3"; owner = "ann"; mask_columns = ["b"]; };
  shallow = { level = "L1"; owner = "bob"; };
};"""


def offline(lab):
    outcome = lab.call("validate", "--offline", "--format", "json")
    (config,) = outcome.json["checks"]
    assert outcome.code == (2 if config["problems"] else 0)
    return config


def test_profiles_are_laid_over_the_defaults_in_order(shop, lab):
    shop.create("none", "one", "both", "reversed", "own", "by_default")
    shop.configure('{ name = "none"; profile = []; }, { name = "one"; profile = "deep"; }, '
                   '{ name = "both"; profile = ["deep", "shallow"]; }, '
                   '{ name = "reversed"; profile = ["shallow", "deep"]; }, '
                   '{ name = "own"; level = "L2"; profile = "deep"; }, { name = "by_default"; }',
                   defaults='partition = "dt"; owner = "all"; profile = "shallow";', top=PROFILES)
    assert {t["table"]: (t["level"], t["owner"]) for t in lab.run().json["tables"]} == {
        "none": ("L2", "all"), "one": ("L3", "ann"), "both": ("L1", "bob"), "reversed": ("L3", "ann"),
        "own": ("L2", "ann"), "by_default": ("L1", "bob")}


@pytest.mark.parametrize("tables", ['{ name = "t"; profile = "deep"; mask_columns = "c"; }',
                                    '{ name = "t"; level = "L3"; mask_columns = "c"; }, '
                                    '{ name = "*"; profile = "deep"; }'], ids=["own", "of-a-glob"])
def test_masks_add_up_from_the_defaults_profiles_and_the_table(shop, lab, tables):
    shop.both("create table t (id int primary key, a text, b text, c text, d text)")
    shop.source.sql("insert into t values (1, 'hidden-a', 'hidden-b', 'hidden-c', 'shown-d')")
    shop.target.sql("insert into t values (1, 'x', 'x', 'x', 'x')")
    shop.configure(tables, defaults='mask_columns = "a";', top=PROFILES)
    outcome = lab.run()
    assert outcome.counts == [0, 0, 1] and "shown-d" in outcome.out and "hidden" not in outcome.out


@pytest.mark.parametrize("entry, profiles, words", [
    ('profile = "dep";', PROFILES, "profile: there is no profile dep in `profiles`. Did you mean deep?"),
    ('profile = ["deep", "deep"];', PROFILES, "deep is named twice"),
    ("", 'profiles = { unused = { levl = "L3"; }; };', "profiles.unused.levl: unknown setting"),
    ('profile = "p";', 'profiles = { p = { name = "u"; }; };', "a profile names no table"),
    ('profile = "p";', 'profiles = { p = { profile = "p"; }; };', "a profile takes no other"),
    ("", 'profiles = ["p"];', "profiles: this must be a group"),
])
def test_a_wrong_profile_is_named_once(lab, entry, profiles, words):
    lab.configure("sqlite:a.db", "sqlite:b.db", f'{{ name = "t"; {entry} }}', top=profiles)
    (problem,) = offline(lab)["problems"]
    assert words in problem


def test_a_setting_of_a_profile_is_in_vain_only_if_it_is_for_all_its_tables(lab):
    lab.configure("sqlite:a.db", "sqlite:b.db",
                  '{ name = "t"; level = "L1"; profile = ["summed", "hashed"]; }, { name = "u"; profile = "summed"; }',
                  top='profiles = { summed = { sums = "v"; }; hashed = { hash_columns = "v"; }; };')
    (warning,) = offline(lab)["warnings"]
    assert "profiles.hashed.hash_columns: has no effect" in warning


def write_files(lab, files, folder="tables.d"):
    (lab.folder / folder).mkdir()
    for name, text in files.items():
        (lab.folder / folder / name).write_bytes(text.encode())


@pytest.mark.parametrize("wrapper", ["{}", "{},", "\ufeff# ours\r\n{},\r\n", "tables = ( {} );", "tables:\n({})"],
                         ids=["bare", "comma", "bom-crlf", "list", "list-loosely"])
def test_included_files_are_read_in_order_of_name(shop, lab, wrapper):
    shop.create("ab", "ac", "z")
    files = {"20-b.conf": '{ name = "a*"; level = "L1"; }', "10-a.conf": '{ name = "ab*"; level = "L3"; }',
             "30-empty.conf": "", "old.conf.bak": "{ wrong }", ".hidden.conf": "{ wrong }"}
    write_files(lab, {name: wrapper.format(text) for name, text in files.items()})
    (lab.folder / "tables.d/folder.conf").mkdir()
    include = '@include "tables.d/*.conf"\n'
    if "tables" in wrapper:
        shop.configure('{ name = "z"; }', top=include)
    else:
        shop.configure(include + ', { name = "z"; }')
    outcome = lab.run()
    assert {t["table"]: t["level"] for t in outcome.json["tables"]} == {"ab": "L3", "ac": "L1", "z": "L2"}


def test_each_mistake_names_its_included_file_and_line(lab):
    write_files(lab, {"a.conf": '{ name = "a"; },\n{ name = "b";\n  levl = 1; }', "b.conf": '\n\n\n{ name = "c"; ',
                      "c.conf": '{ name = "d"; strict = yes; }\n{ name = "e"; sample = 2; }'})
    lab.configure("sqlite:a.db", "sqlite:b.db", '@include "tables.d/*.conf"\n{ name = "f"; sample = 2; }',
                  top="jobs = 0;")
    assert [re.search(r"\w+\.conf:\d+", problem)[0] for problem in offline(lab)["problems"]] == [
        "odsrecon.conf:9", "a.conf:3", "b.conf:4", "c.conf:1", "c.conf:2", "odsrecon.conf:8"]


def test_the_folder_of_the_config_is_no_glob(lab):
    write_files(lab, {"main.conf": BASE + 'tables = ( @include "t?.conf" );', "t1.conf": '{ name = "t"; }'}, "a[1]*")
    assert lab.call("validate", "--offline", "-c", "a[1]*/main.conf").code == 0


def test_a_glob_may_match_no_file_but_its_folder_must_be_there(lab):
    lab.configure("sqlite:a.db", "sqlite:b.db", '{ name = "t"; }, @include "tables.d/*.conf"')
    assert "conf:7: cannot list the files of tables.d/*.conf: No such file" in offline(lab)["problems"][0]
    write_files(lab, {})
    config = offline(lab)
    assert config["problems"] == [] and "conf:7: no file matches tables.d/*.conf" in config["warnings"][0]


def test_a_glob_that_includes_its_own_file_is_refused(lab):
    write_files(lab, {f"{i}.conf": '@include "*.conf"' for i in range(9)})
    lab.configure("sqlite:a.db", "sqlite:b.db", '@include "tables.d/*.conf"')
    (problem,) = offline(lab)["problems"]
    assert "does a file include itself" in problem


SECRETS = """history = "${HISTORY}"; state_dir = "${STATE}"; metrics_file = "${METRICS}"; timezone = "${ZONE}";
connections = { a = { url = "${A_URL}"; token = "${TOKEN}"; }; b = { url = "%s"; password = "${file:absent}"; }; };
signals = { url = "redis://127.0.0.1:%d"; password = "${REDIS}"; };
tick = { heartbeat = "${HEARTBEAT}"; };
defaults = { source = "a"; target = "b"; target_where = "tenant = '${TENANT}'"; };
weekly_digest = { channels = "mail"; };
channels = (
  { name = "hook"; type = "webhook"; url = "${URL}"; secret = "${SECRET}"; headers = { Authorization = "${AUTH}"; }; },
  { name = "own"; type = "webhook"; url = "${URL}"; group_wait = "1m"; body_template = "${file:absent}"; },
  { name = "mail"; type = "email"; url = "${URL}"; from = "${FROM}"; to = ["${TO}"];
    user = "${U}"; password = "${P}"; },
  { name = "pager"; type = "pagerduty"; routing_key = "${KEY}"; },
  %s
);
tables = (
  { name = "t"; source_query = "${file:absent}"; partition = "${DAY}"; columns = ( { name = "${C}"; scale = 0; } );
    rules = ( { check = "values"; column = "v"; values = ["${V}"]; } ); %s }
);
"""
CHATS = ", ".join(f'{{ name = "{kind}"; type = "{kind}"; url = "${{URL}}"; }}'
                  for kind in ("dingtalk", "wecom", "feishu", "slack", "teams", "alertmanager"))


def test_offline_needs_no_secret_connects_to_nothing_and_writes_nothing(lab):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        lab.config_path.write_text(SECRETS % (f"postgresql://127.0.0.1:{port}/dw", port, CHATS, ""))
        outcome = lab.call("validate", "--offline")
        assert (outcome.code, outcome.err) == (0, "") and outcome.out.endswith("No problems.\n"), outcome
        assert not select.select([server], [], [], 0)[0]
    assert list(lab.folder.iterdir()) == [lab.config_path]


@pytest.mark.parametrize("settings, words", [('levl = "L3";', "unknown setting"), ('owner = "${A";', "never closed"),
                                             ('source = "c";', "there is no connection c")])
def test_offline_finds_mistakes_beside_secrets(lab, settings, words):
    lab.config_path.write_text(SECRETS % ("sqlite:b.db", 1, CHATS, settings))
    (problem,) = offline(lab)["problems"]
    assert words in problem


def test_the_example_prints_what_its_page_shows(lab):
    assert_replays(lab, "docs/teams.md")
