"""`validate` warns of a setting that has no effect where it stands, and of no other."""

import re

import pytest

from lab import ROOT
from servers import free_port

NO_EFFECT = [
    ('signal = false; deadline = "04:00";', "deadline"),
    ('at = "02:00";', "at"),
    ('lag = "10m";', "lag"),
    ('every = "day"; partition = { target = "dt"; grain = "hour"; }; at = "02:00"; lag = "1h";', "lag"),
    ('weekday = "friday";', "weekday"),
    ('baseline = "signal"; max_age = "3d";', "max_age"),
    ('partition = { source = "dt"; target = "dt"; }; source_query = "select * from t";', "partition.source"),
    ('partition = { source = "at"; format = "%Y%m%d"; };', "partition.format"),
    ('partition = { source = ( { column = "at"; format = "epoch_s"; } ); };', "format"),
    ("allow_empty = true;", "allow_empty"),
    ('level = "L1"; sums = ["v"];', "sums"),
    ('baseline = "signal"; group_by = ["v"];', "group_by"),
    ('level = "L1"; sample = 0.5;', "sample"),
    ('level = "L1"; stop_on_count = "5%";', "stop_on_count"),
    ('level = "L1"; max_differences = 5;', "max_differences"),
    ('level = "L1"; method = "pushdown";', "method"),
    ("quantiles = [0.5];", "quantiles"),
    ('thresholds = { sums = { critical = "1"; }; };', "thresholds.sums"),
    ('hash_columns = ["v"];', "hash_columns"),
    ('large_columns = "skip";', "large_columns"),
    ('hash = "sha256";', "hash"),
    ("max_stream_rows = 5;", "max_stream_rows"),
    ('created_column = "at";', "created_column"),
    ('max_in_flight = "5%";', "max_in_flight"),
    ('mask_columns = ["v", "phone"];', "mask_columns"),
    ('ignore_columns = ["etl_*"];', "ignore_columns"),
    ('columns = ( { name = "amount"; scale = 2; } );', "name"),
]

IN_EFFECT = [
    'deadline = "04:00"; at = "none"; every = "week"; weekday = "friday"; max_age = "3d";',
    'signal = false; deadline = "none"; at = "02:00"; lag = "10m";',
    'every = "day"; partition = { target = "dt"; grain = "hour"; }; at = "02:00";',
    'partition = { source = "at"; target = "dt"; format = "%Y%m%d"; }; allow_empty = true;',
    'level = "L1"; sums = []; sample = 1; key = ["id"]; max_in_flight = "none";',
    'level = "L3"; sums = ["v"]; quantiles = [0.5]; hash_columns = ["v"]; method = "pushdown"; hash = "md5";',
    'group_by = ["v"]; thresholds = { sums = { critical = "1"; }; };',
    'updated_column = "at"; created_column = "at"; max_in_flight = "5%";',
    'mask_columns = ["V", "w"]; ignore_columns = ["loaded"]; '
    'columns = ( { name = "w"; source_sql = "v"; target_sql = "v"; } );',
]


@pytest.fixture
def site(shop):
    shop.both("create table t (id int primary key, dt text, at datetime, v int); create table u (id int)")
    shop.target.sql("alter table t add loaded int")
    return shop


def warnings(lab, code=0):
    outcome = lab.call("validate", "--format", "json")
    assert code is None or outcome.code == code, outcome
    return [warning for check in outcome.json["checks"] if check["kind"] != "coverage"
            for warning in check["warnings"]]


def unused(lab, code=0):
    """The line and the name of each setting that it warns of."""
    return [(int(line), name) for warning in warnings(lab, code)
            for line, name in [re.search(r"odsrecon\.conf:(\d+): (\S+): has no effect: \S", warning).groups()]]


def entries(settings):
    return ",".join(f'\n{{ name = "t"; id = "t{i}"; {each} }}' for i, each in enumerate(settings))


def test_each_table_setting_without_effect_is_named_with_its_line(site, lab, redis):
    site.configure(entries(settings for settings, _ in NO_EFFECT), defaults="", redis=redis,
                   top='ignore_tables = "u";')
    assert unused(lab) == [(8 + i, name) for i, (_, name) in enumerate(NO_EFFECT)]
    assert lab.call("validate").out.endswith(f"No problems. {len(NO_EFFECT)} warnings.\n")


def test_a_setting_in_effect_or_one_that_cancels_a_default_is_no_warning(site, lab, redis):
    site.configure(entries(IN_EFFECT), defaults="", redis=redis)
    assert warnings(lab) == []


@pytest.mark.parametrize("other, code, expected", [
    ("", 0, []),
    ('signal = false; level = "L1";', 0, [(6, "defaults.deadline"), (6, "defaults.sums")]),
    ('levl = "L3";', 2, []),
], ids=["used", "unused", "unknown"])
def test_a_default_is_a_warning_only_if_no_table_uses_it(site, lab, redis, other, code, expected):
    site.configure(entries(['signal = false; level = "L1";', other]), redis=redis,
                   defaults='deadline = "04:00"; sums = ["v"]; mask_columns = ["phone"];')
    assert unused(lab, code) == expected


def test_waiting_needs_signals(site, lab):
    site.configure('{ name = "t"; signal = true; deadline = "04:00"; at = "02:00"; }', defaults="")
    assert unused(lab) == [(7, "deadline"), (7, "signal")]


def test_settings_of_connections_channels_and_the_top_level(lab, receivers):
    source, target = lab.pair("id int", "values (1)", "values (1)", engine="sqlite")
    (lab.folder / "ca.pem").touch()
    lab.configure(source.odbc, target, '{ name = "t"; owner = "pay"; }',
                  source_settings='ca_file = "ca.pem"; token = "s3cret-token"; max_pause = "1m";',
                  target_settings='password = "s3cret"; allow_row_security = true;',
                  top='ignore_tables = ["x"];\nretention = { row_values = "90d"; metrics = "30d"; };\nchannels = ( '
                  + receivers.http("webhook").channel("a", 'tables = ["t"]; owners = ["p*"]; levels = ["l2"];') + ",\n"
                  + receivers.http("webhook").channel("b", 'tables = ["x*"]; owners = ["ads"]; levels = ["L3"];'
                                                           'ca_file = "ca.pem";') + " );")
    assert unused(lab) == [
        (3, "connections.src.ca_file"), (3, "connections.src.max_pause"), (3, "connections.src.token"),
        (4, "connections.dst.allow_row_security"), (4, "connections.dst.password"),
        (9, "retention.row_values"), (11, "ca_file"), (11, "levels"), (11, "owners"), (11, "tables")]


def test_what_a_glob_misses_is_a_warning(site, lab):
    site.target.sql("create table u2 (id int)")
    site.configure('{ name = "dim_*"; },\n{ name = "u*"; source = ["src", "dst"]; }', defaults="")
    nothing, shard = warnings(lab)
    assert re.search(r"conf:7: .*dim_\* matches no table", nothing) and re.search("conf:8: .* u2 of dst", shard)


def test_an_id_that_gate_would_give_to_another_glob_is_a_warning(pg_shop, lab, redis):
    pg_shop.both("create schema eu; create schema us; create table eu.vat (id int); create table us.tax (id int)")
    pg_shop.configure('{ name = "eu.*"; signal = false; }, { name = "us.*"; }', defaults="", redis=redis)
    (warning,) = warnings(lab)
    assert "`gate tax` would go by an earlier glob" in warning
    lab.replace_in_config("signal = false;", "")
    assert warnings(lab) == []


def test_a_table_that_is_compared_with_itself_is_named(lab):
    source, target = lab.pair("id int", "values (1)", "values (1)", engine="mysql")
    lab.configure(source, target, f'{{ name = "t"; }}, {{ name = "{source.name}.t"; }}')
    (warning,) = warnings(lab)
    assert "the same table" in warning and warning in lab.diff(source, target, f"{source.name}.t").table["notes"]
    assert warning not in lab.diff(source, target, "t").table["notes"]


@pytest.mark.parametrize("path", [ROOT / "conf/odsrecon.conf", *sorted(ROOT.glob("conf/examples/*.conf"))],
                         ids=lambda path: path.name)
def test_no_example_has_a_setting_without_effect(lab, path):
    text = re.sub(r"(?m)^history.*", "", path.read_text())
    lab.config_path.write_text(re.sub(r'(://(?:\w+@)?)[^/"]+', rf"\g<1>127.0.0.1:{free_port()}", text))
    lab.env.update({name: "https://127.0.0.1/x" if "URL" in name else "whsec_" + "ZmFr" * 8
                    for name in re.findall(r"\$\{([A-Z_]+)\}", text)})
    assert warnings(lab, code=2) == []
