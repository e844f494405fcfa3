"""Ranges, intervals, addresses, bits and binary: against their like, and against text that spells them."""

import pytest

from lab import DAY, MIXES, mix_settings, mixes_for

TYPES = """create type floatrange as range (subtype = float8); create type textrange as range (subtype = text);
           create domain period as tstzrange;"""
LONG_BITS = "10" * 40

# By engines: (source type, target type, equal pairs of values, differing pairs of values).
COLUMNS = {
    ("postgresql", "postgresql"): [
        ("int4range", "int8range", [("[1,5]", "[1,6)"), ("empty", "[3,3)"), ("(,)", "(,)")],
         [("[1,5)", "[1,6)"), ("[1,)", "[1,2147483647)"), ("empty", None), ("(,)", "empty")]),
        ("numrange", "floatrange", [("[1.50,2.0)", "[1.5,2)")], [("[1,2]", "[1,2)"), ("(0.1,)", "(0.1,infinity)")]),
        ("numrange", "numrange", [("[1.50,2.0)", "[1.5,2)")], [("(1,2)", "[1,2)")]),
        ("tsrange", "period", [("[2026-01-01 08:00,infinity)", "[2026-01-01 00:00+00,infinity)")],
         [("[2026-01-01 08:00,)", "[2026-01-01 08:00+00,)"), ("[2026-01-01,)", "[2025-12-31 16:00+00,infinity)")]),
        ("tsrange", "tsrange", [("[2026-01-01 08:00,)", "[2026-01-01 00:00,)")],
         [("[2026-01-01 08:00,)", "[2026-01-01 08:00,)")]),
        ("tstzrange", "tstzrange", [("[2026-01-01 00:00+00,)", "[2026-01-01 00:00+00,)")],
         [("[0044-03-15 12:00+00 BC,2026-01-01 00:00:00.5+00]", "empty")]),
        ("daterange", "daterange", [("[2026-01-01,infinity]", "[2026-01-01,infinity]")],
         [("[2026-01-01,infinity]", "[2026-01-01,)")]),
        ("textrange", "textrange", [('["a b","c""d")', '["a b","c""d")')], [('["","x\\\\y")', '(,"x\\\\y")')]),
        ("tstzrange[]", "tstzrange[]", [('{"[2026-01-01 00:00+00,)"}',) * 2], [('{"(,)"}', "{empty}")]),
        ("text", "numrange", [("[1.0, 2e1)", "[1,20)")], [("[1,2]", "[1,2)")]),
        ("text", "int4range", [("[1,5]", "[1,6)"), ("(-1,9]", "[0,10)"), ("(0,)", "[1,)")],
         [("[1,5]", "[1,5)"), ("(1,5)", "[1,5)")]),
        ("text", "daterange", [("[2026-01-01,2026-01-31]", "[2026-01-01,2026-02-01)"), ("[2026-01-01,infinity]",) * 2],
         [("(2026-01-01,2026-01-31]", "[2026-01-01,2026-02-01)")]),
        ("interval", "interval", [("1 year -3 days", "12 mons -3 days")], [("1 mon", "30 days"), ("1 day", "24:00")]),
        ("text", "interval", [("P1Y2M-3DT4H5M6.5S", "1 year 2 mons -3 days +04:05:06.5")], [("-3 4:05:06", "3 days")]),
        ("cidr", "inet", [("10.0.0.1/32", "10.0.0.1"), ("10.0.0.0/8", "10.0.0.0/8")], [("10.0.0.0/8", "10.0.0.0")]),
        ("bit(3)", "text", [("101", "101"), ("010", "010")], [("010", "10"), ("001", "100")]),
        ("bit(3)", "varbit", [("010", "010")], [("010", "10")]),
        ("text", "bit(8)", [("00000010", "00000010"), ("10", "00001010")], [("10", "00000010")]),
        ("bit(80)", "numeric", [(LONG_BITS, str(int(LONG_BITS, 2)))], [(f"{2:080b}", "10")]),
        ("numeric", "bit(80)", [("0", "0" * 80)], [("10", f"{2:080b}")]),
        ("varbit", "text", [(LONG_BITS, LONG_BITS)], [("01", "1")]),
        ("bit(3)[]", "text[]", [("{010}", "{010}")], []),
        ("bytea", "text", [("\\x00ff", "\\x00FF"), ("abc", "abc"), ("\\\\x12", "\\x5c783132"), ("", "\\x")],
         [("\\x00ff", "\\x00fe"), ("\\\\x12", "\\x12"), ("\\x12", "\\x5c783132")]),
        ("text", "bytea", [("\\x00ff", "\\x00ff")], [("\\x00ff", "\\\\x00ff"), ("\\x5c783132", "\\x12")]),
    ],
    ("mysql", "postgresql"): [
        ("time(6)", "interval", [("-838:59:59", "-838:59:59"), ("26:00:00.5", "26 hours 0.5 seconds")],
         [("24:00:00", "1 day"), ("-00:00:01.5", "1.5 seconds")]),
        ("inet6", "inet", [("2001:db8:0:1:1:1:1:1",) * 2, ("::ffff:1.2.3.4",) * 2], [("::ffff:1.2.3.4", "1.2.3.4")]),
        ("inet4", "cidr", [("10.0.0.1", "10.0.0.1/32")], [("10.0.0.0", "10.0.0.0/8")]),
        ("bit(8)", "text", [(5, "00000101"), (10, "10")], [(2, "10")]),
        ("bit(8)", "varbit", [(5, "00000101")], [(10, "10")]),
        ("text", "tstzrange", [('["2026-01-01 08:00:00+08",)', "[2026-01-01 00:00+00,)")],
         [('["2026-01-01 08:00:00",)', "[2026-01-01 08:00+00,)")]),
    ],
    ("postgresql", "mysql"): [
        ("inet", "inet6", [("2001:db8::1",) * 2], [("2001:db8::1", "2001:db8::2")]),
        ("inet", "text", [("10.0.0.1", "10.0.0.1/32"), ("::1", "0:0:0:0:0:0:0:1")], [("10.0.0.1/8", "10.0.0.1")]),
        ("interval", "time", [("100:00:00", "100:00:00")], [("-1 hour", "01:00:00")]),
        ("text", "bit(3)", [("101", 5)], [("010", 5)]),
    ],
    ("postgresql", "sqlite"): [
        ("interval", "interval", [("-1 day -1 hour", "@ 1 day 1 hour ago")], [("1 mon", "P30D")]),
        ("bytea", "", [("\\x00ff", "\\x00ff"), ("\\\\x12", b"\\x12")], [("\\x12", b"\\x12")]),
        ("int4range", "text", [("[1,2]", "[1,3)")], [("[1,2]", "[1,3]")]),
    ],
}

# (source type, value, target type): the target would refuse the value, or store another.
UNFIT = [("int8range", "[1,3000000000)", "int4range"), ("numrange", "[1.5,2)", "int4range"),
         ("numrange", "[1,2]", "int4range"), ("text", "[2,1)", "numrange"), ("text", "[1,1)", "numrange"),
         ("text", "[a,b)", "numrange"), ("tsrange", "[2026-01-01 10:00,)", "daterange"),
         ("interval", "0.5 seconds", "interval(0)"), ("interval", "1 mon 1 day", "interval year to month"),
         ("text", "soon", "interval"), ("interval", "1 day", "time"), ("inet", "10.0.0.1/8", "cidr"),
         ("text", "localhost", "inet"), ("text", "102", "varbit"), ("varbit", "1", "bit(80)"), ("int", "8", "bit(3)"),
         ("varbit", "1111", "varbit(3)"), ("varbit", "01", "int"), ("text", "[2,1]", "int4range"),
         ("text", "[1,2147483647]", "int4range"), ("text", "2562047788:00:54.9", "interval")]


def load(lab, engine, types, rows):
    """A table t whose columns are c0, c1 and so on. Each row is an id, a column's position and its value."""
    columns = ", ".join(["id int primary key", *(f"c{position} {type_}" for position, type_ in enumerate(types))])
    database = lab.database(engine, TYPES * (engine == "postgresql") + f"create table t ({columns})")
    connection = database.connect()
    mark = "?" if engine == "sqlite" else "%s"
    for id_, position, value in rows:
        connection.cursor().execute(f"insert into t (id, c{position}) values ({id_}, {mark})", [value])
    connection.close()
    return database


def load_pair(lab, engines, columns):
    """The databases, and {id: [column]} of the rows that differ."""
    pairs = [(position, pair, differs) for position, (_, _, *lists) in enumerate(columns)
             for differs, each in enumerate(lists) for pair in each]
    databases = [load(lab, engine, [column[side] for column in columns],
                      [(id_, position, pair[side]) for id_, (position, pair, _) in enumerate(pairs)])
                 for side, engine in enumerate(engines)]
    return databases, {id_: [f"c{position}"] for id_, (position, _, differs) in enumerate(pairs) if differs}


def configure(lab, source, target, table="", **settings):
    settings["source_settings"] = settings.get("source_settings", "") + 'timezone = "Asia/Shanghai";'
    lab.configure(source, target, f'{{ name = "t"; level = "L3"; {table} }}', top='timezone = "UTC";', **settings)


@pytest.mark.parametrize("engines", COLUMNS, ids="-".join)
def test_spellings_are_equal_and_near_misses_are_found_and_repaired(lab, engines):
    (source, target), expected = load_pair(lab, engines, COLUMNS[engines])
    for database in (source, target):
        if database.engine == "postgresql":
            database.sql(f"alter database {database.name} set intervalstyle = sql_standard;"
                         f"alter database {database.name} set bytea_output = escape")
    for mix in mixes_for(engines):
        configure(lab, source, target, **mix_settings(mix))
        assert lab.run().changed == expected, mix
    configure(lab, source, target, source_settings='dialect = "generic";')
    assert lab.run().changed == expected
    configure(lab, source.odbc, target.odbc)
    assert lab.run().changed == expected
    # MariaDB's ODBC driver does not say how wide a query's BIT is.
    for sides in [(source, target)] + [(source.odbc, target.odbc)] * (source.engine != "mysql"):
        configure(lab, *sides, 'key = ["id"]; source_query = "select * from t";')
        assert lab.run().changed == expected
    configure(lab, source, target)
    script = lab.call("repair", "t", "--date", DAY).out
    target.sql(script)
    assert lab.run().counts == [0, 0, 0], script


def test_multiranges_are_compared_range_by_range(lab):
    if not lab.database("postgresql").sql("select 1 from pg_type where typname = 'nummultirange'"):
        pytest.skip("multiranges came with PostgreSQL 14")
    (source, target), expected = load_pair(lab, ("postgresql",) * 2, [
        ("nummultirange", "int4multirange", [("{[1.0,2),[5,)}", "{[1,1],[5,)}"), ("{}", "{}")],
         [("{[1,2),[5,6)}", "{[1,6)}"), ("{}", None)]),
        ("tstzmultirange", "text", [("{[2026-01-01 00:00+00,)}", '{["2026-01-01 01:00:00+01",)}')],
         [("{[2026-01-01 00:00+00,)}", '["2026-01-01 00:00:00+00",)')])])
    configure(lab, source, target)
    assert lab.run().changed == expected
    target.sql(lab.call("repair", "t", "--date", DAY).out)
    assert lab.run().counts == [0, 0, 0]
    rewritten = ["{[1,3),[3,7)}", "{[8,9),[1,3)}", "{[1,),[5,6)}", "{empty}"]
    databases, _ = load_pair(lab, ("postgresql",) * 2, [
        ("text", "nummultirange", [], [(text, None) for text in [*rewritten, "{(,3),(3,7]}"]])])
    configure(lab, *databases)
    assert lab.call("repair", "t", "--date", DAY, "--format", "json").json["unsafe"] == len(rewritten)


def test_repair_refuses_what_the_target_cannot_hold(lab):
    databases, _ = load_pair(lab, ("postgresql",) * 2, [(source, target, [], [(value, None)])
                                                        for source, value, target in UNFIT])
    lab.configure(*databases, '{ name = "t"; }')
    script = lab.call("repair", "t", "--date", DAY).out
    assert "UPDATE" not in script and script.count("cannot hold the source's") == len(UNFIT), script


def test_repair_refuses_what_mysql_would_refuse_or_change(lab):
    unfit = [("text", "a,c", "set('a', 'b')"), ("text", "b,a", "set('a', 'b')"), ("interval", "839:00:00", "time"),
             ("interval", "-839:00:00", "time"), ("bytea", "abc", "binary(4)")]
    databases, _ = load_pair(lab, ("postgresql", "mysql"), [(source, target, [], [(value, None)])
                                                            for source, value, target in unfit])
    lab.configure(*databases, '{ name = "t"; }')
    script = lab.call("repair", "t", "--date", DAY).out
    assert "UPDATE" not in script and script.count("cannot hold the source's") == len(unfit), script


def test_bits_are_shown_as_digits_beside_digits(lab):
    source, target = lab.pair("id int primary key, b bit(4)", "values (1, '0100'), (2, '0100')",
                              "values (1, '0101'), (2, '5')", "id int primary key, b text")
    shown = sorted(list(row["columns"]["b"].values()) for row in lab.diff(source, target).table["differences"])
    assert shown == [["0100", "0101"], ["4", "5"]]


def test_repair_finds_a_row_by_its_range_and_interval_in_any_session(lab):
    row = "('[2026-01-01 00:00+00,)', '{}')".format
    source, target = lab.pair("r tstzrange, i interval, primary key (r, i)", f"values {row('1 day')}",
                              f"values {row('1 day')}, {row('1 mon')}")
    lab.configure(source, target, '{ name = "t"; }')
    script = lab.call("repair", "t", "--date", DAY).out
    target.sql("set timezone = 'Asia/Tokyo'; set intervalstyle = iso_8601; set datestyle = german;" + script)
    assert lab.run().counts == [0, 0, 0], script


@pytest.mark.parametrize("mix", MIXES)
def test_a_checksum_clears_equal_text_only_where_the_values_are_equal(lab, mix):
    source, target = lab.pair("id int primary key, r tsrange, n cidr", *["values (1, '[2026-01-01,)', '10.0.0.1')"] * 2)
    lab.configure(source, target, '{ name = "t"; level = "L3"; }', top='timezone = "UTC";', **mix_settings(mix))
    assert lab.run("--verbose").uncleared_buckets == {"t": 0}
    configure(lab, source, target, **mix_settings(mix))
    assert lab.run().changed == {1: ["r"]}


def test_rules_read_bits_and_hex_alike_in_sql_and_in_the_stream(lab):
    source, target = lab.pair("id int primary key, b bit(3), x bytea", "values (1, '101', ''), (2, '111', 'a')",
                              r"values (1, '101', '\x'), (2, '111', '\x61')", "id int primary key, b text, x text")
    rules = """rules = ({ check = "range"; column = "b"; max = 6; },
                        { check = "values"; column = "b"; values = ["5"]; },
                        { check = "not_null"; column = "x"; }, { check = "values"; column = "x"; values = ["b"]; });"""
    lab.configure(source, target, f'{{ name = "t"; {rules} }}')
    for level in ("L1", "L3"):
        assert [(rule["failing"], rule["origin"]) for rule in lab.run("--level", level).table["rules"]] == [
            (1, "source")] * 4


def test_a_rule_rounds_bounds_and_seconds_and_says_so(lab):
    source, target = lab.pair("id int primary key, r numrange, i interval",
                              "values (1, '[1.24,2)', '1 day 0.26 s'), (2, '[1.25,2)', '1 day 0.24 s')",
                              "values (1, '[1.2,2)', '1 day 0.3 s'), (2, '[1.2,2)', '1 day 0.3 s')")
    lab.configure(source, target, """{ name = "t"; level = "L3";
                                       columns = ({ name = "r"; scale = 1; }, { name = "i"; scale = 1; }); }""")
    outcome = lab.run()
    assert outcome.changed == {2: ["r", "i"]}
    assert {"r was compared to 1 decimal places", "i was compared to 1 decimal places"} <= set(outcome.table["notes"])
