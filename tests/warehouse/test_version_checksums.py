"""Under pushdown, every version gives equal values the same text, and different values different texts."""

import random
import re
import struct

import pytest

from database_servers import MYSQL_9, MYSQL_VERSIONS, POSTGRESQL_VERSIONS, database_on, engine_of

UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
DECIMALS = ["0", "100", "-0.25", "12.5", "0.0001", "1000.01"]
SINGLES = ["0", "0.1", "-1.5", "100", "0.0001", "123456", "1234560", "0.333333"]
DOUBLES = [*SINGLES, "0.30000000000000004", "0.3333333333333333", "123456789012345.6", "1e14"]
MOMENTS = ["2026-12-24 10:00:00.12", "2001-01-01 00:00:00"]

# A type of PostgreSQL, one of MySQL, and values that both read alike.
SHARED = [
    ("smallint", "tinyint", ["-128", "0"]), ("int", "mediumint", ["8388607"]), ("int", "year", ["2026"]),
    ("bigint", "bigint", ["-9223372036854775808"]), ("numeric(20)", "bigint unsigned", ["18446744073709551615"]),
    ("boolean", "tinyint(1)", ["1", "0"]), ("bit(8)", "bit(8)", [("'01000001'", "65")]),
    ("numeric(12,4)", "decimal(12,4)", DECIMALS), ("numeric", "decimal(65,30)", [*DECIMALS, "12.500"]),
    ("money", "decimal(12,4)", ["12.5", "100"]), ("real", "float", SINGLES), ("real", "float(20,10)", SINGLES),
    ("numeric", "float", SINGLES), ("float8", "float", SINGLES), ("real", "decimal(20,8)", SINGLES),
    ("float8", "double", DOUBLES), ("float8", "decimal(40,20)", DOUBLES), ("numeric", "double", DOUBLES),
    ("text", "text", ["", "😀 订单", "a "]), ("char(6)", "char(6)", ["ab"]), ("mood", "enum('paid')", ["paid"]),
    ("varchar(9)", "varchar(9) character set gbk", ["订单"]), ("text", "varchar(9) character set latin1", ["é"]),
    ("text", "set('a','b')", ["a,b"]), ("bytea", "blob", ["", ("'\\x00ff'", "x'00ff'")]),
    ("date", "date", ["2026-12-24", "1000-01-01"]), ("time", "time(6)", ["10:00:00.5"]),
    ("timestamp", "datetime(6)", MOMENTS), ("timestamptz", "timestamp(6) null", MOMENTS),
    ("uuid", "char(36)", [UUID]), ("jsonb", "json", ['{"a": [1, "é"]}']),
]

# Those that are compared only within an engine.
OWN = {
    "postgresql": [
        ("real", ["-0", "NaN", "-Infinity", "0.00001", "1234567.9", "16777216", "1e20", "1.5e-7"]),
        ("float8", ["-0", "NaN", "Infinity", "1e15", "1e300", "-1.5e-300"]), ("numeric", ["NaN", "1e-30", "1e30"]),
        ("json", ['{"a": 0.1}']), ("interval", ["1 mon 2 days 00:00:00.5"]), ("inet", ["::1"]),
        ("timetz", ["10:00+08"]), ("varbit", ["101"]), ("int4range", ["[1,5)"]), ("tsvector", ["a b"]),
        ("timestamp", ["infinity", "0044-03-15 BC"]), ("int[]", ["{{1,2},{3,null}}", "{}"]),
        ("text[]", ['{"a,b",0.10}']), ("numeric[]", ["{1.50}"]), ("timestamptz[]", ["{2026-12-24Z}"]),
        ("float8[]", ["{0.1,-1e-5,null,NaN,1e22}", "{}"]), ("real[]", ["{{0.1},{1234567}}"]), ("pair", ["(1,x)"]),
        ("point", ["(0.1,-1e-7)"]), ("box", ["(0.1,0.2),(0.3,4)"]), ("circle", ["<(0.1,0),0.7>"]),
        ("line", ["{0.1,1,2}"]), ("lseg", ["[(0,0.1),(1,1)]"]), ("path", ["[(0,0.1),(1,1)]"]),
        ("polygon", ["((0,0.1),(1,1),(2,0))"]), ("point[]", ['{"(0.1,2)"}']),
    ],
    "mysql": [("float", ["1234567.9", "1e30", "1e-40"]), ("double", ["1e300", "5e-324"]), ("time", ["-838:59:59"]),
              ("datetime", ["0000-00-00"]), ("binary(4)", ["a"]), ("int(5) zerofill", ["7"]),
              ("point", [(None, "point(0.1, 2)")])],
}
PREPARATION = {"postgresql": "set timezone = 'UTC'; create type mood as enum ('paid'); "
                             "create type pair as (n int, s text);", "mysql": ""}


def literal(engine, value):
    """A value is a text, or its SQL for PostgreSQL and for MySQL."""
    return value[engine == "mysql"] if isinstance(value, tuple) else f"'{value}'"


def load(lab, version, tables):
    """Each (type, values) becomes a table, which also gets a NULL."""
    engine = engine_of(version)
    statements = [PREPARATION[engine]]
    for number, (kind, values) in enumerate(tables):
        rows = "".join(f", ({row}, {literal(engine, value)})" for row, value in enumerate(values))
        statements.append(f"create table t{number} (id int primary key, v {kind}); "
                          f"insert into t{number} values (-1, null){rows};")
    return database_on(lab.servers, version, "".join(statements))


def push_down(lab, versions, sides):
    """For each pair of tables, how many rows differ, or None if the checksums cleared it with no row read."""
    outcome = lab.diff(*(load(lab, version, tables) for version, tables in zip(versions, sides)),
                       "--method", "pushdown", "-v")
    results = {table["table"]: table for table in outcome.json["tables"]}
    assert {name: (table["error"], table["notes"]) for name, table in results.items()
            if table["method"] != "pushdown" or table["status"] == "error"} == {}
    streamed = set(re.findall(r"(t\d+): (?:source|target) \S+, (?!checksums)", outcome.err))
    return [results[name]["rows"]["changed"] if name in streamed else None
            for name in (f"t{number}" for number in range(len(sides[0])))]


def assert_all_clear(lab, versions, sides):
    """A last pair of tables differs, to show that a read would be noticed."""
    *found, control = push_down(lab, versions, [[*tables, ("int", [str(side)])] for side, tables in enumerate(sides)])
    assert control == 1
    assert [(source[0], target[0], changed) for source, target, changed in zip(*sides, found)
            if changed is not None] == []


@pytest.mark.parametrize("versions", [
    *((version, other) for version in POSTGRESQL_VERSIONS for other in (version, "postgresql", "mariadb")),
    *((version, other) for version in MYSQL_VERSIONS for other in (version, "postgresql")),
    ("postgresql-9.6", "postgresql-18"), ("mysql-5.7", MYSQL_9), ("mysql-5.7", "mariadb"),
    ("mysql-5.7", "postgresql-9.6")], ids=" to ".join)
def test_equal_tables_of_every_type_clear_every_bucket(lab, versions):
    engines = [engine_of(version) for version in versions]
    own = OWN[engines[0]] if engines[0] == engines[1] else []
    assert_all_clear(lab, versions, [[(row[engine == "mysql"], row[2]) for row in SHARED] + own for engine in engines])


@pytest.mark.parametrize("version", POSTGRESQL_VERSIONS)
@pytest.mark.parametrize("source, target", [("float8", "numeric"), ("float8", "real"), ("numeric", "float8")])
def test_one_number_in_two_types_of_postgresql_clears(lab, version, source, target):
    assert_all_clear(lab, (version, "postgresql"), [[(source, SINGLES)], [(target, SINGLES)]])


def as_single(value):
    return struct.unpack("f", struct.pack("f", value))[0]


@pytest.mark.parametrize("version", ["postgresql-9.6", "postgresql-11"])
def test_an_old_postgresql_finds_the_digits_that_a_new_one_prints(lab, version):
    rng = random.Random(1)
    doubles = [rng.uniform(-10, 10) * 10.0 ** rng.randrange(-300, 15) for _ in range(2000)]
    plain = [rng.choice([-1, 1]) * 10 ** rng.uniform(-6, 15) for _ in range(3000)] + [2.0 ** n for n in range(-19, 49)]
    singles = [as_single(10 ** rng.uniform(-23, 7)) for _ in range(3000)] + [2.0 ** n for n in range(-60, 24)]
    tables = [(kind, list(map(repr, values)))
              for kind, values in (("float8", doubles + plain), ("real", singles), ("float8", plain))]
    assert_all_clear(lab, (version, "postgresql"), [tables, [*tables[:2], ("numeric", tables[2][1])]])


@pytest.mark.parametrize("version", MYSQL_VERSIONS)
def test_a_float_of_six_digits_in_mysql_clears_against_its_decimal(lab, version):
    rng = random.Random(2)
    values = [f"{rng.randrange(-999999, 999999)}e{rng.randrange(-9, 2)}" for _ in range(3000)]
    assert_all_clear(lab, (version, "postgresql"), [[("float", values)], [("numeric", values)]])


@pytest.mark.parametrize("version", ["postgresql-9.6", "postgresql-11", *MYSQL_VERSIONS])
def test_a_rounded_text_clears_no_float(lab, version):
    """Each pair is a table, since one difference would have its whole bucket read."""
    single = "real" if engine_of(version) == "postgresql" else "float"
    pairs = [(single, "1234567", "numeric", "1234570"), (single, "1234567.9", "numeric", "1234568"),
             (single, "0.10000001", "numeric", "0.1"), (single, "0.1", "numeric", "0.100000001"),
             (single, "0.99999994", "real", "1"), (single, "1.0000001", "real", "1"),
             (single, "16777216", "numeric", "16777200"), (single, "1e-45", "numeric", "1.4013e-45"),
             (single, "3.4028234e38", "real", "3.40282e38"), ("float8", "0.30000000000000004", "float8", "0.3"),
             ("float8", "0.1", "numeric", "0.100000000000000006"), ("float8", "0.30000000000000004", "numeric", "0.3"),
             ("float8", "5.684341886080802e-14", "numeric", "5.6843418860808015e-14"),
             ("float8", "1.7976931348623157e308", "float8", "1.7976931348623155e308"),
             ("float8", "-1.2345678901234567e-100", "float8", "-1.23456789012346e-100"),
             ("float8", "-1.2345678901234567e-100", "float8", "-1.234567890123457e-100"),
             ("float8", "5e-324", "numeric", "4.94065645841247e-324")]
    if engine_of(version) == "postgresql":
        pairs += [("point", "(0.30000000000000004,5e-324)", "point", "(0.3,5e-324)"),
                  ("real[]", "{1e-45,3.4028234e38,0.10000001}", "real[]", "{1e-45,3.4028234e38,0.1}"),
                  ("real", "7.0385313e-26", "real", "7.038531e-26")]
    sides = [[(pair[side], [pair[side + 1]]) for pair in pairs] for side in (0, 2)]
    assert dict(zip(pairs, push_down(lab, (version, "postgresql"), sides))) == dict.fromkeys(pairs, 1)


@pytest.mark.parametrize("flag", ["--method", "--source-method", "--target-method"])
@pytest.mark.parametrize("version", MYSQL_VERSIONS)
def test_no_double_clears_on_a_text_that_mysql_cut_to_22_characters(lab, version, flag):
    sides = [load(lab, version, [("double", [value])])
             for value in ("-1.2345678901234567e-100", "-1.23456789012346e-100")]
    outcome = lab.diff(*sides, flag, "pushdown")
    assert (outcome.table["method"] != "stream", outcome.counts) == (True, [0, 0, 1])
