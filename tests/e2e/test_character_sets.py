"""Every code of every character set is what the server itself makes of it, and never a '?' that stands in for it."""

import pytest

from lab import DAY, MIXES, mix_settings

UNICODE = ("utf", "ucs2", "binary")


def codes_of(charset, width):
    """A SELECT of each valid code as a number. Of GB 18030's long codes it takes those of five first bytes."""
    shapes = [f"select n from b where n < {128 if width > 2 else 256}"]
    if width > 1:
        shapes.append("select x.n * 256 + y.n from b x, b y where x.n > 127 and y.n > 47")
    if width == 3:
        shapes.append(f"select {0x8f0000} + x.n * 256 + y.n from b x, b y where x.n > 160 and y.n > 160")
    if width == 4:
        shapes.append("select ((w.n * 256 + x.n) * 256 + y.n) * 256 + z.n from b w, b x, b y, b z where w.n in "
                      "(129, 130, 131, 132, 144) and x.n between 48 and 57 and y.n > 128 and z.n between 48 and 57")
    text = f"convert(char(n) using {charset})"
    return (f"select n from ({' union all '.join(shapes)}) every "
            f"where hex({text}) = hex(char(n)) and char_length({text}) = 1")


def every_code(lab, prefixes):
    """A table for each set. Its rows hold up to 64 codes that the server maps, or that it does not (`lost`)."""
    source, target = lab.database("mysql"), lab.database("mysql")
    charsets = {name: width for name, width in source.sql(
        "select character_set_name, maxlen from information_schema.character_sets")
        if name.startswith(prefixes) and not name.startswith(UNICODE)}
    source.sql(f"create table b (n int); insert into b values ({'), ('.join(map(str, range(256)))});")
    source.sql("set sql_mode = '';" + "".join(f"""
        create table {name}_t (id bigint primary key, lost bool, v text character set {name});
        insert into {name}_t select min(n), lost, group_concat(char(n) order by n separator '') from (
            select n, n not in (63, {0x8431A437})
                and hex(convert(convert(char(n) using {name}) using utf8mb4)) in ('3F', 'EFBFBD') lost
            from ({codes_of(name, width)}) valid) codes group by n div 64, n = 0, lost;
        create table {target.name}.{name}_t (primary key (id))
            select id, lost, convert(v using utf8mb4) v from {name}_t;
        """ for name, width in charsets.items()))
    return source, target, [f"{name}_t" for name in charsets]


def repair(lab, source, target, name):
    lab.configure(source, target, f'{{ name = "{name}"; level = "L3"; }}')
    target.sql(lab.call("repair", name, "--date", DAY).out)


def compare_every_code(lab, prefixes=""):
    source, target, names = every_code(lab, prefixes)
    lost = {name: [key for (key,) in source.sql(f"select id from {name} where lost order by id")] for name in names}
    assert lost["sjis_t"] and lost["swe7_t"] and lost["tis620_t"]
    for way, mix in ("url", {}), ("odbc", {}), ("url", mix_settings("pushdown")):
        lab.configure(getattr(source, way), target, '{ name = "*_t"; level = "L3"; max_differences = 9999; }', **mix)
        assert {table["table"]: sorted(int(row["key"]["id"]) for row in table["differences"])
                for table in lab.run("--force").json["tables"]} == lost, (way, mix)
    return source, target


def test_every_code_is_compared_and_repaired_as_the_server_maps_it(lab):
    source, target = compare_every_code(lab)
    for name in "sjis_t", "ujis_t", "big5_t":
        source.sql(f"delete from {name} where lost or id = 0")
        rows = f"select id, convert(v using utf8mb4) from {name} order by id"
        expected = source.sql(rows)
        for original, copy in (source, target), (target, source):
            copy.sql(f"delete from {name}")
            repair(lab, original, copy, name)
            assert copy.sql(rows) == expected


@pytest.mark.parametrize("mix", MIXES)
def test_equal_text_clears_every_bucket(lab, mix):
    table = "create table t (id int primary key, v varchar(9) character set {}); insert into t values (1, '10〜−5‖')"
    source, target = (lab.database("mysql", table.format(name)) for name in ("sjis", "utf8mb4"))
    lab.configure(source, target, '{ name = "t"; level = "L3"; }', **mix_settings(mix))
    assert lab.run("--verbose").uncleared_buckets == {"t": 0}


@pytest.mark.parametrize("method", ["stream", "pushdown"])
def test_such_text_is_a_key_and_a_group(lab, method):
    table = "create table t (v varchar(9) character set {} primary key, n int); insert t values ('〜', {}), ('−', 1)"
    source, target = (lab.database("mysql", table.format(*each)) for each in (("sjis", 1), ("utf8mb4", 2)))
    outcome = lab.diff(source, target, "--method", method, "--sums", "n", "--group-by", "v")
    assert [row["key"] for row in outcome.table["differences"]] == [{"v": "〜"}]
    assert ["〜" in str(metric["group"]) for metric in outcome.table["metrics"] if metric["group"]] == [True]


def test_a_value_whose_utf8_passes_max_allowed_packet_is_still_read(lab):
    rows = "create table t (id int primary key, v longtext character set sjis); insert into t values (1, {})"
    null, mapped, unmapped = (lab.database("mysql", rows.format(value)) for value in (
        "null", "repeat(x'b1', 40000)", "concat(repeat(x'b1', 40000), x'8740')"))
    copy = lab.database("sqlite", f"create table t (id int, v text); insert into t values (1, '{'ｱ' * 40000}')")
    null.sql("set global max_allowed_packet = 65536")
    try:
        assert [lab.diff(mapped, copy).code, lab.diff(unmapped, null).code] == [0, 1]
        copy.sql("update t set v = v || '①'")
        assert lab.diff(unmapped, copy).code == 0
    finally:
        null.sql("set global max_allowed_packet = default")


@pytest.mark.parametrize("way", ["url", "odbc"])
def test_a_query_does_not_hide_what_the_server_cannot_map(lab, way):
    source = lab.database("mysql", "create table t (id int primary key, `v w` varchar(9) character set sjis);"
                                   "insert into t values (1, x'8160'), (2, x'8740'), (3, x'3f8160'), (4, x'8740')")
    target = lab.database("sqlite", """create table t (id int primary key, "v w" text);
                                       insert into t values (1, '〜'), (2, '?'), (3, '?〜'), (4, '①')""")
    assert lab.diff(getattr(source, way), target, "t", "--source-query", "select * from t").changed == {2: ["v w"]}


def test_bytes_with_no_character_do_not_pass_for_utf8(lab):
    source = lab.database("mysql", "create table t (v text character set cp1250); insert into t values (x'c381')")
    target = lab.database("sqlite", "create table t (v text); insert into t values ('Á')")
    assert lab.diff(source, target).counts == [1, 1, 0]


@pytest.mark.parametrize("method", ["stream", "pushdown"])
def test_codes_that_the_server_maps_to_the_replacement_character_differ(lab, method):
    sides = lab.pair("id int primary key, v text character set big5, w text character set tis620",
                     "values (1, x'a15a', x'db'), (2, x'a2ce', x'ff'), (3, x'a2ce', x'ff')",
                     "values (1, x'a1c3', x'dc'), (2, x'a2cc', x'a0'), (3, x'a2ce', x'ff')", engine="mysql")
    assert lab.diff(*sides, "--method", method).changed == {1: ["v", "w"], 2: ["v", "w"]}


def test_repair_keeps_each_code_between_like_columns(lab):
    """In cp932, 8790 and 81E0 are one character, and 8540 is none."""
    table = "create table t (k varbinary(1), v varchar(9) character set cp932 collate cp932_bin primary key, w text " \
            "character set cp932); insert into t values {}"
    source = lab.database("mysql", table.format("(1, x'8790', x'8540'), (1, x'81e0', x'8790'), (1, x'8540', '～'), "
                                                "(1, x'8791', 'a'), (1, '?', 'a')"))
    target = lab.database("mysql", table.format("(1, x'8790', '?'), (1, x'8541', '～'), (1, x'8791', 'b'), "
                                                "(1, x'8792', 'a'), (1, '?', 'a')"))
    repair(lab, source, target, "t")
    stored = "select hex(v), hex(w) from t order by 1"
    assert target.sql(stored) == source.sql(stored)


def encoded(lab, encoding, values):
    database = lab.database("postgresql")
    database.server.sql("postgres", f"drop database {database.name}")
    database.server.sql("postgres",
                        f"create database {database.name} encoding '{encoding}' locale 'C' template template0")
    database.sql(f"create table t (id int primary key, v text); insert into t values {values}")
    return database


@pytest.mark.parametrize("encoding, text, cleared", [("EUC_CN", "订单", True), ("EUC_JP", "10～20", False),
                                                     ("WIN1252", "Ã© €", False)])
def test_postgresql_converts_its_own_encodings(lab, encoding, text, cleared):
    source, target = (encoded(lab, name, f"(1, '{text}')") for name in (encoding, "UTF8"))
    assert lab.diff(source.odbc, target).code == 0
    outcome = lab.diff(source, target, "--method", "pushdown", "--verbose")
    assert (outcome.code, outcome.uncleared_buckets) == (0, {"t": 0} if cleared else {})


@pytest.mark.parametrize("way", ["url", "odbc"])
def test_a_character_that_postgresql_cannot_convert_is_an_error_that_names_the_encoding(lab, way):
    source = encoded(lab, "WIN1252", r"(1, E's3cret\201')")
    error = lab.diff(getattr(source, way), encoded(lab, "UTF8", "(1, 's3cret?')")).failure
    assert '0x81 in encoding "WIN1252"' in error and "s3cret" not in error
